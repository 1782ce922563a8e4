"""Run a recipe's audit on a folder's release, and keep the figures for the next build's card."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from .. import __version__
from ..core import KEPT, Error, Recipe, Row, UsageError
from ..core.audit import Audit, Trials
from ..release.files import read_config
from ..steps import table
from ..steps.session import Session

AUDIT, TRIALS = "audit.json", "audit-trials.jsonl"


def run_audit(release: Path, recipe: Recipe[Any], size: int, session: Session[Any]) -> Audit:
    assert recipe.audit
    trials = list(table.iter_rows(recipe.audit(read_config(release, "default"), size, session)))
    kinds = defaultdict[str, Trials](Trials)
    for trial in (trial for trial in trials if trial["status"] == KEPT):
        counts = kinds[trial["kind"]]
        counts.count += 1
        counts.held += trial["by_checks"] or trial["by_judge"]
        counts.by_checks += trial["by_checks"]
        counts.by_judge += trial["by_judge"]
    if not kinds:
        raise Error(f"No trial got a verdict. {session.stopped.detail if session.stopped else trials[0]['detail']}")
    recorded, unfinished = session.settings.model_dump(mode="json"), sum(trial["status"] != KEPT for trial in trials)
    settings = {name: recorded[name] for name in recipe.audited_settings}
    audit = Audit(settings=settings, rowsmith=__version__, kinds=kinds, unfinished=unfinished)
    (session.out / TRIALS).write_bytes(b"".join(orjson.dumps(trial) + b"\n" for trial in trials))
    (session.out / AUDIT).write_text(audit.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return audit


def current_audit(out: Path, settings: Row) -> Audit | None:
    """The folder's audit, unless it measured another filter than the one that these settings and this version make."""
    if not (out / AUDIT).is_file():
        return None
    try:
        audit = Audit.model_validate_json((out / AUDIT).read_bytes())
    except ValidationError:
        raise UsageError(f"{out / AUDIT} is damaged. Delete it, or run `rowsmith audit` again at no cost.") from None
    return audit if audit.settings.items() <= settings.items() and audit.rowsmith == __version__ else None
