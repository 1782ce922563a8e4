"""Proofread each question, rate its difficulty, and drop what is no knowledge question."""

from functools import partial

from datasets import Features, Value

from ...core import Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...llm.reply import Reply
from ..backslashes import find_backslash_fault, mend_escapes
from ..negation import find_negation_fault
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
    original = row["question"]
    mend = partial(mend_escapes, original=original) if settings.strict_format and "\\" in original else None

    def fields_of(verdict: Row, reply: Reply) -> Row:
        question = verdict["question"].strip() or original
        return {"question": question, "effort": verdict["effort"], "formatter": reply.model}

    def check(reply: Reply) -> Rejected | None:
        """The slips that a model can put right when it is told of them."""
        verdict = reply.json()
        rewrite = verdict["question"]  # not stripped: a leading \frac that became a form feed would go unseen
        if not settings.strict_format or not verdict["is_knowledge_question"] or rewrite.strip() in ("", original):
            return None
        fault = find_backslash_fault(original, rewrite) or find_negation_fault(original, rewrite)
        return fault and _with_rewrite(fault, fields_of(verdict, reply))

    role, prompt = settings.formatter, settings.format_prompt
    reply = await llm.chat(role, system=prompt, user=original, schema=REPLY, check=check, mend=mend)
    verdict = reply.json()
    fields = fields_of(verdict, reply)
    if not verdict["is_knowledge_question"]:
        return Rejected("not_knowledge", "The formatter judged it not to be a knowledge question.", fields)
    fault = find_rewrite_fault(original, fields["question"], settings.language, settings.min_overlap)
    return _with_rewrite(fault, fields) if fault else fields


def _with_rewrite(fault: Rejected, fields: Row) -> Rejected:
    return Rejected(fault.reason, f"{fault.detail} Rewritten as: {fields['question'][:300]}", fields)


format_question = Step("format", format_row, features=FEATURES, input_columns=["question", "original_question"])
