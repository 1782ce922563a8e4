"""Have one model write the rationales for the key and its distractors, in one voice and at like length."""

import re
from functools import cache

import orjson
from datasets import Features, Json, Value

from ...core import Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...llm.reply import Reply
from ...text.degenerate import is_garbled, is_looping
from ..question import digest
from ..settings import MedicalSettings

TEXTS = ("chosen_rationale_scope", "rejected_rationale_scope", "flag", "concern")
FEATURES = Features(dict.fromkeys(TEXTS, Value("string")), rationales=Json())
MAX_EXPLANATION = 12_000  # characters shown to the writer
_GIVEAWAY = re.compile(
    r"\bdistractor|\b(?:source|given|provided) explanation|\b(?:correct|right|wrong|incorrect) (?:answer|option|choice)"
    r"|\b(?:option|answer|choice) \(?(?-i:[A-J])\b",
    re.IGNORECASE,
)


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

    def check(reply: Reply) -> Rejected | None:
        return find_rationale_fault(reply.json()["rationales"], row["stem"], settings.max_length_ratio)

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


def find_rationale_fault(rationales: dict[str, str], stem: str, max_length_ratio: float) -> Rejected | None:
    lengths = {letter: len(text.strip()) for letter, text in rationales.items()}
    if not all(lengths.values()) or any(is_looping(text) or is_garbled(text) for text in rationales.values()):
        return Rejected("bad_rationale", "A rationale is empty, garbled or repeats itself.")
    if max(lengths.values()) > max_length_ratio * min(lengths.values()):
        return Rejected("unlike_lengths", f"The rationales must be of like length. In characters they are {lengths}.")
    for text in rationales.values():
        if (giveaway := _GIVEAWAY.search(text)) and giveaway[0].lower() not in stem.lower():
            return Rejected("gives_away", f'A rationale says "{giveaway[0]}". Argue from the medicine alone.')
    return None


@cache
def _schema(letters: tuple[str, ...]) -> Schema:
    return Schema(
        strict_object(
            source_check={"type": "string", "enum": ["sound", "key_looks_wrong", "explanation_looks_wrong"]},
            concern={"type": "string"},
            rationales=strict_object(**{letter: {"type": "string"} for letter in letters}),
        )
    )
