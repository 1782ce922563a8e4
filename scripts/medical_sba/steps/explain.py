"""Have one model write the rationales for the key and its distractors, in one voice and at like length."""

from functools import cache

import orjson
from datasets import Features, Json, Value

from ...core import Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...llm.reply import Reply
from ...sources.choices import digest
from ..positions import may_name_letters
from ..rationales import find_rationale_fault, find_weak_rejected
from ..settings import MedicalSettings

TEXTS = ("chosen_rationale_scope", "rejected_rationale_scope", "flag", "concern")
FEATURES = Features(dict.fromkeys(TEXTS, Value("string")), rationales=Json())
MAX_EXPLANATION = 12_000  # characters shown to the writer
RELETTERED = "The options were reordered after the explanation was written. Its letters and numbers refer to these."


async def explain_row(row: Row, llm: LLM, settings: MedicalSettings) -> Outcome:
    letters = tuple(sorted([row["correct_key"], *row["distractors"]]))
    task = {
        "question": row["stem"],
        "options": row["options"],
        "key": row["correct_key"],
        "explanation": row["explanation"][:MAX_EXPLANATION],
        # Left alone, a model tends to write a little more for the truth. These targets owe nothing to it.
        "words": {letter: 55 + int(digest(row["question_id"], letter), 16) % 11 for letter in letters},
    }
    source_options = row.get("source_options", row["options"])
    if settings.shuffles_explained and source_options != row["options"] and may_name_letters(row["explanation"]):
        task["letters_in_explanation"] = {"note": RELETTERED, "options": source_options}

    def check(reply: Reply) -> Rejected | None:
        rationales = reply.json()["rationales"]
        fault = find_rationale_fault(rationales, row["stem"], settings.max_length_ratio)
        return fault or (find_weak_rejected(rationales, row) if settings.rules_version > 1 else None)

    user, system = orjson.dumps(task).decode(), settings.explain_prompt
    written = (await llm.chat(settings.writer, system=system, user=user, schema=_schema(letters), check=check)).json()
    return {
        "rationales": {letter: written["rationales"][letter].strip() for letter in letters},
        "chosen_rationale_scope": "model_from_source_explanation" if row["explanation"] else "model",
        "rejected_rationale_scope": "model",
        "flag": None if written["source_check"] == "sound" else written["source_check"],
        "concern": written["concern"].strip(),
    }


explain = Step("explain", explain_row, features=FEATURES)


@cache
def _schema(letters: tuple[str, ...]) -> Schema:
    return Schema(
        strict_object(
            source_check={"type": "string", "enum": ["sound", "key_looks_wrong", "explanation_looks_wrong"]},
            concern={"type": "string"},
            rationales=strict_object(**{letter: {"type": "string"} for letter in letters}),
        )
    )
