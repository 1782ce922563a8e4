"""The unit that follows a number, in English or Persian spelling."""

import re

_PREFIXES = {"k": "kilo|کیلو", "d": "deci|دسی", "c": "centi|سانتی", "m": "milli|میلی", "u": "micro|میکرو|mc|μ"}
_PREFIXES |= {"n": "nano|نانو", "p": "pico|پیکو", "f": "femto|فمتو", "": ""}
_BASES = {
    "g": "gram(?:me)?s?|gm|گرمی?",
    "l": "lit(?:er|re)s?|لیتری?",
    "m": "met(?:er|re)s?|متری?",
    "mol": "moles?|مول",
    "eq": "equivalents?|اکی ?والانت?",
    "osm": "osmoles?|اسمول",
    "u": "iu|(?:international )?units?|واحد(?: بین ?المللی)?",
}
_OTHERS = {
    "mmhg": "mm ?hg|millimet(?:er|re)s? of mercury|میلی ?متر ?جیوه",
    "ml": "cc|سی ?سی",
    "kg": "کیلو",
    "kpa": "kpa|کیلو ?پاسکال",
    "lb": "lbs?|pounds?|پوندی?",
    "celsius": "° ?c|(?:degrees? )?celsius|درجه ?ی? ?(?:سانتی ?گراد|سلسیوس)",
    "fahrenheit": "° ?f|(?:degrees? )?fahrenheit|درجه ?ی? ?فارنهایت",
}
_TIMES = {
    "second": "s|secs?|seconds?|ثانیه",
    "minute": "mins?|minutes?|دقیقه",
    "hour": "h|hrs?|hours?|hourly|ساعت(?:ه|ی)?",
    "day": "days?|روز(?:ه|گی)?",
    "week": "wks?|weeks?|هفته|هفتگی",
    "month": "months?|ماه(?:ه|گی)?",
    "year": "yrs?|years?|سال(?:ه|گی)?",
}
_SPELLINGS = [*_OTHERS.items(), *_TIMES.items()] + [
    (prefix + base, f"(?:{prefix}|{prefixes}) ?(?:{base}|{bases})" if prefix else f"{base}|{bases}")
    for prefix, prefixes in _PREFIXES.items()
    for base, bases in _BASES.items()
    if prefix + base not in ("pm", "dm", "fm")  # afternoon, diabetes
]
_ANY = "|".join(f"({pattern})" for _, pattern in _SPELLINGS)
_UNIT = re.compile(rf"[ -]*(?:{_ANY})(?![^\W\d]|\.[a-z]\.)")  # not the U of U.S.
_PER = re.compile(rf" ?(?:/|per |(?:بر|در|به ازای|برای) (?:هر )?) ?(?:{_ANY})(?![^\W\d])(?: (?:از )?وزن(?: بدن)?)?")
_RANGE = re.compile(r" ?(?:[-–/×x]|to|or|and|تا|به|الی|یا|و) ?\d[\d.,]*")


def units_after(text: str, at: int) -> tuple[str, ...]:
    """As in `("mg", "kg", "day")`. `text` is in lower case, with spaces for ZWNJ. A range shares its unit."""
    if shared := _RANGE.match(text, at):
        at = shared.end()
    units: list[str] = []
    while found := (None if units else _UNIT.match(text, at)) or _PER.match(text, at):
        units.append(_SPELLINGS[(found.lastindex or 1) - 1][0])
        at = found.end()
    return tuple(units)


def agree(english: tuple[str, ...], persian: tuple[str, ...]) -> bool:
    """Measures must be the same. A time may be left unsaid or moved (روزانه), as with an age, but not changed."""
    measures = [[unit for unit in units if unit not in _TIMES] for units in (english, persian)]
    times = [[unit for unit in units if unit in _TIMES] for units in (english, persian)]
    return measures[0] == measures[1] and (times[0] == times[1] or not all(times))
