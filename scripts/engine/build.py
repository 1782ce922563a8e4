"""Carry out a plan: read, run every step, write, validate, and put the release in place."""

import itertools
import signal
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import orjson

from .. import __version__
from ..errors import Error, Pending, UsageError
from ..llm.client import Access, Client
from ..llm.log import CallLog
from ..llm.reply import Reply
from ..recipe import Step
from ..release.manifest import Counts, Manifest, Status
from ..release.validate import check_release
from ..release.write import ReleaseWriter
from . import folder, table
from .plan import SAMPLE_ROWS, SAMPLE_USD, Plan
from .projection import Projection, project
from .runner import Runner
from .waves import run_within_budget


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
    batch_files: list[Path] = field(default_factory=list)


def run_build(plan: Plan, quiet: bool = False, on_step: Callable[[str], None] = lambda name: None) -> Result:
    names = ["read", *(step.name for step in plan.recipe.steps(plan.settings))]
    if plan.until not in (None, *names):
        raise UsageError(f'There is no step "{plan.until}". This build has {", ".join(names)}.')
    try:
        with folder.locked(plan.out) as scratch:
            folder.check_owner(plan.out, plan.recipe.name)
            read = itertools.islice(plan.recipe.read_rows(plan.source, plan.settings), plan.limit and plan.limit + 1)
            rows = table.load(read, plan.recipe.text, scratch)
            if plan.limit and len(rows) > plan.limit:
                rows = table.select(rows, np.arange(plan.limit))
            else:
                plan.limit = None
            with closing(_open_log(plan)) as log:
                cap_usd = log.spend().held_usd + SAMPLE_USD if plan.kind == "sample" else plan.budget_usd
                client = Client(plan.settings.roles(), Access(plan.endpoints, cap_usd), log, plan.out)
                with closing(client), _patient_interrupt(client):
                    rows, screened = _run_steps(plan, rows, Runner(client, plan.settings, scratch, quiet, on_step))
                    stopped = client.stop.cause
                if isinstance(stopped, Error):
                    raise stopped
                result = _release(plan, rows, log, scratch, stopped)
    except (OSError, sqlite3.Error) as error:
        raise Error(
            f"The build could not write to {plan.out}: {error}. Logged replies are safe; build again."
        ) from None
    result.screened, result.batch_files = screened, client.batch.paths if client.batch else []
    return result


def _run_steps(plan: Plan, rows: datasets.Dataset, runner: Runner) -> tuple[datasets.Dataset, int]:
    def steps() -> list[Step[Any]]:
        every = plan.recipe.steps(plan.settings)
        return every[: ["read", *(step.name for step in every)].index(plan.until)] if plan.until else every

    free = next((at for at, step in enumerate(steps()) if step.asks_model), len(steps()))
    rows = table.in_hash_order(runner.run(rows, steps()[:free]))
    live = np.flatnonzero(table.column(rows, "state") == table.LIVE)
    if plan.kind == "sample" and len(live):
        rows = table.select(rows, live[:SAMPLE_ROWS])
    if plan.budget_usd is None or not plan.endpoints or runner.client.batch:
        return runner.run(rows, steps()[free:]), len(live)
    return run_within_budget(rows, lambda: steps()[free:], runner), len(live)


def _release(plan: Plan, rows: datasets.Dataset, log: CallLog, scratch: Path, stopped: Pending | None) -> Result:
    recipe, spend = plan.recipe, log.spend()
    gives_up = plan.reject_pending and not (stopped and stopped.reason in ("interrupted", "mostly_rejected"))
    with ReleaseWriter(scratch, recipe.layout, log.entries) as writer:
        for state, row in table.rows_of(table.in_source_order(rows)):
            if state == table.LIVE and plan.until:
                writer.keep_unfinished(row)
            elif state == table.LIVE:
                writer.keep(row)
            else:
                writer.withhold(row, is_pending=state == table.PENDING and not gives_up)
    counts = writer.counts
    manifest = Manifest(
        recipe=recipe.name,
        rowsmith=__version__,
        status=_status(plan, counts),
        limit=plan.limit,
        counts=counts,
        funnel=writer.funnel(["read", *(step.name for step in recipe.steps(plan.settings))]),
        cost_usd=spend.billed_usd,
        unsettled_usd=spend.unsettled_usd,
        models=writer.models(),
        source=plan.source.describe(),
        inputs={name: found.describe() for name, found in plan.settings.steering_files().items()},
        settings=plan.settings.model_dump(mode="json"),
    )
    result = Result(plan, manifest, folder.home_for(plan.out, manifest.status), None)
    if counts.pending or plan.kind == "sample":
        result.stopped, result.projection = stopped if counts.pending else None, project(rows)
    if not counts.kept or (stopped and stopped.reason == "mostly_rejected"):
        log.forget_overflows()
    if plan.until:
        (scratch / "unfinished.jsonl").replace(plan.out / f"until-{plan.until}.jsonl")
    elif counts.kept:
        writer.finish(manifest)
        if faults := check_release(scratch / "release", recipe.layout):
            raise Error("\n".join(["The new release is invalid, so it was not put in place:", *faults[:20]]))
        result.release = result.home / "release"
    folder.install(scratch, result.home)
    return result


def _status(plan: Plan, counts: Counts) -> Status:
    if plan.kind == "example" or plan.kind == "sample":
        return plan.kind
    if counts.pending or not counts.kept or plan.until:
        return "partial"
    return "limited" if plan.limit else "complete"


def _open_log(plan: Plan) -> CallLog:
    if not plan.replies:
        return CallLog(plan.out / folder.LOG)
    log = CallLog()
    with plan.replies.open("rb") as lines:
        try:
            log.load(Reply(**orjson.loads(line)) for line in lines)
        except (ValueError, TypeError, sqlite3.Error) as error:
            raise Error(f"{plan.replies} is not a file of recorded replies: {error}") from None
    return log


@contextmanager
def _patient_interrupt(client: Client) -> Iterator[None]:
    """The first Ctrl-C waits for calls that are already paid for. The second is an ordinary one."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print("\nWaiting for the calls in flight. Press Ctrl-C again to abandon them.", file=sys.stderr)
        client.loop.call_soon_threadsafe(client.stop.set, Pending("interrupted", "Interrupted."))

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
