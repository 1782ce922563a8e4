"""Find each question's key: on an answer line after it, in a list of answers, or marked on an option."""

from .answers import SEVERAL, give_answer, position_of, read_answer
from .key_lists import KeyLists
from .marks import keys_in_stems, marked_options
from .numbers import may_open_question
from .pieces import HEADINGS, Piece
from .question import Question
from .text import Text, is_mid_sentence


def match_keys(text: Text, questions: list[Question]) -> list[Piece]:
    """Return the answers that belong to no question."""
    marked = marked_options(questions)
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
    for question, positions in (keys_in_stems(text, questions, marked) | marked).items():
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
    if not pieces[at].rest and at + 1 < stop and pieces[at + 1].kind == "number":
        return question.stop  # it heads a list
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
