"""The numbers in a text, however they are written."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from .language import Language, english_facts
from .units import units_of

_VALUES = [*range(20), *range(20, 100, 10), *range(100, 1000, 100)]
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_HALF = Decimal("0.5")
_ENGLISH_DIGITS = r"\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,20})?|\d{1,20}(?:\.\d{1,20})?|(?<![a-z\d.)])\.\d{1,20}"
_MARKED = re.compile(r"(?<![\d.,])\d{1,20}(?:(?:[.,']|,? (?=\d{3}(?![\d,])))\d{1,20}){1,6}")
_SLASHED = re.compile(r"(?<![\d/.])\d{1,20}/\d{1,20}(?![\d/])")
_DOTTED_TIME = re.compile(r"(?<=\d)\.(?=\d\d ?[ap]\.?m\b)")
_WHOLE_HOUR = r"(?<=\d):00\b"
_MONEY = re.compile(r"[km]\b")


@dataclass(frozen=True, slots=True)
class Number:
    value: Decimal
    start: int
    end: int
    is_digits: bool
    is_firm: bool  # must be found on the other side
    name: str  # the letters before it, as in B12 and HCO3, which a translator may repeat or spell out
    units: tuple[str, ...]
    units_end: int


class Numbers:
    """Reads digits and English number words in any text, and the language's own words where it has a data file."""

    def __init__(self, language: Language) -> None:
        self._units = units_of(language)
        self._words = {name: Decimal(value) for value, name in enumerate(_ROMAN.split(), 1)}
        self._scales: dict[str, int] = {}
        self._firm: set[str] = set()
        table = language.data.get("numbers", {})
        for one in (english_facts().data["numbers"], table) if table else ():
            names = [spellings.split("|") for spellings in one["names"].split()]
            words = {word: Decimal(value) for some, value in zip(names, _VALUES, strict=False) for word in some}
            words |= dict.fromkeys(one["half"].split(), _HALF)
            endings = ["", *one.get("endings", "").split()]
            self._words |= {word + ending: value for word, value in words.items() for ending in endings} | words
            self._scales |= {word + end: int(scale) for word, scale in one["scales"].items() for end in endings}
            # "One", "second" and the like are as often not counts at all.
            self._firm |= {some[0] for some in names[2:]} - set(one["ambiguous"].split())
        self._terms, self._and = set(table.get("terms", "").split()), table.get("and")
        joined = ""
        if self._and:  # the parts of "twenty-and-eight" may be written without spaces
            word = "(?:" + "|".join(name for name in self._words if not name.isascii()) + ")"
            rest = rf"{self._and}(?:{word}{self._and}){{0,3}}{word}?\b"
            joined = rf"(?=\w{{0,8}}{self._and})(?:{word}(?={rest})(?!{self._and}\b)|(?={rest}){self._and})|"
        self._token = re.compile(rf"({_ENGLISH_DIGITS})|{joined}[^\W\d_]+|[^\s-]")
        self._name = re.compile(
            rf"(?:[a-z]{{1,8}}|(?:[a-z]{{2,8}}-)|(?:{table.get('name_before', 'covid')})\W{{0,3}})$"
        )

    def find(self, plain: str) -> list[Number]:
        tokens, numbers, at = list(self._token.finditer(plain)), [], 0
        words = [token[0] for token in tokens]
        while at < len(tokens):
            if words[at] not in self._words and words[at] not in self._scales and not tokens[at][1]:
                at += 1
                continue
            value, stop = self._read(words, at)
            is_digits, start, end = bool(tokens[at][1]), tokens[at].start(), tokens[stop - 1].end()
            if plain[start - 1 : start] in ("$", "£", "€") and (short := _MONEY.match(plain, end)):
                value, end = value * (1000 if short[0] == "k" else 10**6), short.end()
            name = self._name.search(plain, max(0, start - 9), start) if is_digits else None
            is_term = stop < len(words) and words[stop] in self._terms
            is_firm = is_digits or (not is_term and (words[at] in self._firm or (stop > at + 1 and value > 2)))
            units = self._units.after(plain, end) if not name and words[at] not in ("a", "an", "no") else ((), end)
            numbers.append(Number(value, start, end, is_digits, is_firm, name[0] if name else "", *units))
            at = stop
        return numbers

    def _read(self, words: list[str], at: int) -> tuple[Decimal, int]:
        """Read one number, such as `1.5 million`, `twenty-five` or `two and a half`, and say where it stops."""
        total, part = Decimal(0), self._value(words[at])
        if part is None:  # a bare "thousand"
            part = Decimal(1)
        else:
            at += 1
        room = _room(part) if not words[at - 1][-1].isdigit() else 0
        for _ in range(20):
            if at == len(words):
                break
            if scale := self._scales.get(words[at]):
                total, part = (total, part * scale) if scale == 100 else (total + part * scale, Decimal(0))
                room, at = scale, at + 1
                continue
            has_and, is_english = words[at] == self._and, words[at].isascii()
            following = at + has_and + (words[at : at + 3] == ["and", "a", "half"])
            is_joined = following < len(words) and (has_and or is_english) and words[following] not in ("a", "an")
            value = self._value(words[following]) if is_joined else None
            if not value or (is_english and not has_and and total):
                break
            is_digits = words[following][-1].isdigit()
            is_half = value == _HALF and has_and and not is_digits
            if not is_half and (value >= room or (is_digits and (room < 1000 or is_english))):
                break
            if not is_half and has_and and is_english and room < 100:
                break
            part, room, at = part + value, _room(value), following + 1
        return total + part, at

    def _value(self, word: str) -> Decimal | None:
        return Decimal(word.replace(",", "")) if word[-1].isdecimal() else self._words.get(word)


@cache
def numbers_of(language: Language) -> Numbers:
    return Numbers(language)


def in_english_marks(plain: str, english: str, wanted: set[Decimal], language: Language) -> str:
    """Rewrite `2,5`, `2/5` and `1.500` where the English has that value. The length stays, so places do too."""
    wanted = wanted | {Decimal(digits.replace(",", "")) for digits in re.findall(_ENGLISH_DIGITS, english)}
    as_written = {*_MARKED.findall(english), *_SLASHED.findall(english)}

    def rewrite(marked: re.Match[str]) -> str:
        *head, last = groups = re.split(r"\D+", marked[0])
        readings = ["".join(groups)] if all(len(group) == 3 for group in groups[1:]) and "/" not in marked[0] else []
        if all(len(group) == 3 for group in head[1:]) and marked[0][-len(last) - 1] != " ":
            readings.append("".join(head) + "." + last)
        if marked[0] in as_written or (" " in marked[0] and wanted.issuperset(map(Decimal, groups))):
            return marked[0]
        chosen = next((reading for reading in readings if Decimal(reading) in wanted), marked[0])
        return chosen.rjust(len(marked[0]), "0")

    if language.data.get("numbers", {}).get("has_slash_decimals"):
        plain = _SLASHED.sub(rewrite, plain)
    return _MARKED.sub(rewrite, plain)


def without_idioms(plain: str, language: Language) -> str:
    """Blank out what only looks like a number. The length stays, so places in the text do too."""
    plain = _DOTTED_TIME.sub(":", plain)
    for pattern in (_WHOLE_HOUR, *language.data.get("numbers", {}).get("not_numbers", [])):
        plain = re.sub(pattern, lambda idiom: " " * len(idiom[0]), plain)
    return plain


def _room(value: Decimal) -> int:
    """What may still be added after a number word: units after tens, tens after hundreds."""
    return 100 if value >= 100 else 10 if value >= 20 else 0
