"""Proofread each question, rate its difficulty, and drop what is no knowledge question."""

from datasets import Features, Value

from ...core import Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ..rewrite import find_rewrite_fault
from ..settings import EFFORTS, KnowledgeSettings

FEATURES = Features(question=Value("string"), effort=Value("string"), formatter=Value("string"))
REPLY = Schema(
    strict_object(
        question={"type": "string"},
        effort={"type": "string", "enum": list(EFFORTS)},
        is_knowledge_question={"type": "boolean"},
    )
)


async def format_row(row: Row, llm: LLM, settings: KnowledgeSettings) -> Outcome:
    reply = await llm.chat(settings.formatter, system=settings.format_prompt, user=row["question"], schema=REPLY)
    verdict = reply.json()
    question = verdict["question"].strip() or row["question"]
    fields = {"question": question, "effort": verdict["effort"], "formatter": reply.model}
    if not verdict["is_knowledge_question"]:
        return Rejected("not_knowledge", "The formatter judged it not to be a knowledge question.", fields)
    if reason := find_rewrite_fault(row["question"], question, settings.language, settings.min_overlap):
        return Rejected(reason, f"Rewritten as: {question[:300]}", fields)
    return fields


format_question = Step("format", format_row, features=FEATURES, input_columns=["question", "original_question"])
