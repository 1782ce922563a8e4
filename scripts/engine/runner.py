"""Run steps, each as one batched `datasets.map`."""

import asyncio
import sys
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import orjson
from tqdm import tqdm

from ..errors import Error, Pending, Rejected
from ..llm.chat import LLM
from ..llm.client import Client
from ..recipe import Outcome, Step
from ..release.layout import Row
from ..settings import Settings
from . import table
from .reviews import Reviews
from .table import LIVE, PENDING, REJECTED, Batch

BLOCK = 64  # rows over which a step's rejects are weighed
CANARIES = 8


@dataclass
class Runner:
    client: Client
    settings: Settings
    reviews: Reviews
    scratch: Path
    quiet: bool = False
    on_step: Callable[[str], None] = lambda name: None

    def run(self, rows: datasets.Dataset, steps: list[Step[Any]]) -> datasets.Dataset:
        for step in steps:
            self.on_step(step.name)
            rows = _in_order(rows, step)
            total = int((table.column(rows, "state") == LIVE).sum())
            pace = 0.2 if sys.stderr.isatty() else 30  # a log file needs no animation
            with tqdm(
                desc=f"{step.name:<9}", total=total, unit="row", disable=self.quiet or not total, mininterval=pace
            ) as bar:
                rows = self._map(rows, _Pass(step, self, bar))
        return rows

    def _map(self, rows: datasets.Dataset, work: "_Pass") -> datasets.Dataset:
        async def ask(batch: Batch) -> Batch:
            return await asyncio.wrap_future(self.client.submit(work.ask_batch(batch)))

        options = {
            "batched": True,
            # `map` busy-polls once 1,000 batches are open, so there are always fewer; _Pass holds them back instead.
            "batch_size": max(256, len(rows) // 900 + 1),
            "features": table.FEATURES,
            "cache_file_name": table.scratch_file(self.scratch),
            "new_fingerprint": uuid.uuid4().hex,
        }
        had_bars = datasets.is_progress_bar_enabled()
        datasets.disable_progress_bars()
        # `map` runs an event loop of its own, which it cannot do in a thread that has one running, as Jupyter's has.
        thread = ThreadPoolExecutor(1)
        try:
            return thread.submit(rows.map, ask if work.step.asks_model else work.run_batch, **options).result()
        finally:
            thread.shutdown(wait=False)
            if had_bars:
                datasets.enable_progress_bars()


class _Pass:
    """One step's way through the rows."""

    def __init__(self, step: Step[Any], runner: Runner, bar: "tqdm[Any]") -> None:
        self.step, self._client, self._settings, self._bar = step, runner.client, runner.settings, bar
        self._reviews = runner.reviews
        self._run: Callable[..., Any] = step.run
        self._turn, self._room = asyncio.Lock(), asyncio.Semaphore(BLOCK)
        self._is_open, self._started = False, 0
        self._rejects: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._states = [0, 0, 0]

    def run_batch(self, batch: Batch) -> Batch:
        states, rows = batch["state"], batch["row"]
        for at, state in enumerate(states):
            if state == LIVE:
                row = orjson.loads(rows[at])
                states[at] = self._apply(row, self._run(row, self._settings))
                rows[at] = orjson.dumps(row)
                self._count(states[at])
        return {"state": states, "row": rows}

    async def ask_batch(self, batch: Batch) -> Batch:
        tasks = []
        async with self._turn:  # batches start in order, and row by row, so that no slow row holds up others
            states, rows = batch["state"], batch["row"]
            for at, state in enumerate(states):
                if state == LIVE:
                    await self._room.acquire()
                    tasks.append(asyncio.create_task(self._ask_row(states, rows, at, self._started // BLOCK)))
                    self._started += 1
        await asyncio.gather(*tasks)
        return {"state": states, "row": rows}

    async def _ask_row(self, states: list[int], rows: list[bytes], at: int, block: int) -> None:
        row = orjson.loads(rows[at])
        try:
            try:
                outcome = await self._run(row, LLM(self._client, row["calls"]), self._settings)
            except (Rejected, Pending) as failure:
                outcome = failure.with_traceback(None)
            states[at] = self._apply(row, outcome)
            rows[at] = orjson.dumps(row)
        except Exception as bug:  # `map` would report it only after every earlier batch, spending all the while
            error = Error(f"The step {self.step.name} failed on source row {row['source_index']}: {bug!r}")
            error.__cause__ = bug
            self._client.stop.set(error)
            states[at] = PENDING
            return
        finally:
            self._room.release()
        self._count(states[at])
        if states[at] == REJECTED:
            self._weigh_reject(block, outcome)
        elif not self._is_open and (states[at] == LIVE or self._started > 2 * BLOCK):
            self._is_open = True  # only BLOCK rows are at stake until one has come out well
            for _ in range(2 * max((role.max_concurrency for role in self._client.roles.values()), default=0)):
                self._room.release()

    def _apply(self, row: Row, outcome: Outcome | Pending) -> int:
        if isinstance(outcome, Rejected) and outcome.fields is not None:
            row |= outcome.fields
            outcome = None if self._reviews.overrules(row, outcome.reason) else outcome
        return table.apply(row, self.step.name, outcome)

    def _weigh_reject(self, block: int, reject: Rejected) -> None:
        reasons = self._rejects[block]
        reasons[reject.reason] += 1
        if reasons.total() > BLOCK * self._settings.max_reject_share and self._client.may_ask:
            self._client.stop.set(
                Pending(
                    "mostly_rejected",
                    f"The step {self.step.name} rejected {reasons.total()} of {BLOCK} rows, mostly as "
                    f"{reasons.most_common(1)[0][0]} (the last: {reject.detail[:200]}). Fix the cause, or go on "
                    "regardless with --set max_reject_share=1.",
                )
            )

    def _count(self, state: int) -> None:
        self._states[state] += 1
        note = f"rejected {self._states[REJECTED]}"
        if self.step.asks_model:
            note += f", pending {self._states[PENDING]}, ${self._client.budget.spent_usd:.2f}"
        self._bar.postfix = note
        self._bar.update()


def _in_order(rows: datasets.Dataset, step: Step[Any]) -> datasets.Dataset:
    rows = table.in_hash_order(rows)
    if not step.first:
        return rows
    ranks = [step.first(row) if state == LIVE else -sys.maxsize for state, row in table.rows_of(rows)]
    # The slowest rows start early, or the build would end waiting on them. A few quick ones open the way.
    return table.select(rows, np.roll(np.argsort(ranks, kind="stable"), CANARIES))
