"""What can be wrong with any reply of a model, whatever the recipe and the language."""

from ...core import Rejected
from ..degenerate import is_looping
from ..language import language_of
from .ending import find_unfinished
from .foreign import find_foreign_words
from .instructions import find_instructions_in_answer, find_instructions_in_trace, refers_to_instructions
from .markup import find_markup_fault, mend_trace
from .phrases import quote, words
from .speaker import find_disclaimer, find_identity, find_refusal
from .trace import find_empty_trace
from .turns import find_next_turn

__all__ = ["find_markup_fault", "find_reply_fault", "language_of", "mend_trace", "refers_to_instructions"]


def find_reply_fault(
    answer: str, trace: str = "", *, question: str = "", instructions: str = "", model: str = ""
) -> Rejected | None:
    """The first fault of a free-text reply. `question` is all that the user said; `instructions` is the system prompt.

    Pass the trace through `mend_trace` first, or the tags round it count as a fault.
    """
    return _find_in_answer(answer, question, instructions, model) or (
        _find_in_trace(trace, answer, question, instructions, model) if trace else None
    )


def _find_in_answer(answer: str, question: str, instructions: str, model: str) -> Rejected | None:
    return (
        find_markup_fault(answer, f"{question}\n{instructions}", "answer")
        or _find_loop(answer, "answer", question)
        or find_next_turn(answer, question, instructions)
        or find_identity(answer, "answer", question, instructions, model)
        or find_instructions_in_answer(answer, question, instructions)
        or find_refusal(answer, question, instructions)
        or find_disclaimer(answer, question)
        or find_foreign_words(answer, question, instructions)
        or find_unfinished(answer, question, instructions)
    )


def _find_in_trace(trace: str, answer: str, question: str, instructions: str, model: str) -> Rejected | None:
    return (
        find_markup_fault(trace, f"{question}\n{instructions}", "trace")
        or _find_loop(trace, "trace", question)
        or find_identity(trace, "trace", question, instructions, model)
        or find_instructions_in_trace(trace, instructions)
        or find_empty_trace(trace, answer, question)
    )


def _find_loop(text: str, where: str, question: str) -> Rejected | None:
    if is_looping(text) and not words("repetition").search(question):
        return Rejected("looping", f"The {where} repeats itself, and ends {quote(text[-50:])}.")
    return None
