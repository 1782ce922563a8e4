"""Find the terms of a language's data file in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from .language import Language

_WORD = re.compile(r"[^\W\d_]+(?:'t\b)?|\d+|[<>≤≥↑↓:;,+]")
_SIGNS = {"<": "down", "≤": "down", "↓": "down", ">": "up", "≥": "up", "↑": "up"}
Meanings = dict[str, bool]  # each meaning, and whether the term surely has it


class Term(NamedTuple):
    meaning: str
    is_sure: bool
    start: int
    end: int


class Lexicon:
    def __init__(self, language: Language) -> None:
        data = language.data
        self._endings = ["", *data.get("endings", "").split()]
        self._terms: defaultdict[str, Meanings] = defaultdict(dict)
        for sign, meaning in _SIGNS.items():
            self._terms[sign][meaning] = True
        self._terms[","]["and"] = self._terms[";"]["clause"] = True
        lists = [*data.get("words", {}).items(), *data.get("topics", {}).items()]
        lists += [pole for _, poles in contrasts(language) for pole in poles.items()]
        for meaning, terms in lists:
            sure, _, possible = terms.partition("|")
            for is_sure, some in ((False, possible), (True, sure)):
                for term in some.split():
                    self._terms[term][meaning] = is_sure
        self._next_letters: defaultdict[str, set[str]] = defaultdict(set)  # after the first word of a phrase
        for first, _, rest in (term.partition("_") for term in self._terms if "_" in term):
            self._next_letters[first].add(rest[0])
        self._look_up = lru_cache(maxsize=50_000)(self._meanings)

    def find(self, plain: str) -> list[Term]:
        """A phrase hides the meanings of its words."""
        found = list(_WORD.finditer(plain))
        words, terms, at = [*(word[0] for word in found), ""], [], 0
        while at < len(found):
            size, meanings = 1, self._look_up(words[at])
            if words[at] in self._next_letters and words[at + 1][:1] in self._next_letters[words[at]]:
                for longer in range(2, min(4, len(found) - at) + 1):
                    if phrase := self._look_up("_".join(words[at : at + longer])):
                        size, meanings = longer, phrase
            for meaning, is_sure in meanings.items():
                terms.append(Term(meaning, is_sure, found[at].start(), found[at + size - 1].end()))
            at += size
        return terms

    def _meanings(self, word: str) -> Meanings:
        word = "not" if word.endswith("n't") else word[:60]
        last = word.rfind("_") + 1
        forms = [word.removesuffix(ending) for ending in self._endings if len(word) - len(ending) > 1 or not ending]
        forms += [word[:size] + "*" for size in range(last + 2, len(word) + 1)]
        forms += ["*" + word[size:] for size in range(1, len(word) - 2) if not last]
        meanings: Meanings = {}
        for form in forms:
            for meaning, is_sure in self._terms.get(form, {}).items():
                # "Noted" and "nod" are not forms of "not" and "no".
                if meaning != "not" or form == word or "*" in form or len(form) > 3:
                    meanings[meaning] = is_sure or meanings.get(meaning, False)
        is_plain = "plain" in meanings and (word not in self._terms or "plain" in self._terms[word])
        return {"plain": False} if is_plain else meanings


@cache
def lexicon(language: Language) -> Lexicon:
    return Lexicon(language)


def contrasts(language: Language) -> Iterator[tuple[str, dict[str, str]]]:
    """Each set of meanings that exclude one another, with the reason code for a change among them."""
    for code, groups in language.data.get("contrasts", {}).items():
        for poles in groups.values():
            yield code, poles
