"""Divide the questions into chapters, at headings and wherever their numbers start again."""

import re

from .pieces import HEADINGS, Piece, looks_like_title
from .question import Chapter, Question

_FORMULA = re.compile(r"[=×+<>→⇒≈]")


def assign_chapters(pieces: list[Piece], questions: list[Question]) -> None:
    chapter, floor, highest = None, 0, 0
    is_cut = False  # whether the question before has a number but no options
    for question, following in zip(questions, [*questions[1:], None], strict=False):
        if following and 0 < question.number < highest and highest > 2 and 0 < following.number - highest <= 2:
            question.number = 0  # the count goes on after it, so this is a misprint and no new start
        if is_cut and not question.number and following and following.number == highest + 1:
            question.refuse("unreadable", "it may be only the end of the question before it")
        is_cut = bool(question.number) and not question.options
        restarts = chapter is None or 0 < question.number <= highest
        new, question.begin = _chapter_before(pieces, floor, question, None if restarts else chapter)
        highest = max(highest if new is chapter else 0, question.number)
        question.chapter = chapter = new
        floor = question.stop


def _chapter_before(
    pieces: list[Piece], floor: int, question: Question, current: Chapter | None
) -> tuple[Chapter, int]:
    """A question's chapter, and where its heading starts. `current` is None if a new chapter must begin."""
    start = question.begin
    if pieces[start].style == "q:type":
        return Chapter(pieces[start].rest), start
    headings: list[int] = []
    for at in range(floor, start):
        if pieces[at].kind == "answers":
            headings.clear()
        elif pieces[at].kind in HEADINGS and (pieces[at].rest or pieces[at].label):
            headings.append(at)
    if headings:
        begin = next((at for at in reversed(headings) if pieces[at].label), headings[-1])
        if current and current.is_named_by(pieces[begin]):
            return current, begin
        below = pieces[begin + 1]
        is_title = below.kind in ("text", "chapter") and looks_like_title(below.text)
        return Chapter(pieces[begin].rest or (below.text if is_title else ""), pieces[begin].label), begin
    above = next((at for at in range(start - 1, floor - 1, -1) if pieces[at].kind != "questions"), start)
    title = pieces[above].text
    is_titled = above < start and pieces[above].kind == "text" and looks_like_title(title) and not title[-1].isdigit()
    is_titled = is_titled and not _FORMULA.search(title)  # the last line of a worked solution
    if not current or (is_titled and title.isupper() and len(title) > 5):
        return (Chapter(title), above) if is_titled else (Chapter(), start)
    return current, start
