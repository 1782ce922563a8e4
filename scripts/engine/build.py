"""Carry out a plan: read, run every step, write, validate, and put the release in place."""

import itertools
import signal
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import datasets
import numpy as np
from pydantic import TypeAdapter

from ..errors import Error, Pending, UsageError
from ..llm.client import Access, Client
from ..llm.log import CallLog
from ..llm.reply import Reply
from ..recipe import Step
from ..release.layout import REVIEWS
from . import folder, table
from .plan import SAMPLE_ROWS, SAMPLE_USD, Plan
from .result import Result, write_release
from .reviews import Reviews
from .runner import Runner
from .waves import run_within_budget


def run_build(plan: Plan, quiet: bool = False, on_step: Callable[[str], None] = lambda name: None) -> Result:
    names = ["read", *(step.name for step in plan.steps())]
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
                reviews = Reviews(plan.original / REVIEWS if plan.original else plan.out / folder.REVIEWS)
                client = Client(plan.settings.roles(), Access(plan.endpoints, cap_usd), log, plan.out)
                with closing(client), _patient_interrupt(client):
                    rows, screened = _run_steps(
                        plan, rows, Runner(client, plan.settings, reviews, scratch, quiet, on_step)
                    )
                    stopped = client.stop.cause
                if isinstance(stopped, Error):
                    raise stopped
                result = write_release(plan, rows, reviews, log, scratch, stopped)
    except (OSError, sqlite3.Error) as error:
        raise Error(
            f"The build could not write to {plan.out}: {error}. Logged replies are safe; build again."
        ) from None
    result.screened, result.batch_files = screened, client.batch.paths if client.batch else []
    return result


def _run_steps(plan: Plan, rows: datasets.Dataset, runner: Runner) -> tuple[datasets.Dataset, int]:
    def steps() -> list[Step[Any]]:
        every = plan.steps()
        return every[: ["read", *(step.name for step in every)].index(plan.until)] if plan.until else every

    if plan.ray is not None and plan.endpoints:
        from .cluster import join_cluster

        runner.fill_log = join_cluster(plan.ray, plan.endpoints, plan.out / folder.LOG)
    chosen = steps()
    free = next((at for at, step in enumerate(chosen) if step.asks_model), len(chosen))
    rows = table.in_hash_order(runner.run(rows, chosen[:free]))
    live = np.flatnonzero(table.column(rows, "state") == table.LIVE)
    if plan.kind == "sample" and len(live):
        rows = table.select(rows, live[:SAMPLE_ROWS])
    if plan.budget_usd is None or not plan.endpoints or runner.client.batch:
        return runner.run(rows, chosen[free:]), len(live)
    return run_within_budget(rows, lambda: steps()[free:], runner), len(live)


def _open_log(plan: Plan) -> CallLog:
    if not plan.replies:
        return CallLog(plan.out / folder.LOG)
    log = CallLog()
    with plan.replies.open("rb") as lines:
        try:
            log.load(map(TypeAdapter(Reply).validate_json, lines))
        except ValueError as error:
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
