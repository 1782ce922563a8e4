"""Proofread each question, rate its difficulty, and drop what is no knowledge question."""

from dataclasses import replace

from datasets import Features, Value

from ...core import Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...llm.reply import Reply
from ...text.replies import find_markup_fault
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
    may_mend = settings.strict_format and "\\" in original

    def read(reply: Reply) -> Row:
        text = mend_escapes(reply.text, original) if may_mend else reply.text
        verdict: Row = (reply if text == reply.text else replace(reply, text=text)).json()
        return verdict

    def fields_of(verdict: Row, reply: Reply) -> Row:
        question = verdict["question"].strip() or original
        return {"question": question, "effort": verdict["effort"], "formatter": reply.model}

    def check(reply: Reply) -> Rejected | None:
        """The slips that a model can put right when it is told of them."""
        verdict = read(reply)
        rewrite = verdict["question"]  # not stripped: a leading \frac that became a form feed would go unseen
        if not settings.strict_format or not verdict["is_knowledge_question"] or rewrite.strip() in ("", original):
            return None
        fault = find_backslash_fault(original, rewrite) or find_negation_fault(original, rewrite)
        if may_mend and settings.check_replies:  # in place of the default check, which reads the text unmended
            fault = fault or find_markup_fault(rewrite, original)
        return fault and _with_rewrite(fault, fields_of(verdict, reply))

    reply = await llm.chat(
        settings.formatter,
        system=settings.format_prompt,
        user=original,
        schema=REPLY,
        check=check,
        default_checks=not may_mend,
    )
    verdict = read(reply)
    fields = fields_of(verdict, reply)
    if not verdict["is_knowledge_question"]:
        return Rejected("not_knowledge", "The formatter judged it not to be a knowledge question.", fields)
    fault = find_rewrite_fault(original, fields["question"], settings.language, settings.min_overlap)
    return _with_rewrite(fault, fields) if fault else fields


def _with_rewrite(fault: Rejected, fields: Row) -> Rejected:
    return Rejected(fault.reason, f"{fault.detail} Rewritten as: {fields['question'][:300]}", fields)


format_question = Step("format", format_row, features=FEATURES, input_columns=["question", "original_question"])
