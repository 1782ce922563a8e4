"""Run steps, each as one batched `datasets.map`."""

import asyncio
import sys
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from tqdm import tqdm

from ..llm.client import Client
from ..recipe import Step
from ..settings import Settings
from . import table
from .reviews import Reviews
from .step_pass import StepPass
from .table import LIVE, PENDING, Batch

CANARIES = 8


@dataclass
class Runner:
    client: Client
    settings: Settings
    reviews: Reviews
    scratch: Path
    quiet: bool = False
    on_step: Callable[[str], None] = lambda name: None
    fill_log: Callable[[datasets.Dataset, Step[Any], "Runner"], None] | None = None  # a cluster, given unpaid rows

    def run(self, rows: datasets.Dataset, steps: list[Step[Any]]) -> datasets.Dataset:
        for step in steps:
            self.on_step(step.name)
            rows = self._in_order(rows, step)
            is_live = table.column(rows, "state") == LIVE
            if step.asks_model and self.fill_log and self.client.may_ask:
                with self.replaying() as replayer:
                    is_unpaid = table.column(replayer._pass(rows, step, 0), "state") == PENDING
                self.fill_log(table.select(rows, np.flatnonzero(is_live & is_unpaid)), step, self)
            rows = self._pass(rows, step, int(is_live.sum()))
        return rows

    @contextmanager
    def replaying(self) -> Iterator["Runner"]:
        """A runner that asks only the log, to learn what is still to be paid for."""
        self.client.may_ask = False
        try:
            yield replace(self, quiet=True)
        finally:
            self.client.may_ask = True

    def _pass(self, rows: datasets.Dataset, step: Step[Any], total: int) -> datasets.Dataset:
        pace = 0.2 if sys.stderr.isatty() else 30  # a log file needs no animation
        with tqdm(
            desc=f"{step.name:<9}", total=total, unit="row", disable=self.quiet or not total, mininterval=pace
        ) as bar:
            work = StepPass(step, self.client, self.settings, self.reviews, bar)

            async def ask(batch: Batch) -> Batch:
                return await asyncio.wrap_future(self.client.submit(work.ask_batch(batch)))

            return self._map(rows, ask if step.asks_model else work.run_batch)

    def _in_order(self, rows: datasets.Dataset, step: Step[Any]) -> datasets.Dataset:
        rows = table.in_hash_order(rows)
        if not step.first:
            return rows
        ranks = [step.first(row) if state == LIVE else -sys.maxsize for state, row in table.rows_of(rows)]
        # The slowest rows start early, or the build would end waiting on them. A few quick ones open the way.
        rows = table.select(rows, np.roll(np.argsort(ranks, kind="stable"), CANARIES))
        return self._map(rows, dict)  # an async map reads every batch at once, cheap only from a file in that order

    def _map(self, rows: datasets.Dataset, function: Callable[[Batch], Any]) -> datasets.Dataset:
        options = {
            "batched": True,
            # `map` busy-polls once 1,000 batches are open, so there are always fewer; StepPass holds them back instead.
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
            return thread.submit(rows.map, function, **options).result()
        finally:
            thread.shutdown(wait=False)
            if had_bars:
                datasets.enable_progress_bars()
