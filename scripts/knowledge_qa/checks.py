"""What can be wrong with an answer, whether a model or a reviewer wrote it."""

from ..core import Row
from ..text.degenerate import is_echo, is_looping
from ..text.language import is_in_language
from .settings import KnowledgeSettings

FAULTS = {
    "empty_reply": "The answer has no letter or digit.",
    "garbled": "The reply holds broken characters.",
    "trace_as_answer": "The answer holds think tags.",
    "echo": "The answer only repeats the question.",
    "looping": "The reply repeats itself.",
    "wrong_language": "The reply is not in the language of the question.",
}


def find_answer_fault(question: str, answer: str, trace: str, settings: KnowledgeSettings) -> str | None:
    if not any(map(str.isalnum, answer)):
        return "empty_reply"
    if "\ufffd" in answer or "\ufffd" in trace:
        return "garbled"
    if "think>" in answer and "think" not in question.lower():
        return "trace_as_answer"
    if is_echo(answer, question):
        return "echo"
    if is_looping(answer) or is_looping(trace):
        return "looping"
    texts = (answer, trace) if settings.check_trace_language else (answer,)
    return None if all(is_in_language(text, settings.language) for text in texts) else "wrong_language"


def check_correction(row: Row, edited: list[str], settings: KnowledgeSettings) -> list[str]:
    _, asked, said = row["messages"]
    reason = find_answer_fault(asked["content"], said["content"], said.get("reasoning", ""), settings)
    if not is_in_language(asked["content"], settings.language, is_question=True):
        reason = "wrong_language"
    return [reason] if reason else []
