"""A text, read once for all the checks: its numbers, terms, sounds and sentences."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from .language import Language, english_facts
from .numbers import Number, in_english_marks, numbers_of, without_idioms
from .sounds import WORD, Sounds, english_sounds
from .spelling import Spelling
from .terms import Term, lexicon

_SENTENCE_END = re.compile(r"(?:[.?!;][\"”»)]?(?=\s)|[。।])(?=\s{0,9}\S)")
_ABBREVIATION = re.compile(r"(?:(?<![^\s(.])(?:[a-z]|\d{1,2}(?<![^\n]..)|dr|mrs?|ms|vs|st|no|fig|al|spp?|approx|jr))$")
_GRAMMAR = {"plain", "and", "clause", "body", "answer", "translator"}


@dataclass(frozen=True)
class Passage:
    """A stretch of a text. Places count from the start of the whole text."""

    spelling: Spelling
    language: Language
    start: int
    end: int
    numbers: list[Number]
    terms: list[Term]

    def __len__(self) -> int:
        return self.end - self.start

    @property
    def plain(self) -> str:
        return self.spelling.plain[self.start : self.end]

    @property
    def text(self) -> str:
        return self.spelling.original(self.start, self.end)

    def words_of(self, found: Term | Number) -> str:
        return self.spelling.original(found.start, found.units_end if isinstance(found, Number) else found.end)

    def part(self, start: int, end: int) -> "Passage":
        numbers = self.numbers[slice(*(bisect_left(self.numbers, at, key=_start) for at in (start, end)))]
        terms = self.terms[slice(*(bisect_left(self.terms, at, key=_start) for at in (start, end)))]
        return Passage(self.spelling, self.language, start, end, numbers, terms)

    def sentences(self, by_line: bool) -> list["Passage"]:
        plain = self.spelling.plain
        ends = {
            end.end()
            for end in _SENTENCE_END.finditer(plain, self.start, self.end)
            if end[0] != "." or not _ABBREVIATION.search(plain, max(0, end.start() - 7), end.start())
        }
        ends |= {self.start + line.start() for line in re.finditer("\n", self.plain) if by_line}
        cuts = sorted({self.start, *ends, self.end})
        return [self.part(*span) for span in itertools.pairwise(cuts) if plain[slice(*span)].strip()]

    @cached_property
    def meanings(self) -> dict[str, list[Term]]:
        found: dict[str, list[Term]] = {}
        for term in self.terms:
            found.setdefault(term.meaning, []).append(term)
        return found

    def sure(self, meaning: str) -> list[Term]:
        return [term for term in self.meanings.get(meaning, ()) if term.is_sure]

    def count(self, meaning: str) -> int:
        return len(self.meanings.get(meaning, ()))

    @cached_property
    def by_value(self) -> dict[Decimal, list[Number]]:
        """The numbers that are not part of a name."""
        found: dict[Decimal, list[Number]] = {}
        for number in self.numbers:
            if not number.name:
                found.setdefault(number.value, []).append(number)
        return found

    @cached_property
    def sounds(self) -> Sounds:
        return Sounds(self.plain, self.language)

    @cached_property
    def anchors(self) -> set[Hashable]:
        """The numbers and meanings that a translation of this passage is expected to have too."""
        meanings = {term.meaning for term in self.terms if term.is_sure} - _GRAMMAR
        return {*meanings, *(number.value for number in self.numbers if number.is_firm)}

    @cached_property
    def possible_anchors(self) -> set[Hashable]:
        return {*self.meanings, *(number.value for number in self.numbers)}

    @cached_property
    def names(self) -> set[str]:
        """English words with enough consonants to be recognised if they are transliterated."""
        return {word for word in WORD.findall(self.plain) if len(english_sounds(word)[0]) >= 4}

    def shared_with(self, translated: "Passage") -> set[Hashable]:
        """The anchors and names of this English passage that are found in a translation."""
        return (self.anchors & translated.possible_anchors) | set(filter(translated.sounds.has, self.names))


def read_pair(english: str, translated: str, language: Language) -> tuple[Passage, Passage]:
    spelling, theirs = Spelling(english), Spelling(translated)
    ours = _read(spelling, spelling.plain, english_facts())
    if not ours.numbers:
        return ours, _read(theirs, theirs.plain, language)
    marked = in_english_marks(theirs.plain, ours.plain, {number.value for number in ours.numbers}, language)
    return ours, _read(theirs, marked, language)


def _read(spelling: Spelling, plain: str, language: Language) -> Passage:
    numbers = numbers_of(language).find(without_idioms(plain, language))
    return Passage(spelling, language, 0, len(plain), numbers, lexicon(language).find(spelling.plain))


def _start(found: Term | Number) -> int:
    return found.start
