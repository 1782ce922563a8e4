"""People's decisions. Each names a row by the hash of its text, so it survives a rebuild and lapses with that text."""

import copy
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ..core import Error, Recipe, Rejected, Row, Settings
from ..core.layout import review_status

REVIEWS = "reviews.jsonl"


class Decision(BaseModel):
    """A line of `reviews.jsonl`. The last one about a row counts."""

    format: Literal[1] = 1
    text_hash: str
    decision: Literal["approve", "reject", "correct", "undo"]
    texts: dict[str, str] = {}  # a correction's new texts, by dotted path


class Reviews:
    def __init__(self, path: Path) -> None:
        self._path, self._decisions = path, dict[str, Decision]()
        lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n") if path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    self._note(Decision.model_validate_json(line))
            except ValidationError as error:
                raise Error(f"{path}, line {number}: not a review decision ({error.errors()[0]['msg']}).") from None

    def __len__(self) -> int:
        return len(self._decisions)

    def get(self, text_hash: str) -> Decision | None:
        return self._decisions.get(text_hash)

    def approval(self, text_hash: str, reason: str) -> Row | None:
        """The decision that overrules a check, as a row carries it."""
        decision = self.get(text_hash)
        return decision.model_dump() | {"reason": reason} if decision and decision.decision == "approve" else None

    def record(self, decision: Decision) -> None:
        with self._path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            file.write(b"\n" * (file.read(1) not in b"\n") + decision.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._note(decision)

    def _note(self, decision: Decision) -> None:
        self._decisions[decision.text_hash] = decision
        if decision.decision == "undo":
            del self._decisions[decision.text_hash]


def carry_out(decision: Decision, finished: Row, recipe: Recipe[Any], settings: Settings) -> Row:
    """Return the row as decided, or raise Rejected. A correction is checked as a model's text is."""
    if decision.decision == "reject":
        raise Rejected("reviewer", "A reviewer rejected it.")
    layout, row = recipe.layout, copy.deepcopy(finished)
    edited = [path for path in layout.texts(finished) if path in decision.texts]
    for path in edited:
        *parents, name = path.split(".")
        holder: Any = row
        for parent in parents:
            holder = holder[int(parent) if isinstance(holder, list) else parent]
        holder[name] = decision.texts[path].strip()
    row = layout.mark_reviewed(row, review_status(decision.texts))
    if faults := layout.faults(row) or (recipe.check_correction(row, edited, settings) if edited else []):
        raise Rejected("bad_correction", "; ".join(faults))
    return row
