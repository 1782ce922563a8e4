"""What can be wrong with an answer in this recipe, beyond the faults of any reply."""

from ..core import Rejected, Row
from ..text.degenerate import is_echo, is_looping
from ..text.language import is_in_language
from ..text.replies import find_reply_fault
from ..text.replies.phrases import quote
from ..text.replies.wanted import is_answer_in_language
from .settings import KnowledgeSettings


def find_answer_fault(question: str, answer: str, trace: str, settings: KnowledgeSettings) -> Rejected | None:
    language = settings.language
    if not any(map(str.isalnum, answer)):
        return Rejected("empty_reply", "The answer has no letter or digit.")
    if not settings.check_replies and (is_looping(answer) or is_looping(trace) or "\ufffd" in answer + trace):
        return Rejected("looping", "The reply repeats itself, or holds broken characters.")
    if is_echo(answer, question):
        return Rejected("echo", f"The answer only repeats the question: {quote(answer)}.")
    if not is_answer_in_language(answer, question, language):
        return Rejected("wrong_language", f"The answer is not in the wanted language ({language}): {quote(answer)}.")
    if settings.check_trace_language and not is_in_language(trace, language):
        return Rejected("wrong_language", f"The trace is not in the wanted language ({language}): {quote(trace)}.")
    return None


def check_correction(row: Row, edited: list[str], settings: KnowledgeSettings) -> list[str]:
    """Hold what a reviewer wrote to the same checks as a model's reply."""
    system, asked, said = row["messages"]
    question, answer, trace = asked["content"], said["content"], said.get("reasoning") or ""
    if not is_in_language(question, settings.language, is_question=True):
        return ["wrong_language"]
    fault = find_reply_fault(answer, trace, question=question, instructions=system["content"])
    fault = fault or find_answer_fault(question, answer, trace, settings)
    return [fault.reason] if fault else []
