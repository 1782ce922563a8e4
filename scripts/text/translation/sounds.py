"""Compare names across scripts by their consonants, which transliteration keeps."""

import re
from functools import cache, lru_cache
from itertools import islice, pairwise, product

from .language import Language

WORD = re.compile(r"[^\W\d_]+")
_PART = re.compile(r"ph|ch|sh|th|c[eiy]|ti(?=[ao])|[a-z]")
_READINGS = {"ph": ["f"], "ch": ["k", "s"], "sh": ["s"], "th": ["t", "s"], "x": ["ks", "gs", "s"], "c": ["k"]}
_READINGS |= {"q": ["k"], "z": ["s"], "j": ["g"]} | {letter: [""] for letter in "aeiouyhvw"}
_READINGS |= {"ce": ["s", "k"], "ci": ["s", "k"], "cy": ["s", "k"], "ti": ["s", "t"]}
_DOUBLED = re.compile(r"(.)\1+")


@lru_cache(maxsize=50_000)
def english_sounds(word: str) -> tuple[str, ...]:
    """The ways that an English word may be transliterated, as in `mtfrmn` for metformin."""
    parts = _PART.findall(word[:40])
    readings = islice(product(*(_READINGS.get(part, [part]) for part in parts)), 12)
    return tuple(_DOUBLED.sub(r"\1", "".join(reading)) for reading in readings)


@lru_cache(maxsize=50_000)
def sound(word: str, language: Language) -> str:
    if word.isascii():
        return english_sounds(word)[0]
    consonants = _consonants(language)
    return _DOUBLED.sub(r"\1", "".join(consonants.get(letter, "") for letter in word))


class Sounds:
    """The consonants of a translation. A name may be written as one word or two."""

    def __init__(self, plain: str, language: Language) -> None:
        written = WORD.findall(plain)
        self.words = set(written)
        words = [sound(word, language) for word in written]
        pairs = [one + (two[1:] if one[-1:] == two[:1] else two) for one, two in pairwise(words)]
        self._known = {
            *words,
            *pairs,
            *(word[:size] for word in words if len(word) > 4 for size in range(4, len(word))),
        }

    def has(self, english_word: str) -> bool:
        return not self._known.isdisjoint(english_sounds(english_word))


@cache
def _consonants(language: Language) -> dict[str, str]:
    return {letter: name for name, letters in language.data.get("sounds", {}).items() for letter in letters}
