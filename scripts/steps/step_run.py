"""Run a step's function on each row of a batch, and pack what it returns."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from tqdm import tqdm

from ..core import KEPT, PENDING, REJECTED, Error, Outcome, Pending, Rejected, Row, Settings, Step
from ..core.layout import hash_texts
from ..core.usage import shared_calls
from ..llm.chat import LLM
from ..llm.client import Client
from .reviews import Reviews
from .table import Changes, column_for

BLOCK = 64  # rows among which the share of rejects is measured
Packed = tuple[bytes, int]  # a row's changes, and how many rows it becomes
UNCHANGED: Packed = b"[{}]", 1


class Fields(dict[str, Any]):
    """A row as a step sees it. An empty column is None in `row[name]`, and absent for `get` and `in`."""

    def __init__(self, stored: Row) -> None:
        self._columns = stored.keys()
        hidden = ("status", "step", "reason", "detail")
        super().__init__((name, value) for name, value in stored.items() if value is not None and name not in hidden)
        self.update((name, stored[f"{name}_"]) for name in ("row_id", *hidden) if stored.get(f"{name}_") is not None)

    def __missing__(self, name: str) -> None:
        if column_for(name) not in self._columns:
            raise KeyError(name)


class StepRun:
    def __init__(self, step: Step[Any], client: Client, settings: Settings, reviews: Reviews, may_ask: bool) -> None:
        self.changes, self.bar = Changes(step.features), tqdm(disable=True)
        self._step, self._client, self._settings, self._reviews = step, client, settings, reviews
        self._run: Callable[..., Any] = step.run
        self._may_ask, self._has_kept_one, self._started = may_ask, False, 0
        self._next_batch, self._open_rows = asyncio.Lock(), asyncio.Semaphore(BLOCK)
        self._rejects, self._counts = defaultdict[int, Counter[str]](Counter), Counter[str]()

    def run_batch(self, rows: list[Row]) -> list[Packed]:
        return [self._run_row(row) if row["status"] == KEPT else UNCHANGED for row in rows]

    async def ask_batch(self, read: Callable[[], list[Row]]) -> list[Packed]:
        tasks = []
        async with self._next_batch:  # batches start in order, and row by row, so that no slow row holds up others
            for row in read():
                if row["status"] == KEPT:
                    await self._open_rows.acquire()
                    self._started += 1
                tasks.append(row["status"] == KEPT and asyncio.create_task(self._ask_row(row, self._started - 1)))
        return [await task if task else UNCHANGED for task in tasks]

    def _run_row(self, row: Row) -> Packed:
        try:
            try:
                outcome = self._run(Fields(row), self._settings)
            except Rejected as rejected:
                outcome = rejected
            return self._pack(row, outcome, {})
        except Exception as bug:
            raise self._explain(bug, row) from bug

    async def _ask_row(self, row: Row, number: int) -> Packed:
        llm = LLM(self._client, row["calls"], self._may_ask)
        try:
            try:
                outcome = await self._run(Fields(row), llm, self._settings)
            except* (Rejected, Pending) as failures:  # a TaskGroup raises them in a group
                outcome = failures.exceptions[0].with_traceback(None)
            finally:
                calls, pending = await llm.finish()
            self._watch(pending or outcome, number // BLOCK)
            return self._pack(row, pending or outcome, {"calls": calls})
        except Exception as bug:  # `map` would report it only after every earlier batch, spending all the while
            self._client.stop.set(self._explain(bug, row))
            return UNCHANGED
        finally:
            self._open_rows.release()

    def _pack(self, row: Row, outcome: Outcome | Pending, made: Row) -> Packed:
        if isinstance(outcome, dict | Rejected | Pending | None):
            rows = [made | self._changes(row, outcome)]
        elif not (outcomes := list(outcome)):
            rows = [made | self._changes(row, Rejected("no_rows", "The step made no row of it."))]
        else:
            calls = (row | made)["calls"]
            rows = [
                {"row_id": f"{row['row_id']}.{at + 1}", "calls": shared_calls(calls, at, len(outcomes))}
                | self._changes(row, each)
                for at, each in enumerate(outcomes)
            ]
        self._counts.update(changed.get("status", KEPT) for changed in rows)
        spent = f", pending {self._counts[PENDING]}, ${self._client.budget.spent_usd:.2f}" if made else ""
        self.bar.postfix = f"rejected {self._counts[REJECTED]}{spent}"
        self.bar.update()
        return self.changes.pack(rows), len(rows)

    def _changes(self, row: Row, outcome: Row | Rejected | Pending | None) -> Row:
        if not isinstance(outcome, Rejected | Pending):
            given = ("source_index", "row_id", "calls")  # a step may well return the whole row
            new = {name: value for name, value in (outcome or {}).items() if name not in given or value != row[name]}
            return {name if name in ("text_hash", "decisions") else column_for(name): new[name] for name in new}
        status = REJECTED if isinstance(outcome, Rejected) else PENDING
        ended: Row = {
            "status": status,
            "step": self._step.name,
            "reason": outcome.reason,
            "detail": str(outcome.detail),
        }
        if isinstance(outcome, Pending) or outcome.fields is None:
            return ended
        texts = {name: value for name, value in Fields(row | outcome.fields).items() if isinstance(value, str)}
        del texts["row_id"]
        text_hash, fields = hash_texts(texts | {"reason": outcome.reason}), self._changes(row, outcome.fields)
        if (decision := self._reviews.get(text_hash)) and decision.decision == "approve":
            return fields | {"decisions": [*row["decisions"], decision.model_dump()]}
        return fields | ended | {"text_hash": text_hash}

    def _watch(self, outcome: Outcome | Pending, block: int) -> None:
        """Risk only BLOCK rows until one comes out well, and stop a step that rejects nearly all of a block."""
        if isinstance(outcome, Rejected):
            (reasons := self._rejects[block])[outcome.reason] += 1
            if reasons.total() > BLOCK * self._settings.max_reject_share and self._may_ask:
                detail = (
                    f"The step {self._step.name} rejected {reasons.total()} of {BLOCK} rows, mostly as "
                    f"{reasons.most_common(1)[0][0]} (the last: {outcome.detail[:200]}). Fix the cause, or go on "
                    "regardless with --set max_reject_share=1."
                )
                self._client.stop.set(Pending("mostly_rejected", detail))
        elif not self._has_kept_one and (not isinstance(outcome, Pending) or self._started > 2 * BLOCK):
            self._has_kept_one = True
            for _ in range(2 * max((role.max_concurrency for role in self._settings.roles().values()), default=0)):
                self._open_rows.release()

    def _explain(self, bug: Exception, row: Row) -> Error:
        if isinstance(bug, Error):
            return bug
        error = Error(f"The step {self._step.name} failed on source row {row['source_index']}: {bug!r}")
        error.__cause__ = bug
        return error
