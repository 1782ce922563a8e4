"""Read the line that states an answer."""

import re
from dataclasses import dataclass

from ...sources.choices import comparable
from .lines import KEY, Line

_MARK = re.compile(
    r"(?:(?:option|choice) )?([(\[])?([A-Ja-j]|\d(?!\.\d))(?:\s*([.):\]]|[–—-](?=\s))|(?=\s|$|,))\s*", re.I
)
_AGE = re.compile(r"\d+[- ]*(?:year|yr|month|week|day|hour)s?[- ]*old", re.IGNORECASE)
_SECOND_MARK = re.compile(r"(?:and|or|&|,|/)\s*\(?(?:[A-J]|\d)\b(?![-.]?\s?[a-z])")


@dataclass(frozen=True)
class Entry:
    position: int  # of the option, from 0
    form: str  # how it is written: `stated` (Answer: B), `marked` (B. or B alone) or `loose` (B, then words)
    rest: str
    stop: int  # the line after it

    @property
    def is_firm(self) -> bool:
        """Whether it could not as well be the start of a sentence."""
        return self.form != "loose" or self.rest[:1].isupper()


def read_entry(lines: list[Line], at: int) -> Entry | None:
    """Read `12. B`, `12. Answer: B` or `Question 12` with `Answer: B` below it; or a key line by itself."""
    line, stop = lines[at], at + 1
    text, is_stated = line.rest, line.kind == "key" or line.style.startswith("answer")
    for _ in range(2):
        if not text:
            stop = next((n for n in range(stop, min(stop + 3, len(lines))) if lines[n].text), stop - 1) + 1
            text = lines[stop - 1].text if stop - 1 > at and (is_stated or lines[stop - 1].kind == "key") else ""
        if key := KEY.match(text):
            text, is_stated = text[key.end() :], True
    mark = _MARK.match(text)
    if not mark:
        return None
    rest, is_number = text[mark.end() :], mark[2].isdigit()
    form = "stated" if is_stated else "marked" if mark[3] or not rest else "loose"
    # "A 54-year-old man", "A raised troponin" and "C. difficile" are not answers.
    is_prose = not mark[1] and bool(rest) and not rest[0].isupper()
    if form == "loose" and (is_number or mark[2].islower() or _AGE.match(rest)):
        return None
    if form == "marked" and mark[3] == "." and is_prose and mark[2].isupper():
        form = "loose"
    return Entry(int(mark[2]) - 1 if is_number else ord(mark[2].upper()) - 65, form, rest, stop)


def find_doubt(entry: Entry, options: list[str]) -> str | None:
    if _SECOND_MARK.match(entry.rest):
        return "its answer names more than one option"
    quoted = comparable(re.split(r"(?<=\w)[.:] |\n| [–—-] ", entry.rest, maxsplit=1)[0].strip("()"))
    texts = [comparable(option) for option in options]
    if quoted in texts and entry.position < len(texts) and not comparable(entry.rest).startswith(texts[entry.position]):
        return "its answer gives one option's letter and another's text"
    return None


def in_lists(lines: list[Line], numbers: list[int]) -> set[int]:
    """Those of the numbered lines that count up from a 1 among them, as the items of a list do."""
    listed, expected = set(), 0
    for at in numbers:
        mark = lines[at].mark
        if mark in (1, expected):
            listed.add(at)
        expected = mark + 1 if at in listed else 0
    return listed
