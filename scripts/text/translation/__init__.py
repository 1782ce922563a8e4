"""Deterministic checks on a translation from English. A language with a data file gets more of them."""

from collections.abc import Iterator, Mapping
from typing import Any

from . import form, spelling
from .drugs import find_changed_drugs
from .finding import Finding
from .language import Language, language_facts
from .meaning import find_changed_meaning
from .passage import read_pair
from .places import find_misplaced
from .quantities import find_changed_quantities
from .sentences import Pair, align, find_unpaired

__all__ = ["Finding", "Language", "check_translation", "checks_run", "find_faults", "find_question_faults"]
__all__ += ["language_facts", "normalize"]

_ANY_LANGUAGE = """number_mismatch unit_mismatch sign_mismatch comparison_mismatch number_order option_mismatch
options_merged options_swapped rationales_merged rationales_swapped untranslated dropped_text added_text"""
_WITH_DATA = """negation_mismatch side_mismatch direction_mismatch sex_mismatch frequency_mismatch opposite_term
drug_mismatch"""


def check_translation(english: str, translated: str, language: str = "fa") -> list[str]:
    """Reason codes for what is wrong with a translation; empty when nothing is found."""
    return list(dict.fromkeys(finding.code for finding in find_faults(english, translated, language)))


def find_faults(english: str, translated: str, language: str) -> list[Finding]:
    """Check one text: a stem, an option, a rationale, a prompt with lettered options, or a reply."""
    facts = language_facts(language)
    english, translated = english.strip(), spelling.normalize(translated, facts)
    ours, theirs = (form.option_line(facts).split(text) for text in (english, translated))
    if len(ours) != len(theirs) or len(ours) < 5:
        findings = list(_compare(read_pair(english, translated, facts)))
    else:
        pairs = [read_pair(a.strip(), b.strip(), facts) for a, b in zip(ours[::2], theirs[::2], strict=True)]
        findings = [finding for pair in pairs for finding in _compare(pair)]
        findings += form.find_changed_letters(english, translated, facts)
        findings += [finding for _, finding in find_misplaced("option", dict(zip(ours[1::2], pairs[1:], strict=True)))]
    return list(dict.fromkeys(findings))


def find_question_faults(
    english: Mapping[str, Any], translated: Mapping[str, Any], language: str
) -> list[tuple[str, Finding]]:
    """Check a `stem`, with its `options` and `rationales` by letter. Each finding comes with the name of its field."""
    facts = language_facts(language)

    def read(ours: str, theirs: str) -> Pair:
        return read_pair(ours.strip(), spelling.normalize(theirs, facts), facts)

    findings = [("stem", finding) for finding in _compare(read(english["stem"], translated["stem"]))]
    for kind in ("option", "rationale"):
        given = translated.get(f"{kind}s", {})
        fields = {letter: read(text, given.get(letter, "")) for letter, text in english.get(f"{kind}s", {}).items()}
        found = list(find_misplaced(kind, {letter: pair for letter, pair in fields.items() if pair[1]}))
        found += [(letter, finding) for letter, pair in fields.items() for finding in _compare(pair)]
        findings += [(f"{kind} {letter}", finding) for letter, finding in found]
    return list(dict.fromkeys(findings))


def normalize(text: str, language: str) -> str:
    """Drop direction marks and use the language's own letters, such as Persian ی and ک for Arabic ي and ك."""
    return spelling.normalize(text, language_facts(language))


def checks_run(language: str) -> list[str]:
    """The reason codes that a translation into this language can get."""
    facts = language_facts(language)
    return [*_ANY_LANGUAGE.split(), form.wrong_language_code(facts), *(_WITH_DATA.split() if facts.data else [])]


def _compare(pair: Pair) -> Iterator[Finding]:
    english, translated = pair
    language = translated.language
    if not translated:
        if english:
            yield Finding("dropped_text", f"The {language.name} is empty.", english.text)
        return
    texts = english.spelling.text, translated.spelling.text
    yield from form.find_changed_letters(*texts, language)
    yield from form.find_wrong_length(english, translated)
    if wrong := list(form.find_wrong_language(*texts, language)):
        yield from wrong  # the other checks would only report words that they cannot read
        return
    yield from form.find_commentary(english, translated)
    pairs = align(english, translated)
    yield from find_unpaired(pairs, english, translated)
    yield from find_changed_quantities(english, translated, pairs)
    for ours, theirs in pairs:
        if ours and theirs:
            yield from find_changed_meaning(ours, theirs)
            if language.data:
                yield from find_changed_drugs(ours, theirs, translated)
