"""Have a second model answer each question without the key, in English and in translation."""

from collections.abc import Iterator
from functools import cache

import orjson
from datasets import Dataset, Features, Value

from ...core import KEPT, DatasetStep, Error, Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...sources.choices import comparable
from ...steps import table
from ...steps.session import Session
from ..alignment import Answered, find_misaligned
from ..settings import MedicalSettings

ENGLISH = Features(solver_answer=Value("string"), solver_reasoning=Value("string"))
TRANSLATED = Features(translated_solver_answer=Value("string"), translated_solver_reasoning=Value("string"))
SHOWN = 10  # chapters named in the error
_COMPARED = ("status", "source_file", "chapter", "options", "source_options", "correct_key", "nearby_keys", *ENGLISH)


async def solve_question(stem: str, options: dict[str, str], llm: LLM, settings: MedicalSettings) -> tuple[str, str]:
    """The solver's letter and its reasoning. It is shown the stem and the options, and nothing else."""
    user, schema = orjson.dumps({"question": stem, "options": options}).decode(), _schema(tuple(options))
    reply = await llm.chat(settings.solver, system=settings.solve_prompt, user=user, effort="low", schema=schema)
    solved = reply.json()
    return solved["answer"], solved["reasoning"].strip()


async def solve_row(row: Row, llm: LLM, settings: MedicalSettings) -> Outcome:
    return dict(zip(ENGLISH, await solve_question(row["stem"], row["options"], llm, settings), strict=True))


async def solve_translated_row(row: Row, llm: LLM, settings: MedicalSettings) -> Outcome:
    try:
        solved = await solve_question(row["translated_stem"], row["translated_options"], llm, settings)
    except Rejected as fault:  # the pair is paid for by now, and a person can still check it
        solved = "", f"{fault.reason}. {fault.detail}"
    return dict(zip(TRANSLATED, solved, strict=True))


def solve_rows(rows: Dataset, session: Session[MedicalSettings]) -> Dataset:
    rows = session.map(rows, Step("solve", solve_row, features=ENGLISH, input_columns=["stem", "options"]))
    # A reproduction has no endpoint, and only the kept rows' replies, which are not a fair sample.
    is_live = bool(session.client.endpoints.roles)
    if is_live and session.settings.stop_on_misaligned_keys and (places := find_misaligned(_answers(rows))):
        more = [f"and {len(places) - SHOWN} more"] if len(places) > SHOWN else []
        listed = "".join(f"\n  {place}" for place in [*places[:SHOWN], *more])
        raise Error(
            f"The keys look misaligned with their questions.{listed}\n"
            "Compare the source with what `rowsmith inspect medical-sba` reads, and mend its answers, or set "
            "key_column or key_base. If the keys are right, choose a stronger solver.model, or go on regardless with "
            "--set stop_on_misaligned_keys=false. The replies so far are logged, and are not paid for again."
        )
    return rows


solve = DatasetStep("solve", solve_rows, asks_model=True)
solve_translation = Step(
    "solve_translation",
    solve_translated_row,
    features=TRANSLATED,
    input_columns=["translated_stem", "translated_options"],
)


def _answers(rows: Dataset) -> Iterator[Answered]:
    for row in table.iter_rows(rows, _COMPARED):
        if row["status"] == KEPT and row.get("correct_key"):
            options = row["options"]
            letters = {comparable(text): letter for letter, text in (row.get("source_options") or options).items()}
            answer, key = (letters[comparable(options[row[name]])] for name in ("solver_answer", "correct_key"))
            place = row.get("source_file") or "the source", row.get("chapter") or ""
            yield Answered(*place, len(options), answer, key, row.get("nearby_keys") or "")


@cache
def _schema(letters: tuple[str, ...]) -> Schema:
    return Schema(strict_object(reasoning={"type": "string"}, answer={"type": "string", "enum": list(letters)}))
