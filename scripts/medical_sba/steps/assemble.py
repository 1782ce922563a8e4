"""Make one row for each of a question's pairs."""

from datasets import Dataset, Features, List, Value

from ...core import DatasetStep, Outcome, Row, Step
from ...core.usage import row_usage
from ...steps.session import Session
from ..question import prompt_of, reply_of
from ..settings import MedicalSettings

TEXTS = ("pair_id", "review_status", "prompt", "chosen", "rejected", "prompt_fa", "chosen_fa", "rejected_fa")
TOKENS = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "total_tokens")
FEATURES = Features(
    dict.fromkeys(TEXTS, Value("string")) | dict.fromkeys(TOKENS, Value("int64")),
    cost_usd=Value("float64"),
    judge_feedback=Value("string"),
    failed_checks=List(Value("string")),
)


def split_row(row: Row, _: MedicalSettings) -> Outcome:
    return [{"rejected_key": distractor} for distractor in row["distractors"]]


def assemble_row(row: Row, _: MedicalSettings) -> Outcome:
    key, distractor, flag, usage = row["correct_key"], row["rejected_key"], row["flag"], row_usage(row["calls"])
    persian = {name: row[f"translated_{name}"] for name in ("stem", "options", "rationales")}
    tokens = usage["prompt_tokens"], usage["completion_tokens"]
    return usage | {
        "pair_id": f"{row['question_id']}-{distractor}",
        "review_status": "model_flagged" if flag or not row["accepted"] else "model_checked",
        "prompt": prompt_of(row),
        "chosen": reply_of(row, key, "en"),
        "rejected": reply_of(row, distractor, "en"),
        "prompt_fa": prompt_of(persian),
        "chosen_fa": reply_of(persian, key, "fa"),
        "rejected_fa": reply_of(persian, distractor, "fa"),
        "judge_feedback": row["judge_feedback"] + (f"\n\nThe writer's concern: {row['concern']}" if flag else ""),
        "failed_checks": row["failed_checks"] + ([flag] if flag else []),
        "total_tokens": None if None in tokens else sum(tokens),
    }


def assemble_rows(rows: Dataset, session: Session[MedicalSettings]) -> Dataset:
    split = Step("assemble", split_row, features=Features(rejected_key=Value("string")), input_columns=["distractors"])
    return session.map(session.map(rows, split), Step("assemble", assemble_row, features=FEATURES))


assemble = DatasetStep("assemble", assemble_rows)
