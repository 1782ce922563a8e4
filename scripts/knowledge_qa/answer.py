"""Answer each question in the persona's voice, at the effort it was rated."""

from ..errors import Rejected
from ..llm.chat import LLM
from ..llm.reply import Reply
from ..recipe import Outcome
from ..release.layout import Row
from ..text.degenerate import is_echo, is_looping
from ..text.language import is_in_language
from .settings import EFFORTS, KnowledgeSettings


async def answer(row: Row, llm: LLM, settings: KnowledgeSettings) -> Outcome:
    def check(reply: Reply) -> Rejected | None:
        reason = find_answer_fault(row["question"], reply.text, reply.trace, settings)
        return Rejected(reason, fields={"answer": reply.text, "trace": reply.trace}) if reason else None

    role, question = settings.answerer, row["question"]
    reply = await llm.chat(role, system=settings.persona, user=question, effort=row["effort"], check=check)
    trace = "" if role.reasoning == "off" else reply.trace
    return {"answer": reply.text, "trace": trace, "generator": reply.model, "trace_tokens": reply.reasoning_tokens}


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
