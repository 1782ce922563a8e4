"""What can be wrong with any reply of a model, whatever the recipe and the language."""

from ...core import Rejected
from ..degenerate import is_looping
from ..language import language_of
from .markup import find_markup_fault, mend_trace

__all__ = ["find_markup_fault", "find_reply_fault", "language_of", "mend_trace", "refers_to_instructions"]


def find_reply_fault(
    answer: str, trace: str = "", *, question: str = "", instructions: str = "", model: str = ""
) -> Rejected | None:
    asked = f"{instructions}\n{question}"
    for where, text in (("answer", answer), ("trace", trace)):
        if fault := find_markup_fault(text, asked, where):
            return fault
        if is_looping(text):
            return Rejected("looping", f"The {where} repeats itself.")
    return None


def refers_to_instructions(trace: str, instructions: str) -> bool:
    return bool(instructions) and ("system prompt" in trace or "システムプロンプト" in trace)
