"""Words whose change reverses the medicine: negation, side, direction, sex, frequency and other opposites."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, permutations

from .finding import Finding, differs, quote
from .language import english_facts
from .passage import Passage
from .terms import Term, contrasts
from .times import restated_times

_LISTED = ("left", "up", "hyper", "positive")  # the contrasts that findings are listed with
_FAR = 35  # characters between two negations that cannot share a verb
_VERBS = (" has ", " have ", " had ", " is ", " are ", " was ", " does ", " did ")
_ANTONYMS = (("normal", "abnormal"), ("common", "rare"), ("proceed", "halt"))
_SIGNS = ("<", ">", "≤", "≥")


def find_changed_meaning(english: Passage, translated: Passage) -> Iterator[Finding]:
    """Compare a sentence with its translation."""
    if translated.language.data:
        yield from _negation(english, translated)
        yield from _lost_terms(english, translated)
    elif not any(sign in english.plain for sign in _SIGNS):
        return
    groups = _groups()
    for code, poles in dict.fromkeys(groups[meaning] for meaning in english.meanings if meaning in groups):
        if changed := _replaced(english, translated, poles) or _exchanged(english, translated, poles):
            if code == "frequency_mismatch" and restated_times(english, translated):
                continue
            ours, theirs = english.words_of(changed[0]), translated.words_of(changed[1])
            is_sign = ours in _SIGNS or theirs in _SIGNS
            if translated.language.data or ours in _SIGNS:
                yield differs("comparison_mismatch" if is_sign else code, translated.language.name, ours, theirs)


@cache
def _groups() -> dict[str, tuple[str, tuple[str, ...]]]:
    return {pole: (code, tuple(poles)) for code, poles in contrasts(english_facts()) for pole in poles}


def _replaced(english: Passage, translated: Passage, poles: tuple[str, ...]) -> tuple[Term, Term] | None:
    """A paraphrase may lose a word or gain one. Only losing a word and gaining its opposite is a fault."""
    surplus = {pole: len(translated.sure(pole)) - len(english.sure(pole)) for pole in poles}
    for lost, gained in permutations(poles, 2):
        if surplus[lost] < 0 < surplus[gained]:
            is_gone = len(english.sure(lost)) > translated.count(lost)
            is_new = len(translated.sure(gained)) > english.count(gained)
            # Words that only may have a meaning explain nothing if the other text has as many of them.
            is_fewer = english.count(lost) > translated.count(lost)
            is_more = translated.count(gained) > english.count(gained)
            if is_gone + is_new + is_fewer + is_more >= 2:
                return english.sure(lost)[0], translated.sure(gained)[0]
    return None


def _exchanged(english: Passage, translated: Passage, poles: tuple[str, ...]) -> tuple[Term, Term] | None:
    """Opposites that changed places in a list, whose order a translation keeps."""
    ours, theirs = ([term for term in one.terms if term.meaning in poles] for one in (english, translated))
    if len(ours) < 2 or poles[0] not in _LISTED or not all(term.is_sure for term in ours + theirs):
        return None
    if sorted(term.meaning for term in ours) != sorted(term.meaning for term in theirs):
        return None
    for passage, terms in ((english, ours), (translated, theirs)):
        gaps = [passage.part(one.end, two.start) for one, two in pairwise(terms)]
        if not all(gap.count("and") or gap.count("clause") or ". " in gap.plain for gap in gaps):
            return None
    for one, other in zip(ours, theirs, strict=True):
        if one.meaning != other.meaning:
            return one, other
    return None


def _negation(english: Passage, translated: Passage) -> Iterator[Finding]:
    name = translated.language.name
    if _negated_clauses(english) > translated.count("not") + _has_antonym(english, translated):
        word = english.words_of(english.sure("not")[-1])
        detail = f"The English has {quote(word)} in {quote(english.text)}, but the {name} lacks that negation."
        yield Finding("negation_mismatch", detail, word, translated.text)
    elif _negated_clauses(translated) > english.count("not") + _has_antonym(translated, english):
        word = translated.words_of(translated.sure("not")[-1])
        detail = f"The {name} has the negation {word}, but the English {quote(english.text)} does not."
        yield Finding("negation_mismatch", detail, english.text, word)


def _has_antonym(negated: Passage, other: Passage) -> bool:
    """Whether a negation may have become an opposite, as when "no abnormalities" becomes "normal"."""
    return any(
        negated.count(one) > other.count(one) and len(other.sure(two)) > len(negated.sure(two))
        for pair in _ANTONYMS
        for one, two in permutations(pair)
    )


def _negated_clauses(passage: Passage) -> int:
    """Within a clause, one negation may stand for several, as in "no fever and no cough"."""
    negations = passage.sure("not")
    gaps = [passage.part(one.end, two.start) for one, two in pairwise(negations)]
    return bool(negations) + sum(
        bool(gap.count("clause")) or (len(gap) > _FAR and gap.plain.endswith(_VERBS)) for gap in gaps
    )


def _lost_terms(english: Passage, translated: Passage) -> Iterator[Finding]:
    """A side of the body, and a sign before a number, have to be said in some way."""
    name = translated.language.name
    body = {term.start for term in english.sure("body")}
    if not any(map(translated.count, ("left", "right", "left_to_right", "right_to_left"))):
        for term in english.sure("left") + english.sure("right"):
            if term.end + 1 in body:
                yield differs("side_mismatch", name, english.words_of(term), "")
    starts = {number.start for number in english.numbers}
    for term in english.sure("up") + english.sure("down"):
        is_sign = english.spelling.plain[term.start] in _SIGNS and starts & {term.end, term.end + 1}
        if is_sign and not translated.count(term.meaning):
            opposite = translated.meanings.get("down" if term.meaning == "up" else "up")
            theirs = translated.words_of(opposite[0]) if opposite else ""
            yield differs("comparison_mismatch", name, english.words_of(term), theirs)
