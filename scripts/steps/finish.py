"""The last steps of every build: apply reviewers' decisions, then validate. What they drop is counted like the rest."""

from typing import Any

import orjson
from datasets import Dataset

from ..core import Outcome, Recipe, Rejected, Row, Settings, Step
from ..core.layout import hash_texts
from .call_checks import find_private_in
from .reviews import Reviews, carry_out
from .session import Session


def last_steps(recipe: Recipe[Any], reviews: Reviews) -> list[Step[Any]]:
    layout = recipe.layout

    def separate(row: Row, _: Settings) -> Outcome:
        """Each of the finished rows that a recipe gave whole becomes a row of the table."""
        return [{"rows": [each]} for each in row["rows"]] if layout.is_whole(row) and len(row["rows"]) != 1 else None

    def review(row: Row, settings: Settings) -> Outcome:
        try:
            decision = reviews.get(layout.text_hash(layout.finished(row)))
        except (LookupError, TypeError, AttributeError):  # it does not fit the schema, as `validate` will say
            return None
        if not decision:
            return None
        finished = carry_out(decision, layout.finished(row), recipe, settings)
        noted = {"text_hash": decision.text_hash, "decisions": [*row["decisions"], decision.model_dump()]}
        return ({"rows": [finished]} if layout.is_whole(row) else finished) | noted

    def validate(row: Row, settings: Settings) -> Outcome:
        as_written = orjson.loads(orjson.dumps(layout.finished(row)))
        if faults := layout.faults(as_written):
            return Rejected("invalid_row", "; ".join(faults)[:1000])
        fields = {"identity_hash": layout.identity_hash(as_written)}
        if not recipe.screens_private_data and (private := find_private_in(row, layout.texts(as_written), settings)):
            text_hash = hash_texts(layout.texts(as_written) | {"reason": private.reason})
            return Rejected(private.reason, private.detail, fields | {"text_hash": text_hash})
        return fields

    steps = {"assemble": separate, **({"review": review} if reviews else {}), "validate": validate}
    return [Step(name, run, input_columns=["rows", *layout.columns], is_stateless=True) for name, run in steps.items()]


def reject_repeats(rows: Dataset, session: Session[Any]) -> Dataset:
    """The part of `validate` that compares rows with each other."""
    seen: dict[str, int] = {}

    def check(row: Row, _: Settings) -> Outcome:
        if (identity := row["identity_hash"]) in seen:
            return Rejected("duplicate", f"Repeats a row made from source row {seen[identity]}.")
        seen[identity] = row["source_index"]
        return None

    return session.map(rows, Step("validate", check, input_columns=["identity_hash"]))
