"""Read a book of multiple-choice questions. Every run of options and every answer is used once, or is reported."""

import re
from dataclasses import dataclass

from ..choices import comparable
from ..documents.line import Line
from .cases import mark_notes, share_cases
from .chapters import assign_chapters
from .gaps import check_count
from .key_rows import spread_key_rows
from .keys import match_keys
from .options import find_runs
from .question import Question
from .split import split_lines
from .stems import find_questions
from .text import Text

_SELECT_SEVERAL = re.compile(
    r"(?:select|choose|pick|mark|check|tick) (?:all that|all (?:the )?correct|one or more"
    r"|(?:the |any )?(?:best )?(?:two|three|four|[2-4])(?= ?[.)]|$| (?:answers|options|correct|best|responses)))"
)

_ASKED_WITH_OPTIONS = re.compile(r"\?\s{0,3}(?:\{|[-•~=]? ?\(?[Aa][.)] )")


@dataclass
class Book:
    questions: list[Question]  # in order; each has a key or a fault
    left_over: list[tuple[str, Line]]  # the answers that belong to no question
    numbered: int  # how many lines open with a number


def read_book(lines: list[Line], is_typeset: bool = False) -> Book:
    """`is_typeset` says that the lines are a PDF's."""
    text = Text(mark_notes(split_lines(spread_key_rows(lines))), is_typeset)
    questions = find_questions(text, find_runs(text))
    _drop_field_name(questions)
    starts = [question.begin for question in questions]
    assign_chapters(text.pieces, questions)
    share_cases(text, questions, starts)
    left_over = match_keys(text, questions)
    for question in questions:
        if not question.options or not all(question.options):
            question.refuse("unreadable", "its options were not found")
        elif _SELECT_SEVERAL.search(question.stem.lower()):
            question.refuse("select_several", "it asks for more than one option")
        elif question.key is None:
            question.refuse("missing_key", "no answer to it was found")
        elif (count := len(_ASKED_WITH_OPTIONS.findall(question.explanation))) > 1:
            question.refuse("unreadable", f"about {count} questions follow it in a layout that could not be read")
    numbered = sum(piece.kind == "number" for piece in text.pieces)
    questions = check_count(text.pieces, _without_repeats(questions))
    return Book(questions, [(piece.text, piece.line) for piece in left_over], numbered)


def _drop_field_name(questions: list[Question]) -> None:
    """One word in capitals that is the first line of every stem names a field of a form."""
    firsts = {question.stem.partition("\n")[0] for question in questions}
    if len(questions) > 4 and len(firsts) == 1 and (word := firsts.pop()).isalpha() and word.isupper():
        for question in questions:
            question.stem = question.stem.partition("\n")[2] or question.stem


def _without_repeats(questions: list[Question]) -> list[Question]:
    """An answer section may print each question again, with its key. The two are one question."""
    if all(question.key is not None for question in questions):
        return questions

    def content(question: Question) -> tuple[int | str, ...]:
        return question.number, *map(comparable, [question.stem, *question.options])

    answered = {content(question) for question in questions if question.key is not None}
    return [question for question in questions if question.key is not None or content(question) not in answered]
