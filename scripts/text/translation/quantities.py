"""Check that each number keeps its value, its unit, its sign and its place."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from .finding import Finding, differs
from .numbers import Number
from .passage import Passage
from .sentences import Pair
from .times import restated_times
from .unit_changes import find_changed_unit
from .units import agree, is_converted

_MINUS = re.compile(r"(?:^|[^\d\s%)][ \n]|[(=:^])-$")
_SHORT_YEAR = re.compile(r"(?<=0)s\b")
_YEAR_RANGE = re.compile(r"(19|20)\d\d[-/]\d\d\b|\b\d\d-(19|20)\d\d")  # 2019-20, from either side
_CLOCK = re.compile(r"(?::\d\d)? ?[ap]\.?m\b")


def find_changed_quantities(english: Passage, translated: Passage, pairs: list[Pair]) -> Iterator[Finding]:
    if not english.numbers and not translated.numbers:
        return
    lost, gained = _unmatched(english, translated), _unmatched(translated, english)
    lost, gained = _without_conversions(lost, gained, english)
    if lost or gained:
        restated = restated_times(english, translated)
        lost, gained = ([number for number in some if number not in restated] for some in (lost, gained))
    if all(
        number.value in translated.possible_anchors for number in english.numbers if number.value > 1 or number.units
    ):
        gained = [number for number in gained if number.is_digits]  # a number word may be part of a term
    if not lost and not gained:
        lost, gained = _renamed(english, translated)
    if lost or gained:
        yield _differs("number_mismatch", english, translated, lost[:1], gained[:1])
    if changed := find_changed_unit(english, translated):
        yield _differs("unit_mismatch", english, translated, [changed[0]], [changed[1]])
    yield from _signs(english, translated)
    if not lost and not gained and (moved := _reversed(english, translated) or _swapped(pairs)):
        ours, theirs = english.words_of(moved[0]), translated.words_of(moved[1])
        detail = f"Numbers changed places: where the English has {ours}, the {translated.language.name} has {theirs}."
        yield Finding("number_order", detail, ours, theirs)


def _differs(code: str, english: Passage, translated: Passage, ours: list[Number], theirs: list[Number]) -> Finding:
    words = "".join(map(english.words_of, ours)), "".join(map(translated.words_of, theirs))
    return differs(code, translated.language.name, *words)


def _unmatched(one: Passage, other: Passage) -> list[Number]:
    """The firm numbers of one side that the other side lacks, or has fewer times."""
    have = Counter(number.value for number in other.numbers)
    is_all_read = bool(one.language.data and other.language.data)
    for number in other.numbers:
        have.update(_equivalents(number, other, is_all_read))
    seen, missing = Counter[Decimal](), []
    for number in one.numbers:
        if not number.is_firm or number.name:
            continue
        # Without a data file, a small number may be a word that cannot be read.
        if not other.language.data and (not number.is_digits or (number.value <= 12 and not _is_measure(number))):
            continue
        seen[number.value] += number.is_digits and (is_all_read or _is_measure(number))
        is_found = have[number.value] >= max(1, seen[number.value])
        if not is_found and not any(have[value] for value in _equivalents(number, one, is_all_read)):
            missing.append(number)
    return missing


def _is_measure(number: Number) -> bool:
    return not agree(number.units, (), can_read_all=True)


def _equivalents(number: Number, passage: Passage, is_all_read: bool) -> list[Decimal]:
    """3 pm may become 15, the 1930s 30, and 2 million a 2 with a word that cannot be read."""
    plain, value = passage.spelling.plain, number.value
    values = [value + 12] if value <= 12 and _CLOCK.match(plain, number.end) else []
    if 1900 <= value < 2100 and _SHORT_YEAR.match(plain, number.end):
        values.append(value % 100)
    if value < 100 and (years := _YEAR_RANGE.search(plain, max(0, number.start - 5), number.end + 5)):
        values.append(value + 100 * int(years[1] or years[2]))
    if not is_all_read and passage.language.data and not _is_measure(number):
        values += [value / scale for scale in (10**3, 10**4, 10**6, 10**8, 10**9, 10**12) if value >= scale]
    return values


def _without_conversions(
    lost: list[Number], gained: list[Number], english: Passage
) -> tuple[list[Number], list[Number]]:
    """An imperial measure may be rightly converted, or be left out where the English gives the metric one too."""
    if len(lost) > 20:
        return lost, gained
    partners = gained or english.numbers
    converted = [
        (one, two) for one in lost for two in partners if is_converted(one.value, one.units, two.value, two.units)
    ]
    used = {number for pair in converted for number in pair}
    return [one for one in lost if one not in used], [one for one in gained if one not in used]


def _renamed(english: Passage, translated: Passage) -> tuple[list[Number], list[Number]]:
    """A name such as HCO3 may be spelled out, but B12 may not become B6."""
    values = [{number.value for number in one.numbers} for one in (english, translated)]
    gained = {number.name: number for number in translated.numbers if number.name and number.value not in values[0]}
    for number in english.numbers:
        if number.name in gained and number.value not in values[1]:
            return [number], [gained[number.name]]
    return [], []


def _signs(english: Passage, translated: Passage) -> Iterator[Finding]:
    for one, other in ((english, translated), (translated, english)):
        plain = one.spelling.plain
        negative = {n.value: n for n in one.numbers if _MINUS.search(plain, max(0, n.start - 3), n.start)}
        partners = other.by_value if negative else {}
        for value, number in negative.items():
            if partners.get(value) and not any(_may_be_negative(partner, other) for partner in partners[value]):
                words = [one.spelling.original(number.start - 1, number.units_end), other.words_of(partners[value][0])]
                yield differs("sign_mismatch", translated.language.name, *words[:: 1 if one is english else -1])
                return


def _may_be_negative(number: Number, passage: Passage) -> bool:
    """Right-to-left text is often typed with the sign after the number."""
    plain, word = passage.spelling.plain, passage.language.data.get("numbers", {}).get("minus")
    if "-" in plain[max(0, number.start - 2) : number.end + 1]:
        return True
    return bool(word and re.search(word, plain[max(0, number.start - 12) : number.units_end + 12]))


def _linked(passage: Passage) -> dict[tuple[Decimal, Decimal], tuple[Number, Number]]:
    """Neighbours such as 120/80, "from 5 to 10" and "7 and 8"."""
    links = {"/", *passage.language.data.get("numbers", {}).get("links", "").split("|")} - {""}
    return {
        (one.value, two.value): (one, two)
        for one, two in pairwise(number for number in passage.numbers if not number.name)
        for end in (one.end, one.units_end if one.units == two.units else one.end)
        if one.is_digits and two.is_digits and passage.spelling.plain[end : two.start].strip() in links
    }


def _reversed(english: Passage, translated: Passage) -> tuple[Number, Number] | None:
    ours, theirs = _linked(english), _linked(translated)
    for (first, second), numbers in ours.items():
        if (first, second) not in theirs and (second, first) in theirs and (second, first) not in ours:
            return numbers[0], theirs[second, first][0]
    return None


def _swapped(pairs: list[Pair]) -> tuple[Number, Number] | None:
    """Two values that changed places, between sentences or between the findings of one sentence."""
    moved: dict[tuple[Decimal, Decimal], tuple[Number, Number]] = {}
    for english, translated in pairs:
        ours, theirs = ([n for n in one.numbers if n.is_firm and not n.name] for one in (english, translated))
        lost = [number for number in ours if number.value not in translated.possible_anchors]
        gained = [number for number in theirs if number.value not in english.possible_anchors]
        if lost and gained:
            if earlier := moved.get((gained[0].value, lost[0].value)):
                return earlier
            moved[lost[0].value, gained[0].value] = lost[0], gained[0]
        elif len(ours) == len(theirs):
            changed = [(one, other) for one, other in zip(ours, theirs, strict=True) if one.value != other.value]
            if len(changed) == 2 and _are_swapped_findings(english, translated, changed):
                return changed[0]
    return None


def _are_swapped_findings(english: Passage, translated: Passage, changed: list[tuple[Number, Number]]) -> bool:
    """Word order may change, but then each value takes its unit and its label with it."""
    (first, new_first), (second, new_second) = changed
    if (first.value, second.value) != (new_second.value, new_first.value) or first.units != second.units:
        return False
    if english.spelling.plain.startswith("-old", first.units_end):
        return True
    if not all(
        one.part(a.end, b.start).count("and") or "\n" in one.spelling.plain[a.end : b.start]
        for one, a, b in ((english, first, second), (translated, new_first, new_second))
    ):
        return False
    ours, theirs = (
        [_label(english, n) for n in (first, second)],
        [_label(translated, n) for n in (new_first, new_second)],
    )
    stayed = len(ours[0].shared_with(theirs[0])) + len(ours[1].shared_with(theirs[1]))
    moved = len(ours[0].shared_with(theirs[1])) + len(ours[1].shared_with(theirs[0]))
    return stayed > moved or (stayed == moved and bool(first.units))


def _label(passage: Passage, number: Number) -> Passage:
    """The words just before a number, back to the last comma or number."""
    stops = [term.end for term in passage.sure("and")] + [other.end for other in passage.numbers if other.is_digits]
    return passage.part(max([passage.start, *(stop for stop in stops if stop <= number.start)]), number.start)
