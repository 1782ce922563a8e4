"""Check the questions found against the paper's own numbers, where those count up by one."""

from itertools import pairwise

from .pieces import Piece
from .question import Question

LARGEST_GAP = 10


def check_count(pieces: list[Piece], questions: list[Question]) -> list[Question]:
    """Add a refused question for each one that was missed, and refuse the second part of one that was cut in two."""
    steps = list(pairwise((at, question) for at, question in enumerate(questions) if question.number))
    if sum(after.number == before.number + 1 for (_, before), (_, after) in steps) < 0.75 * len(steps):
        return questions  # a selection from a longer paper
    found = {(question.chapter, question.number) for question in questions}
    checked = list(questions)
    for (start, before), (stop, after) in reversed(steps):
        if before.chapter is not after.chapter or after.number - before.number > LARGEST_GAP:
            continue
        unnumbered = questions[start + 1 : stop]
        if after.number == before.number + 1 and before.fault and before.key is None:
            for question in unnumbered[:1]:
                question.refuse("unreadable", f"it has no number, and may be the end of question {before.number}")
        absent = [number for number in range(before.number + 1, after.number) if (after.chapter, number) not in found]
        for number in reversed(absent[len(unnumbered) :]):
            if _has_trace(pieces, before, after, number):
                # A question that was found without a number may be any of the absent ones.
                missed = Question(0 if unnumbered else number, after.start, after.start, chapter=after.chapter)
                missed.pages, missed.line = after.pages[:1], after.line
                missed.refuse("unreadable", f"a question between {before.number} and {after.number} was not found")
                checked.insert(stop, missed)
    return checked


def _has_trace(pieces: list[Piece], before: Question, after: Question, number: int) -> bool:
    """A paper may simply skip a number. A missed question leaves its number, its options or a second answer line."""
    between = [piece.kind for piece in pieces[before.stop : after.start]]
    is_printed = any(piece.text.startswith(str(number)) for piece in pieces[before.start : after.stop])
    return is_printed or "letter" in between or "number" in between or between.count("key") > 1
