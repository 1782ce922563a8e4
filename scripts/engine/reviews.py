"""People's decisions. Each names a row by the hash of its text, so it survives a rebuild and lapses with that text."""

import copy
import hashlib
import os
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import BaseModel, ValidationError

from ..errors import Error, Rejected
from ..recipe import Recipe
from ..release.layout import Row
from ..settings import Settings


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

    def get(self, text_hash: str) -> Decision | None:
        return self._decisions.get(text_hash)

    def record(self, decision: Decision) -> None:
        with self._path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            file.write(b"\n" * (file.read(1) not in b"\n") + decision.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._note(decision)

    def overrules(self, row: Row, reason: str) -> bool:
        """Whether a reviewer approved this row in spite of a step's reason to reject it."""
        texts = {name: value for name, value in row.items() if isinstance(value, str) and name != "text_hash"}
        row["text_hash"] = hash_texts(texts | {"reason": reason})
        decision = self.get(row["text_hash"])
        if not decision or decision.decision != "approve":
            return False
        del row["text_hash"]
        row.setdefault("decisions", []).append(decision.model_dump())
        return True

    def apply(self, row: Row, recipe: Recipe[Any], settings: Settings) -> Rejected | None:
        """Approve, correct or drop each finished row. `reviews` gets its provenance, or None if it is dropped."""
        row["reviews"], rejected = [], Rejected("no_rows", "The last step made no row of it.")
        for at, finished in enumerate(row["rows"]):
            text_hash, status = hash_texts(recipe.layout.texts(finished)), "unreviewed"
            if decision := self.get(text_hash):
                row.setdefault("decisions", []).append(decision.model_dump())
                try:
                    row["rows"][at], status = carry_out(decision, finished, recipe, settings)
                except Rejected as reason:
                    row["text_hash"], rejected = text_hash, reason
                    row["reviews"].append(None)
                    continue
            row["reviews"].append({"text_hash": text_hash, "review_status": status})
        return None if any(row["reviews"]) else rejected

    def _note(self, decision: Decision) -> None:
        self._decisions[decision.text_hash] = decision
        if decision.decision == "undo":
            del self._decisions[decision.text_hash]


def carry_out(decision: Decision, finished: Row, recipe: Recipe[Any], settings: Settings) -> tuple[Row, str]:
    """Return the row and its review status, or raise Rejected. A correction is checked as a model's text is."""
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
    status = "human_corrected" if edited else "human_approved"
    row = layout.mark_reviewed(row, status)
    faults = layout.schema.faults(row) or list(layout.check(row))
    if faults := faults or (recipe.check_correction(row, edited, settings) if edited else []):
        raise Rejected("bad_correction", "; ".join(faults))
    return row, status


def hash_texts(texts: dict[str, str]) -> str:
    return hashlib.sha256(orjson.dumps(texts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]
