"""Answer each question in the persona's voice, at the effort it was rated."""

from collections.abc import Sequence

from ..errors import Rejected
from ..llm.chat import LLM
from ..llm.reply import Reply
from ..release.layout import Row
from ..text.degenerate import is_echo, is_looping
from ..text.language import is_in_language
from .settings import EFFORTS, KnowledgeSettings

FAULTS = {
    "empty_reply": "The answer has no letter or digit.",
    "garbled": "The reply holds broken characters.",
    "trace_as_answer": "The answer holds think tags.",
    "echo": "The answer only repeats the question.",
    "looping": "The reply repeats itself.",
    "wrong_language": "The reply is not in the language of the question.",
}


async def answer(row: Row, llm: LLM, settings: KnowledgeSettings, critiques: Sequence[str] = ()) -> Row:
    role, question = settings.answerer, row["question"]

    def fields(reply: Reply) -> Row:
        trace = "" if role.reasoning == "off" else reply.trace
        return {
            "answer": reply.text,
            "trace": trace,
            "generator": reply.model,
            "host": reply.host,
            "trace_tokens": reply.reasoning_tokens,
        }

    def check(reply: Reply) -> Rejected | None:
        reason = find_answer_fault(question, reply.text, reply.trace, settings)
        return Rejected(reason, FAULTS[reason], fields(reply)) if reason else None

    return fields(
        await llm.chat(
            role, system=settings.persona, user=question, effort=row["effort"], check=check, critiques=critiques
        )
    )


def check_correction(row: Row, edited: list[str], settings: KnowledgeSettings) -> list[str]:
    _, asked, said = row["messages"]
    reason = find_answer_fault(asked["content"], said["content"], said.get("reasoning", ""), settings)
    if not is_in_language(asked["content"], settings.language, is_question=True):
        reason = "wrong_language"
    return [reason] if reason else []


def hardest_first(row: Row) -> int:
    return -EFFORTS.index(row["effort"])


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
