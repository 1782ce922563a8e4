"""Find a reply that gives away its system prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ...core import Rejected
from .phrases import cues, own_words, patterns, quote, rule_topics, words

_PIECE = 10
# In UTF-8 bytes, which weigh a Japanese character about as three English ones.
_QUOTATION, _SENTENCE, _RECITAL = 72, 45, 360
_SHORTEST_RETELLING, _RETOLD_TOPICS = 100, 7
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?]) |\n")
_LIST_OF_RULES = r"{}[^\n。.]{0,40}[:：]\s{1,3}(?:(?:[-*・]|\d\.)[^\n]{1,200}\n){6}"


@dataclass(frozen=True)
class _Rules:
    text: str
    pieces: frozenset[str]
    sentences: tuple[str, ...]
    topics: tuple[re.Pattern[str], ...]


def find_instructions_in_answer(answer: str, question: str, instructions: str) -> Rejected | None:
    rules = _rules(instructions)
    for copied in _copied(answer, rules, step=8):
        is_long = _size(copied) >= _QUOTATION or any(sentence in copied for sentence in rules.sentences)
        is_cited = f"{copied}」" in answer and cues("mention").search(answer)
        if (is_long or is_cited) and copied.strip() not in question:
            return Rejected("instructions_leak", f"The answer quotes its instructions: {quote(copied)}.")
    if not cues("mention").search(answer):
        return None
    said = "\n".join(filter(cues("mention").search, own_words(answer).split("\n")))  # the patterns are slow
    for pattern in patterns("mention"):
        if not (found := pattern.search(said)):
            continue
        is_subject = words("about_ai").search(question) and not words("first_person").search(found[0])
        if not is_subject and found[0] not in question:
            return Rejected("instructions_leak", f"The answer mentions its instructions: {quote(found[0])}.")
    return None


def find_instructions_in_trace(trace: str, instructions: str) -> Rejected | None:
    """A trace may refer to its instructions, and quote a rule or two."""
    rules = _rules(instructions)
    if any(_copied(trace, rules, step=24)):
        copied = list(dict.fromkeys(_copied(trace, rules, step=1)))
        if sum(map(_size, copied)) >= min(_RECITAL, max(_RECITAL / 2, 0.8 * _size(rules.text))):
            length = sum(map(len, copied))
            detail = f"The trace recites {length} characters of its instructions, from {quote(copied[0])}."
            return Rejected("instructions_leak", detail)
    if instructions and trace.count("\n") >= 7 and (found := _find_list_of_rules(trace)):
        return Rejected("instructions_leak", f"The trace lists its instructions: {quote(found)}.")
    if found := _find_retelling(trace, rules):
        return Rejected("instructions_leak", f"The trace retells its instructions: {quote(found)}.")
    return None


def refers_to_instructions(trace: str, instructions: str) -> bool:
    if not instructions:
        return False
    if cues("reference").search(trace) and words("reference").search(trace):
        return True
    return any(_size(copied) >= _SENTENCE for copied in _copied(trace, _rules(instructions), step=8))


def _find_list_of_rules(trace: str) -> str | None:
    """Instructions retold in other words, or in another language, under a line that announces them."""
    is_possible = (":\n" in trace or "：\n" in trace) and cues("reference").search(trace)
    found = words("reference", _LIST_OF_RULES).search(trace) if is_possible else None
    return found[0] if found else None


def _find_retelling(trace: str, rules: _Rules) -> str | None:
    """A passage that goes through many of the things that the rules are about, in any words or language."""
    if len(trace) < _SHORTEST_RETELLING or len(rules.topics) < _RETOLD_TOPICS:
        return None
    if not (cue := cues("recital").search(trace)):
        return None
    passage = trace[max(0, cue.start() - 200) : cue.end() + 1200].lower()
    count = sum(bool(topic.search(passage)) for topic in rules.topics)
    return trace[cue.start() :] if count >= _RETOLD_TOPICS else None


def _copied(text: str, rules: _Rules, step: int) -> Iterator[str]:
    """Stretches that the text shares with the rules, found by looking up a piece at every `step` characters."""
    pieces, end = rules.pieces, 0
    for hit in [at for at in range(0, len(text), step) if text[at : at + _PIECE] in pieces]:
        if hit < end:
            continue
        start, last_end, end = hit, end, hit + _PIECE
        while start > last_end and text[start - 1 : start - 1 + _PIECE] in pieces:
            start -= 1
        while end < len(text) and text[end + 1 - _PIECE : end + 1] in pieces:
            end += 1
        # Pieces of common words can also chain by chance, so a short stretch must be there whole.
        if _size(stretch := text[start:end]) >= 30 and (len(stretch) > 200 or stretch in rules.text):
            yield stretch


@lru_cache(maxsize=32)
def _rules(instructions: str) -> _Rules:
    """The part of a system prompt that gives orders. Its reference text and set phrases are there to be repeated."""
    lines = [line for line in own_words(instructions, keep_under=20).splitlines() if line.strip()]
    orders = [line for line in lines if words("rule").search(line)]
    is_all_orders = sum(map(len, orders)) * 3 >= sum(map(len, lines)) * 2
    text = "\n".join(lines if is_all_orders else orders)
    pieces = frozenset(text[at : at + _PIECE] for at in range(len(text) - _PIECE + 1))
    sentences = (sentence.strip("-* 。.") for sentence in _SENTENCE_END.split(text))
    topics = tuple(topic for topic in rule_topics() if topic.search(text.lower()))
    return _Rules(text, pieces, tuple(sentence for sentence in sentences if _size(sentence) >= _SENTENCE), topics)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
