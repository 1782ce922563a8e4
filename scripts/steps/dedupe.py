"""Reject questions that repeat another. Of each set of copies, the one with the lowest row_id stays."""

from typing import Any

from datasets import Dataset

from ..core import DatasetStep, Rejected, Row, Step
from ..text.duplicates import Seen
from .session import Session


def find_repeat(seen: Seen, text: str, row: Row) -> Rejected | None:
    match = seen.match_or_add(text, row["source_index"])
    return match and Rejected(match[0], f"Repeats source row {match[1]}.")


def _dedupe(rows: Dataset, session: Session[Any]) -> Dataset:
    seen = Seen(session.settings.similarity)
    step = Step[Any]("dedupe", lambda row, _: find_repeat(seen, row["question"], row), input_columns=["question"])
    return session.map(rows, step)


dedupe = DatasetStep("dedupe", _dedupe)
