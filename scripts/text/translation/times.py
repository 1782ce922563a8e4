"""Lengths of time and dosing intervals that a translation says in another way."""

from decimal import Decimal

from .numbers import Number
from .passage import Passage

_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10_080}
_MONTHS = {"month": 1, "year": 12}
_REPEATS = ("once", "twice", "thrice", "four_times")
_NEAR = 20  # characters between "twice" and "daily"
Length = tuple[Decimal, str]


def restated_times(english: Passage, translated: Passage) -> set[Number]:
    """The numbers on both sides of "30 minutes" for "half an hour", or of "twice daily" for "every 12 hours"."""
    ours, theirs = _lengths(english), _lengths(translated)
    changed = [{key: one[key] for key in one.keys() - other.keys()} for one, other in ((ours, theirs), (theirs, ours))]
    shared = {length for _, length in changed[0]} & {length for _, length in changed[1]}
    return {number for side in changed for (_, length), some in side.items() if length in shared for number in some}


def _lengths(passage: Passage) -> dict[tuple[Decimal, Length], list[Number]]:
    """The numbers that give a time, by their value and the length that they stand for."""
    found: dict[tuple[Decimal, Length], list[Number]] = {}
    repeats = {term.start for meaning in _REPEATS for term in passage.sure(meaning)}
    for number in passage.numbers:
        unit = number.units[0] if len(number.units) == 1 else ""
        if number.start in repeats:
            if not number.value or not passage.part(number.start - _NEAR, number.end + _NEAR).sure("day"):
                continue
            length = _MINUTES["day"] / number.value, "minute"
        elif unit in _MINUTES:
            length = number.value * _MINUTES[unit], "minute"
        elif unit in _MONTHS:
            length = number.value * _MONTHS[unit], "month"
        else:
            continue
        found.setdefault((number.value, length), []).append(number)
    return found
