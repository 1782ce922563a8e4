"""Make one row for each of a question's pairs."""

from collections.abc import Iterator

from datasets import Dataset, Features, List, Value

from ...core import DatasetStep, Outcome, Row, Step
from ...core.usage import row_usage
from ...sources.choices import comparable, prompt_of
from ...steps.session import Session
from ...text.translation import language_facts
from ..question import TEXTS, reply_of, suffixes
from ..settings import MedicalSettings

TOKENS = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "total_tokens")
FEATURES = Features(
    dict.fromkeys(("pair_id", "review_status"), Value("string")) | dict.fromkeys(TOKENS, Value("int64")),
    cost_usd=Value("float64"),
    judge_feedback=Value("string"),
    failed_checks=List(Value("string")),
)


def split_row(row: Row, _: MedicalSettings) -> Outcome:
    return [{"rejected_key": distractor} for distractor in row["distractors"]]


def assemble_row(row: Row, settings: MedicalSettings) -> Outcome:
    key, distractor, usage = row["correct_key"], row["rejected_key"], row_usage(row["calls"])
    texts: Row = {}
    for language, suffix in suffixes(settings.target_language).items():
        parts = {name: row[f"translated_{name}"] for name in ("stem", "options", "rationales")} if suffix else row
        written = prompt_of(parts), reply_of(parts, key, language), reply_of(parts, distractor, language)
        texts |= {name + suffix: text for name, text in zip(TEXTS, written, strict=True)}
    doubts, tokens = dict(_doubts(row, settings)), (usage["prompt_tokens"], usage["completion_tokens"])
    judged = [row["judge_feedback"]] if settings.translates else []
    is_flagged = doubts or (settings.translates and not row["accepted"])
    return (usage | texts) | {
        "pair_id": f"{row['question_id']}-{distractor}",
        "review_status": "model_flagged" if is_flagged else "model_checked",
        "judge_feedback": "\n\n".join([*judged, *doubts.values()]),
        "failed_checks": [*(row["failed_checks"] if settings.translates else ()), *doubts],
        "total_tokens": None if None in tokens else sum(tokens),
    }


def assemble_rows(rows: Dataset, session: Session[MedicalSettings]) -> Dataset:
    split = Step("assemble", split_row, features=Features(rejected_key=Value("string")), input_columns=["distractors"])
    ends = suffixes(session.settings.target_language).values()
    features = Features(FEATURES | {name + end: Value("string") for end in ends for name in TEXTS})
    return session.map(session.map(rows, split), Step("assemble", assemble_row, features=features))


assemble = DatasetStep("assemble", assemble_rows)


def _doubts(row: Row, settings: MedicalSettings) -> Iterator[tuple[str, str]]:
    """What the writer and the solver have against the pair, as a reason code and a remark."""
    if row["flag"]:
        yield row["flag"], f"The writer's concern: {row['concern']}"
    key, options = row["correct_key"], row["options"]
    for prefix, language, code in (
        ("", "en", "solver_disagrees"),
        ("translated_", settings.target_language, "solver_disagrees_on_translation"),
    ):
        answer, reasoning = row.get(f"{prefix}solver_answer"), row.get(f"{prefix}solver_reasoning")
        if answer is None or (answer and comparable(options[answer]) == comparable(options[key])):
            continue
        asked = f"Asked in {language_facts(language).name} without the key, the solver"
        if answer:
            yield code, f"{asked} chose {answer} ({options[answer]}), not {key} ({options[key]}). {reasoning}".strip()
        else:
            yield "solver_failed", f"{asked} gave no answer: {reasoning}"
