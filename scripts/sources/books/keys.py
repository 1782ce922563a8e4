"""Find each question's key: on an answer line after it, in a list of answers, or marked on an option."""

import re
from dataclasses import replace

from .answers import SEVERAL, Answer, give_answer, position_of, read_answer
from .key_lines import KEY, is_key
from .key_lists import KeyLists
from .marks import keys_in_stems, marked_options
from .numbers import may_open_question
from .pieces import HEADINGS, Piece
from .question import Question
from .text import Text, is_mid_sentence

_LETTERS = re.compile(r"[A-Z](?:[,，、; ]{1,2}[A-Z]){1,25}[.。]?")
_STEM_ENDS = (  # where an answer may stand: in brackets, or after the last sentence or cell
    re.compile(r"\[([^\[\]]{4,200})\]\Z"),
    re.compile(r"[(（【{]((?:[^()（【{]|\(\w{1,3}\)){4,200})[)）】}]\Z"),
    re.compile(r"(?<=[?？:.|])\s([^|?]{3,20}[:：.] ?\(?\w\)?)\Z"),
)


def match_keys(text: Text, questions: list[Question]) -> list[Piece]:
    """Return the answers that belong to no question."""
    marked = marked_options(questions)
    lists = KeyLists(text)
    lists.read(0, questions[0].begin if questions else len(text.pieces))
    items: list[Question] = []  # those of a matching set so far, if nothing stands between them
    for question, following in zip(questions, [*questions[1:], None], strict=False):
        stop = following.begin if following else len(text.pieces)
        items = [*items, question] if items and _is_next_item(items[-1], question) else [question]
        start = _match_inline(text, items, stop)
        is_in_stem = _match_in_stem(text, question)
        lists.add(question, is_answered=is_in_stem or start > question.stop)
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


def _match_in_stem(text: Text, question: Question) -> bool:
    """Take an answer that ends the stem: `Which is red? [Ans: (b) Plum]`."""
    if not question.option_pieces:
        return False
    for pattern in _STEM_ENDS:
        found = pattern.search(question.stem, max(1, len(question.stem) - 210))
        said = " ".join(found[1].split()) if found else ""
        if not (found and (key := KEY.match(said)) and is_key(key[0], said[key.end() :])):
            continue
        answer = read_answer([Piece(said, question.option_pieces[0].line, "key", said[key.end() :])], 0)
        stop, explanation = question.stop, question.explanation
        if answer and give_answer(text, question, replace(answer, stop=stop), stop, stop):
            question.stem, question.explanation = question.stem[: found.start()].rstrip(" |\n"), explanation
            return True
    return False


def _keys_come_first(pieces: list[Piece], questions: list[Question]) -> bool:
    """An answer line just before the first question, and none after the last, would shift every key by one."""
    if not questions or questions[-1].key is not None:
        return False
    start = questions[0].start
    return any(piece.kind == "key" for piece in pieces[max(0, start - 3) : start])


def _is_next_item(before: Question, question: Question) -> bool:
    shares_options = bool(question.option_pieces) and question.option_pieces == before.option_pieces
    return shares_options and before.stop == question.start and question.number == before.number + 1


def _match_set(text: Text, items: list[Question], at: int) -> bool:
    """One line after a matching set may give a letter for each item in turn: `Answer: C, A, B`."""
    said = text.pieces[at].rest
    letters = re.findall("[A-Z]", said) if _LETTERS.fullmatch(said) else []
    if len(letters) != len(items):
        return False
    for item, letter in zip(items, letters, strict=True):
        give_answer(text, item, Answer(letter, letter, "stated", "", at + 1), at, at + 1)
    return True


def _match_inline(text: Text, items: list[Question], stop: int) -> int:
    """Take the answer line that follows the last of `items`. Return the piece after its explanation."""
    pieces, question = text.pieces, items[-1]
    at = next((at for at in range(question.stop, stop) if _is_landmark(pieces, at)), None)
    if at is None or pieces[at].kind != "key":
        return question.stop
    if not pieces[at].rest and at + 1 < stop and pieces[at + 1].kind == "number":
        return question.stop  # it heads a list
    end = next((n for n in range(at + 1, stop) if pieces[n].kind in (*HEADINGS, "note") or _is_entry(pieces, n)), stop)
    if len(items) > 1 and _match_set(text, items, at):
        return end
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
