"""Find each question's key: on an answer line after it, in a list of answers, or marked on an option."""

import re

from .answers import SEVERAL, give_answer, position_of, read_answer
from .key_lists import KeyLists
from .numbers import may_open_question
from .pieces import HEADINGS, Piece
from .question import Question
from .text import Text, is_mid_sentence

_SIGN = re.compile(r"^(?:\*|\[[xX]\]|[✓✔✅]\ufe0f?) ?| ?(?:\*{1,3}|[✓✔✅]\ufe0f?|[(\[]correct(?: answer)?[)\]])$", re.I)


def match_keys(text: Text, questions: list[Question]) -> list[Piece]:
    """Return the answers that belong to no question."""
    marked = _marked_options(questions)
    lists = KeyLists(text)
    lists.read(0, questions[0].begin if questions else len(text.pieces))
    for question, following in zip(questions, [*questions[1:], None], strict=False):
        stop = following.begin if following else len(text.pieces)
        start = _match_inline(text, question, stop)
        lists.add(question, is_answered=start > question.stop)
        lists.read(start, stop)
    if _keys_come_first(text.pieces, questions):
        for question in questions:
            question.refuse("ambiguous_key", "the answer lines may stand before their questions")
    for question, positions in marked.items():
        if len(positions) > 1:
            question.refuse(*SEVERAL)
        elif question.key not in (None, positions[0]):
            question.refuse("ambiguous_key", "one option is marked, but its answer names another")
        question.key = positions[0]
    return lists.left_over


def _keys_come_first(pieces: list[Piece], questions: list[Question]) -> bool:
    """An answer line just before the first question, and none after the last, would shift every key by one."""
    if not questions or questions[-1].key is not None:
        return False
    start = questions[0].start
    return any(piece.kind == "key" for piece in pieces[max(0, start - 3) : start])


def _match_inline(text: Text, question: Question, stop: int) -> int:
    """Take the answer line that follows a question. Return the piece after its explanation."""
    pieces = text.pieces
    at = next((at for at in range(question.stop, stop) if _is_landmark(pieces, at)), None)
    if at is None or pieces[at].kind != "key":
        return question.stop
    end = next((n for n in range(at + 1, stop) if pieces[n].kind in (*HEADINGS, "note") or _is_entry(pieces, n)), stop)
    for n in range(at, end):
        if pieces[n].kind != "key" or not (answer := read_answer(pieces, n)):
            continue
        if question.key is None:
            if give_answer(text, question, answer, n, end) and not question.explanation:
                question.explanation = text.join("", pieces[question.stop : at]).partition("Explanation:")[2].strip()
        elif position_of(answer, question) not in (None, question.key):
            question.refuse("ambiguous_key", "two different answers follow it")
    if question.key is None and question.options:
        question.refuse("missing_key", f'its answer line, "{pieces[at].text[:60]}", names no option')
    return end


def _is_landmark(pieces: list[Piece], at: int) -> bool:
    kind = pieces[at].kind
    return kind in ("key", *HEADINGS) or (kind == "number" and not is_mid_sentence(pieces, at))


def _is_entry(pieces: list[Piece], at: int) -> bool:
    return pieces[at].kind == "number" and len(pieces[at].rest) < 4 and not may_open_question(pieces, at)


def _marked_options(questions: list[Question]) -> dict[Question, list[int]]:
    """A ticked box is a key. Bold or an asterisk has other uses, so it is one only where most questions have it."""
    asked = [question for question in questions if question.option_pieces]
    signed = {q: [n for n, option in enumerate(q.options) if _SIGN.search(option)] for q in asked}
    bold = {q: [n for n, piece in enumerate(q.option_pieces) if _is_bold(piece)] for q in asked}
    marked: dict[Question, list[int]] = {}
    for way in (bold, signed):
        some = {question: found for question, found in way.items() if 0 < len(found) < len(question.options)}
        if sum(len(found) == 1 for found in some.values()) * 2 > len(asked):
            marked = some
            for question in some if way is signed else ():
                question.options = [_SIGN.sub("", option) for option in question.options]
    for question in asked:
        if ticked := [n for n, piece in enumerate(question.option_pieces) if piece.is_ticked]:
            marked[question] = ticked
    return marked


def _is_bold(piece: Piece) -> bool:
    if not piece.line.marked:
        return False
    stop = piece.offset + len(piece.text)
    start = stop - len(piece.rest)
    return sum(max(0, min(stop, b) - max(start, a)) for a, b in piece.line.marked) > 0.7 * len(piece.rest)
