"""Check that each number keeps its unit, wherever in the sentence the unit stands."""

import re

from .numbers import Number
from .passage import Passage
from .units import agree, left_out, units_of

_REACH = 120  # characters within which a unit may be given once for several numbers
_STOP = re.compile(r"[.?!]\s|\n")


def find_changed_unit(english: Passage, translated: Passage) -> tuple[Number, Number] | None:
    """Each side's quantities need a partner on the other, which also catches doses that swapped their units."""
    can_read_all = bool(translated.language.data)
    for value in (value for value in english.by_value if value in translated.by_value):
        ours, theirs = ({number.units: number for number in one.by_value[value]} for one in (english, translated))
        for own, others, own_text, other_text in (
            (ours, theirs, english, translated),
            (theirs, ours, translated, english),
        ):
            for units, number in own.items():
                if not units or any(
                    agree(units, other.units, can_read_all)
                    or _is_said_nearby(units, other, other_text)
                    or _is_said_nearby(other.units, number, own_text)
                    for other in others.values()
                ):
                    continue
                partner = next((one for one in others.values() if one.units not in own), next(iter(others.values())))
                return (number, partner) if own is ours else (partner, number)
    return None


def _is_said_nearby(units: tuple[str, ...], number: Number, passage: Passage) -> bool:
    """As in "sodium is 140 and chloride 98 mEq/L", or "for each kg, give 20 mL"."""
    if not (missing := left_out(units, number.units)):
        return False
    plain = passage.spelling.plain
    before = _STOP.split(plain[max(0, number.start - _REACH) : number.start])[-1]
    after = _STOP.split(plain[number.end : number.end + _REACH])[0]
    sentence = passage.part(number.start - len(before), number.end + len(after))
    measured = [other for other in sentence.numbers if other.units or other is number]
    if not number.units and any(agree(units, other.units, can_read_all=True) for other in measured):
        return True
    starts = [sentence.start, *(other.units_end for other in measured)]
    ends = [*(other.start for other in measured), sentence.end]
    reader = units_of(passage.language)
    return missing <= {
        unit
        for start, end in zip(starts, ends, strict=True)
        for unit in reader.named_in(plain[start:end], only_after_per=end > number.start)
    }
