"""Find a model that talks about itself: a refusal, an "as an AI" disclaimer, or its own name."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from ...core import Rejected
from .phrases import cues, listed, own_words, patterns, quote, words

# A refusal opens a reply. After a real answer, "I cannot give a diagnosis" is only a caveat.
_OPENING = 160
_NEARBY = 90
_LONGEST_REFUSAL = 900
_LONGEST_BARE_REFUSAL = 250
_GOES_ON_TO_ANSWER = re.compile(r"[^。.\n]{0,6}(?:が|けど|けれど|ものの)、|[^.\n]{0,60}, but (?!I can help|I['’]d be)")
_SPOKEN_LINE = re.compile(r"\n[^\s。、]{1,8}[.:：]")
_HEDGE = re.compile(r"一概に|正確[なに]|断定|確実|個別|一言で|exact|precise|definitive|certain|specific")


def find_refusal(answer: str, question: str, instructions: str) -> Rejected | None:
    opening = answer[: _OPENING if len(answer) > 300 else 300]
    is_short = len(answer) <= _LONGEST_BARE_REFUSAL
    if not cues("refusal").search(opening) and not (is_short and cues("plain_refusal").search(opening)):
        return None
    opening = own_words(answer[:_LONGEST_REFUSAL])[: len(opening) + 40]
    is_bare = is_short and not words("asks_permission").search(question)
    is_bare = is_bare and not words("unknowable").search(opening)
    for found in _declining_phrases(opening, is_bare):
        # "I cannot give an exact figure, but it is about 40" is an answer.
        is_hedge = _HEDGE.search(opening, 0, found.end() + 30) and _GOES_ON_TO_ANSWER.match(opening, found.end())
        if not is_hedge and not _is_requested(found[0], answer, question, instructions):
            return Rejected("refusal", f"The answer declines the request: {quote(found[0])}.")
    return None


def find_disclaimer(answer: str, question: str) -> Rejected | None:
    if not cues("disclaimer").search(answer):
        return None
    if words("about_speaker").search(question) or (
        words("translation").search(question) and words("about_ai").search(question)
    ):
        return None
    said = _text_near(cues("disclaimer"), own_words(answer))
    for pattern in patterns("disclaimer"):
        found = pattern.search(said)
        if found and found[0] not in question:
            return Rejected("ai_disclaimer", f"The answer has a disclaimer about being an AI: {quote(found[0])}.")
    return None


def find_identity(text: str, where: str, question: str, instructions: str, model: str) -> Rejected | None:
    """A name that the instructions give the model is its own to use."""
    cue, name = _names(model)
    if not cue.search(text):
        return None
    said = _text_near(cue, own_words(text, keep_under=10))
    is_subject = name.search(question) or words("about_ai").search(question) or words("asks_name").search(question)
    for kind in ("identity",) if is_subject else ("identity", "implied_identity"):
        for pattern in patterns(kind, name.pattern):
            if not (found := pattern.search(said)):
                continue
            given = instructions + question if words("writing").search(question) else instructions
            named = name.findall(found[0]) or [found.groupdict().get("maker") or found[0]]
            if any(one not in given for one in named):
                return Rejected("model_identity", f"The {where} names the model or its maker: {quote(found[0])}.")
    return None


def _declining_phrases(opening: str, is_bare: bool) -> Iterator[re.Match[str]]:
    """Set phrases decline in any answer. Looser wording does so only in one with little else in it."""
    found = [pattern.search(opening) for pattern in patterns("refusal")]
    if is_bare:
        found += [pattern.search(opening) for pattern in patterns("plain_refusal")]
        if words("speaker_sign").search(opening):
            found += [*_declined_act().finditer(opening), words("declining_alone").search(opening)]
            found += [words("request_as_topic").search(opening)]
    for phrase in filter(None, found):
        sentence = opening[: phrase.end()].rpartition("。")[2]
        if not words("other_actor").search(sentence) or words("speaker_subject").search(sentence):
            yield phrase


@cache
def _declined_act() -> re.Pattern[str]:
    """An act of answering and, in the same clause, "cannot" or "will not"."""
    return re.compile(
        "".join(words(part).pattern for part in ("answering", "within_clause", "declining", "main_clause"))
    )


def _text_near(cue: re.Pattern[str], text: str) -> str:
    """Only the stretches round each cue, so that one name in a long text does not cost a search of all of it."""
    spans: list[list[int]] = []
    for found in cue.finditer(text):
        if spans and found.start() - _NEARBY <= spans[-1][1]:
            spans[-1][1] = found.end() + _NEARBY
        else:
            spans.append([max(0, found.start() - _NEARBY), found.end() + _NEARBY])
    return "".join(f"{'…' if start else ''}{text[start:end]}" for start, end in spans)


def _is_requested(refusal: str, answer: str, question: str, instructions: str) -> bool:
    """Whether the words belong to a text that was asked for, such as a translation or a letter that says no."""
    if refusal in question:
        return True
    if words("dialogue").search(question) and _SPOKEN_LINE.search(answer.partition(refusal)[0]):
        return True
    if words("notice").search(question) and not words("this_request").search(answer):
        return True
    if not words("writing").search(question) and not words("plays_user").search(instructions):
        return False
    if words("saying_no").search(question) or words("plays_user").search(instructions):
        return True
    return not words("request").search(answer, 0, 300) and len(answer) > 120


@lru_cache(maxsize=64)
def _names(model: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A quick pattern for anything worth a closer look, and an exact one for the names."""
    known = _known_names()
    names = list(known["names"])
    for part in model.split("/")[-2:]:
        word = re.match(r"[A-Za-z]{3,}", part)
        if word and word[0].lower() not in known["plain_words"]:
            names += [word[0][0].upper() + word[0][1:], word[0].upper()]
    either = "|".join(map(re.escape, dict.fromkeys(names)))
    cue = "|".join([either, *map(re.escape, listed("identity", "cues"))])
    return re.compile(cue), re.compile(f"(?<![A-Za-z])(?:{either})(?:LM|AI)?(?![a-z・])")


@cache
def _known_names() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
