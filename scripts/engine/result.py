"""Turn the rows that the steps leave into a validated release, and put it in place."""

from dataclasses import dataclass, field
from pathlib import Path

import datasets
import orjson

from .. import __version__
from ..errors import Error, Pending
from ..llm.log import CallLog
from ..release.layout import WITHHELD, Row
from ..release.manifest import Counts, Manifest, Status, read_manifest
from ..release.validate import check_release
from ..release.write import ReleaseWriter
from . import folder, table
from .plan import Plan
from .projection import Projection, project
from .reviews import Reviews
from .split import choose_test_rows


@dataclass
class Result:
    """What a build made. `home` holds `rejected.jsonl`, `pending.jsonl` and, if any row was kept, `release/`."""

    plan: Plan
    manifest: Manifest
    home: Path
    release: Path | None
    stopped: Pending | None = None  # why rows are pending, if one cause ended the build
    projection: Projection | None = None
    screened: int = 0  # rows that reach the first model step in a full build
    taken_as_given: int = 0  # in a reproduction, withheld rows whose outcome rests on replies that are not there
    batch_files: list[Path] = field(default_factory=list)


def write_release(
    plan: Plan, rows: datasets.Dataset, reviews: Reviews, log: CallLog, scratch: Path, stopped: Pending | None
) -> Result:
    recipe, given, taken = plan.recipe, _given_outcomes(plan.original), 0
    gives_up = plan.reject_pending and not (stopped and stopped.reason in ("interrupted", "mostly_rejected"))
    held_out = set()
    if plan.settings.test_share and not plan.until:
        live = (row for state, row in table.rows_of(rows) if state == table.LIVE)
        kept = {
            row["source_index"]: recipe.question(row) for row in live if not reviews.apply(row, recipe, plan.settings)
        }
        held_out = choose_test_rows(kept, plan.settings.test_share, plan.settings.test_seed)
    with ReleaseWriter(scratch, recipe.layout, log.entries) as writer:
        for state, row in table.rows_of(table.in_source_order(rows)):
            if state == table.LIVE and plan.until:
                writer.keep_unfinished(row)
                continue
            if state == table.LIVE:
                state = table.apply(row, "review", reviews.apply(row, recipe, plan.settings))
            if state == table.LIVE:
                writer.keep(row, is_test=row["source_index"] in held_out)
            elif outcome := given.get(row["source_index"]):
                taken += (outcome["step"], outcome["reason"]) != (row["outcome"]["step"], row["outcome"]["reason"])
                row["outcome"] |= {"step": str(outcome["step"]), "reason": str(outcome["reason"])}
                writer.withhold(row, is_pending=outcome["state"] == "pending")
            else:
                writer.withhold(row, is_pending=state == table.PENDING and not gives_up)
    manifest, counts = _describe(plan, writer, log), writer.counts
    home = plan.out if plan.original else folder.home_for(plan.out, manifest.status)
    result = Result(plan, manifest, home, None, stopped if counts.pending else None, taken_as_given=taken)
    if counts.pending or plan.kind == "sample":
        result.projection = project(rows)
    if not counts.kept or (stopped and stopped.reason == "mostly_rejected"):
        log.forget_overflows()
    if plan.until:
        (scratch / "unfinished.jsonl").replace(plan.out / f"until-{plan.until}.jsonl")
    elif counts.kept:
        writer.finish(manifest)
        if faults := check_release(scratch / "release", recipe.layout):
            raise Error("\n".join(["The new release is invalid, so it was not put in place:", *faults[:20]]))
        result.release = home / "release"
    folder.install(scratch, home)
    return result


def _describe(plan: Plan, writer: ReleaseWriter, log: CallLog) -> Manifest:
    status, spend = _status(plan, writer.counts), log.spend()
    found = {"rowsmith": __version__, "counts": writer.counts, "models": writer.models(), "reviews": writer.decisions}
    if plan.original:  # what was spent on rows that were withheld can only be taken as given
        original = read_manifest(plan.original)
        funnel = writer.funnel([loss.step for loss in original.funnel])
        status = "partial" if writer.counts.pending else original.status
        return original.model_copy(update=found | {"status": status, "funnel": funnel, "files": {}})
    inputs = plan.settings.steering_files() | {f"exclude_{n}": source for n, source in enumerate(plan.exclusions, 1)}
    return Manifest.model_validate(
        found
        | {
            "recipe": plan.recipe.name,
            "status": status,
            "limit": plan.limit,
            "funnel": writer.funnel(["read", *(step.name for step in plan.steps())]),
            "cost_usd": spend.billed_usd,
            "unsettled_usd": spend.unsettled_usd,
            "source": plan.source.describe(),
            "inputs": {name: source.describe() for name, source in inputs.items()},
            "settings": plan.settings.model_dump(mode="json"),
        }
    )


def _status(plan: Plan, counts: Counts) -> Status:
    if plan.kind == "example" or plan.kind == "sample":
        return plan.kind
    if counts.pending or not counts.kept or plan.until:
        return "partial"
    return "limited" if plan.limit else "complete"


def _given_outcomes(original: Path | None) -> dict[int, Row]:
    if not original:
        return {}
    try:
        outcomes = map(orjson.loads, (original / WITHHELD).read_bytes().splitlines())
        return {row["source_index"]: {name: row[name] for name in ("state", "step", "reason")} for row in outcomes}
    except (ValueError, LookupError, TypeError) as error:
        raise Error(f"{WITHHELD} is damaged: {error!r}") from None
