"""Turn the rows that the steps leave into a release, and put it in place."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset, DatasetDict

from .. import __version__
from ..core import KEPT, REJECTED, Error, Pending, Row
from ..release.files import SPLITS
from ..release.manifest import FORMAT, Manifest, read_manifest
from ..release.metadata import check_card
from ..release.write import ReleaseWriter
from ..sources.source import open_inputs
from ..steps import table
from ..steps.session import Session
from ..steps.step_run import Fields
from . import folder
from .audit import current_audit
from .plan import Plan
from .projection import Projection, project
from .split import choose_test_rows
from .withheld import Withheld


@dataclass
class Result:
    """What a build made. `home` holds `rejected.jsonl`, `pending.jsonl` and, if any row was kept, `release/`."""

    plan: Plan
    manifest: Manifest
    home: Path
    release: Path | None
    stopped: Pending | None  # why rows are pending, if one cause ended the build
    projection: Projection | None
    screened: int | None  # in a sample, the rows that a full build would send to the models
    batch_files: list[Path]
    unchecked: int  # in a reproduction, withheld rows whose outcome rests on replies that are not there
    _rows: Dataset = field(repr=False)  # its files are deleted, and stay readable for as long as this maps them
    _splits: list[str] = field(repr=False)  # where each row went

    @cached_property
    def dataset(self) -> DatasetDict:
        """The released rows by split. After `until`, the kept rows so far, as `train`."""
        finish = dict if self.plan.until else lambda row: self.plan.recipe.layout.finished(Fields(row))
        return DatasetDict({split: self._in_memory(split, finish) for split in SPLITS if split in self._splits})

    @cached_property
    def rejected(self) -> Dataset:
        """The rejected rows as they stood, with their `step`, `reason` and `detail`."""
        return self._in_memory(REJECTED, dict)

    def _in_memory(self, split: str, finish: Any) -> Dataset:
        chosen = (row for row, went in zip(table.iter_rows(self._rows), self._splits, strict=True) if went == split)
        return table.from_rows(list(map(finish, chosen)), self._rows.features)


def write_release(
    plan: Plan, rows: Dataset, session: Session[Any], withheld: Withheld, limit: int | None, screened: int | None
) -> Result:
    stopped, scratch, indexes, splits = session.stopped, session.scratch, table.column(rows, "source_index"), []
    layout = plan.recipe.layout
    gives_up = plan.reject_pending and not (stopped and stopped.reason in ("interrupted", "mostly_rejected"))
    rows, test = table.select(rows, np.argsort(indexes, kind="stable")), _test_rows(plan, rows)
    has_siblings = withheld.has_siblings or len(np.unique(indexes)) < len(indexes)
    released = {"rows", "host", *table.BOOKKEEPING, *map(table.column_for, [*layout.columns, *layout.provenance])}
    not_kept = table.iter_rows(table.select(rows, np.flatnonzero(table.column(rows, "status") != KEPT)))
    with ReleaseWriter(scratch, layout, session.log.entries, has_siblings) as writer:
        for row in table.iter_rows(rows, None if plan.until else released):
            if row["status"] != KEPT:
                row = next(not_kept)
                splits.append(REJECTED if gives_up else row["status"])
                for each in withheld.as_published(row | {"status": splits[-1]}):
                    writer.withhold(each, Fields(row))
            elif plan.until:
                splits.append(writer.keep_unfinished(row, Fields(row)))
            else:
                splits.append(writer.keep(row, Fields(row), row["source_index"] in test))
    manifest, counts = _describe(plan, writer, session, limit, screened is not None), writer.counts
    home = plan.out if plan.original else folder.home_for(plan.out, manifest.status)
    if not counts.kept or (stopped and stopped.reason == "mostly_rejected"):
        session.log.forget_overflows()
    if plan.until:
        rows.to_parquet(scratch / "unfinished.parquet")
        for suffix in ("jsonl", "parquet"):
            (scratch / f"unfinished.{suffix}").replace(plan.out / f"until-{plan.until}.{suffix}")
    elif counts.kept:
        writer.finish(manifest)
        if faults := list(check_card(scratch / "release", manifest, layout)):
            raise Error("\n".join(["The new release's card is invalid, so it was not put in place:", *faults[:20]]))
    release = home / "release" if counts.kept and not plan.until else None
    folder.install(scratch, home)
    projection = project(rows) if counts.pending or screened else None
    batch_files, unchecked = session.client.batch.paths if session.client.batch else [], withheld.unchecked
    stopped = stopped if counts.pending else None
    return Result(plan, manifest, home, release, stopped, projection, screened, batch_files, unchecked, rows, splits)


def _test_rows(plan: Plan, rows: Dataset) -> set[int]:
    if not plan.settings.test_share or plan.until:
        return set()
    kept = (Fields(row) for row in table.iter_rows(rows) if row["status"] == KEPT)
    questions = [(row["source_index"], plan.recipe.question(row)) for row in kept]
    return choose_test_rows(questions, plan.settings.test_share, plan.settings.test_seed)


def _describe(plan: Plan, writer: ReleaseWriter, session: Session[Any], limit: int | None, is_sample: bool) -> Manifest:
    counts, spend = writer.counts, session.log.spend()
    found: Row = {"format": FORMAT, "rowsmith": __version__, "counts": counts}
    found |= {"models": writer.models(), "reviews": writer.decisions}
    if plan.original:  # what was spent on rows that were withheld can only be taken as given
        original = read_manifest(plan.original)
        funnel = writer.funnel([loss.step for loss in original.funnel])
        status = "partial" if counts.pending else original.status
        return original.model_copy(update=found | {"status": status, "funnel": funnel, "files": {}})
    inputs = open_inputs(plan.settings) | {f"exclude_{n}": source for n, source in enumerate(plan.exclusions, 1)}
    settings = session.settings.model_dump(mode="json")
    is_partial = counts.pending or not counts.kept or plan.until
    status = "partial" if is_partial else "limited" if limit else "complete"
    return Manifest(
        recipe=plan.recipe.name,
        status="example" if plan.replies else "sample" if is_sample else status,
        limit=limit,
        funnel=writer.funnel(["read", *(step.name for step in plan.steps(plan.settings)), "review", "validate"]),
        cost_usd=spend.billed_usd,
        unsettled_usd=spend.unsettled_usd,
        audit=current_audit(plan.out, settings),
        source=plan.source.describe(),
        inputs={name: source.describe() for name, source in inputs.items()},
        settings=settings,
        **found,
    )
