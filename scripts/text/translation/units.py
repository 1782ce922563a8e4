"""The unit that follows a number."""

import re
from decimal import Decimal
from functools import cache

from .language import Language, english_facts

_TIMES = {"second", "minute", "hour", "day", "week", "month", "year"}
_UNSAID = {"percent", "degree"}  # often given once for several numbers
_OMITTED = {"celsius", "fahrenheit", "mmhg", "lb", "inch"}  # plain from the context; a pound may also be money
_METRIC = {"lb": {"kg": 0.4536, "g": 453.6}, "inch": {"cm": 2.54, "mm": 25.4}, "foot": {"m": 0.3048, "cm": 30.48}}
_METRIC |= {"mile": {"km": 1.609}, "oz": {"g": 28.35, "ml": 29.57}}
_COUNTED = re.compile(r" [^\W\d]{2,20}")  # what is counted, as in 200 cells/mm3
_GROUPS = ("others", "times", "bases", "prefixes")


class Units:
    """Reads English spellings and symbols in any text, and the language's own where it has a data file."""

    def __init__(self, language: Language) -> None:
        sources = [one.data for one in (english_facts(), language) if one.data]
        tables = [source["units"] for source in sources]

        def either(group: str, name: str) -> str:
            return "|".join(table[group][name] for table in tables if name in table[group])

        def joined(name: str) -> str:
            return "|".join(table[name] for table in tables if name in table)

        names = {group: dict.fromkeys(name for table in tables for name in table[group]) for group in _GROUPS}
        spellings = [(name, either(group, name)) for group in ("others", "times") for name in names[group]]
        for base in names["bases"]:
            spelled = f"(?:{base}|{either('bases', base)})"
            spellings.append((base, spelled))
            spellings += [
                (prefix + base, f"(?:{prefix}|{either('prefixes', prefix)}) ?{spelled}")
                for prefix in names["prefixes"]
                if prefix + base not in ("pm", "dm", "fm")  # afternoon, diabetes
            ]
        self._names = [name for name, _ in spellings]
        unit = (
            "(?:" + "|".join(f"({pattern})" for _, pattern in spellings) + r")(?![^\W\d]|\.[a-z]\.|(?<=\d0s))"
        )  # not U.S., or the 40s
        links = "|".join(source["numbers"]["links"] for source in sources)
        self._first = re.compile(rf"[ -]{{0,3}}{unit}")
        self._anywhere = re.compile(rf"(?<![^\W\d]){unit}")
        self._per = re.compile(rf" ?(?:/|{joined('per')}) ?{unit}(?:{joined('of_body')})?")
        self._range = re.compile(rf" ?(?:[-/×x^]|{links}) ?-?\d[\d.,]{{0,20}}(?<![.,])")

    def after(self, plain: str, at: int) -> tuple[tuple[str, ...], int]:
        """As in `("mg", "kg", "day")`, with where they end. A range shares its unit."""
        end = at
        for _ in range(3):
            if shared := self._range.match(plain, at):
                at = shared.end()
        if not self._first.match(plain, at) and not self._per.match(plain, at):
            counted = _COUNTED.match(plain, at)
            at = counted.end() if counted else at
            if not self._per.match(plain, at):
                return (), end
        units: list[str] = []
        while found := (None if units else self._first.match(plain, at)) or self._per.match(plain, at):
            units.append(self._names[(found.lastindex or 1) - 1])
            at = end = found.end()
        return tuple(units), end

    def named_in(self, plain: str, only_after_per: bool) -> set[str]:
        pattern = self._per if only_after_per else self._anywhere
        return {self._names[(found.lastindex or 1) - 1] for found in pattern.finditer(plain)}


@cache
def units_of(language: Language) -> Units:
    return Units(language)


def agree(one: tuple[str, ...], other: tuple[str, ...], can_read_all: bool) -> bool:
    """Measures must be the same. A time may be left unsaid or moved, as with an age, but not changed."""
    measures = [[unit for unit in units if unit not in _TIMES | _UNSAID] for units in (one, other)]
    times = [[unit for unit in units if unit in _TIMES] for units in (one, other)]
    if not can_read_all:  # a unit that seems to be missing may be spelled out
        return all(ours == theirs for ours, theirs in zip(*measures, strict=False))
    is_omitted = not all(measures) and {*measures[0], *measures[1]} <= _OMITTED
    return (measures[0] == measures[1] or is_omitted) and all(a == b for a, b in zip(*times, strict=False))


def left_out(units: tuple[str, ...], written: tuple[str, ...]) -> set[str]:
    """The measures that `written` stops short of, as mg does of mg/kg. Empty if the two conflict."""
    whole, start = ([unit for unit in some if unit not in _TIMES | _UNSAID] for some in (units, written))
    has_same_times = {*written} & _TIMES <= {*units}
    return set(whole[len(start) :]) if whole[: len(start)] == start and has_same_times else set()


def is_converted(value: Decimal, units: tuple[str, ...], metric: Decimal, metric_units: tuple[str, ...]) -> bool:
    """Whether an imperial measure equals a metric one, after rounding."""
    if not units or not metric_units:
        return False
    if (units[0], metric_units[0]) == ("fahrenheit", "celsius"):
        return abs((float(value) - 32) / 1.8 - float(metric)) < 0.15
    factor = _METRIC.get(units[0], {}).get(metric_units[0])
    return factor is not None and abs(float(value) * factor - float(metric)) <= 0.03 * float(metric)
