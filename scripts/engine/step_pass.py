"""One step's way through the rows, a batch at a time."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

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


class StepPass:
    def __init__(self, step: Step[Any], client: Client, settings: Settings, reviews: Reviews, bar: "tqdm[Any]") -> None:
        self.step, self._client, self._settings, self._bar = step, client, settings, bar
        self._reviews = reviews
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
                rows[at] = table.pack(row)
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
            rows[at] = table.pack(row)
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
