"""The last steps of every build: apply reviewers' decisions, then validate. What they drop is counted like the rest."""

from collections.abc import Iterator
from typing import Any

from datasets import Dataset

from ..core import Outcome, Recipe, Rejected, Row, Settings, Step
from .reviews import carry_out
from .session import Session


def last_steps(rows: Dataset, recipe: Recipe[Any], session: Session[Any]) -> Iterator[Step[Any]]:
    layout, seen = recipe.layout, dict[bytes, int]()
    # A recipe may give its finished rows whole, as a list in the field `rows`. Each then becomes a row of the table.
    is_whole = "rows" in rows.features and "rows" not in layout.columns
    columns = ["rows"] if is_whole else layout.columns

    def separate(row: Row, _: Settings) -> Outcome:
        return None if len(whole := row.get("rows", ())) == 1 else [{"rows": [each]} for each in whole]

    def review(row: Row, settings: Settings) -> Outcome:
        finished = layout.finished(row)
        try:
            text_hash = layout.text_hash(finished)
        except (LookupError, TypeError, AttributeError):  # it does not fit the schema, as `validate` will say
            return None
        if not (decision := session.reviews.get(text_hash)):
            return None
        finished = carry_out(decision, finished, recipe, settings)
        noted = {"text_hash": text_hash, "decisions": [*row["decisions"], decision.model_dump()]}
        return ({"rows": [finished]} if is_whole else finished) | noted

    def validate(row: Row, _: Settings) -> Outcome:
        if faults := layout.faults(finished := layout.finished(row)):
            return Rejected("invalid_row", "; ".join(faults)[:1000])
        if (identity := layout.identity_hash(finished)) in seen:
            return Rejected("duplicate", f"Repeats a row made from source row {seen[identity]}.")
        seen[identity] = row["source_index"]
        return None

    if is_whole:
        yield Step("assemble", separate, input_columns=columns)
    if session.reviews:
        yield Step("review", review, input_columns=columns)
    yield Step("validate", validate, input_columns=columns)
