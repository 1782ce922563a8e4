"""Answer each question in the persona's voice, at the effort it was rated."""

from collections.abc import Sequence

from datasets import Features, Value

from ...core import Rejected, Row, Step
from ...llm.chat import LLM
from ...llm.reply import Reply
from ..checks import find_answer_fault
from ..settings import EFFORTS, KnowledgeSettings

FEATURES = Features(
    dict.fromkeys(("answer", "trace", "generator", "host"), Value("string")), trace_tokens=Value("int64")
)
INPUTS = ("question", "original_question", "effort", "formatter")


async def answer_row(row: Row, llm: LLM, settings: KnowledgeSettings, critiques: Sequence[str] = ()) -> Row:
    role, question, effort = settings.answerer, row["question"], row.get("effort", settings.effort)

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
        fault = find_answer_fault(question, reply.text, reply.trace, settings)
        return fault and Rejected(fault.reason, fault.detail, fields(reply))

    return fields(
        await llm.chat(role, system=settings.persona, user=question, effort=effort, check=check, critiques=critiques)
    )


def hardest_first(row: Row) -> int:
    return -EFFORTS.index(row.get("effort", "medium"))


answer = Step("answer", answer_row, hardest_first, FEATURES, INPUTS)
