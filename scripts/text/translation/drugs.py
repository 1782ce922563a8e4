"""Check that each drug is still the same drug."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache

from .finding import Finding, differs
from .language import english_facts
from .passage import Passage
from .sounds import WORD, english_sounds, sound


def find_changed_drugs(english: Passage, translated: Passage, whole: Passage) -> Iterator[Finding]:
    """Compare a sentence with its translation. A drug that the `whole` translation names may become "it"."""
    words = WORD.finditer(english.spelling.plain, english.start, english.end)
    lost = [word for word in words if _drug_names(word[0]) and not _is_named(word[0], translated)]
    other = _other_drug(english, translated) if lost else ""
    for word in lost:
        if other or not _is_named(word[0], whole):
            yield differs("drug_mismatch", translated.language.name, english.spelling.original(*word.span()), other)
            return


def _is_named(drug: str, translated: Passage) -> bool:
    """An abbreviation has too few consonants to go by, so it must be there as it is."""
    return any(
        translated.sounds.has(name) if len(name) > 4 else name in translated.sounds.words for name in _drug_names(drug)
    )


def _other_drug(english: Passage, translated: Passage) -> str:
    for word in WORD.finditer(translated.spelling.plain, translated.start, translated.end):
        drug = _by_sound().get(sound(word[0], translated.language))
        if drug and len(word[0]) > 5 and not english.sounds.has(drug):
            return translated.spelling.original(*word.span())
    return ""


@lru_cache(maxsize=50_000)
def _drug_names(word: str) -> list[str]:
    """All the names of the drug, or none if the word is not a drug."""
    data = english_facts().data
    if len(word) <= 4:
        return []
    if word in _listed():
        return _listed()[word]
    has_stem = word.endswith(tuple(data["drug_stems"].split())) or word.startswith(tuple(data["drug_starts"].split()))
    if not has_stem or len(word) < 7 or word in data["not_drugs"].split():
        return []
    misspelled = get_close_matches(word, _listed(), n=1, cutoff=0.94)  # a translator will spell it rightly
    return [word.removesuffix("s"), *misspelled]


@cache
def _listed() -> dict[str, list[str]]:
    return {name: names.split("=") for names in english_facts().data["drugs"].split() for name in names.split("=")}


@cache
def _by_sound() -> dict[str, str]:
    return {one: name for name in _listed() for one in english_sounds(name) if len(one) >= 4}
