"""Run a step's function on each row of a batch, and pack what it returns."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from datasets import Dataset
from tqdm import tqdm

from ..core import KEPT, PENDING, REJECTED, Error, Outcome, Pending, Rejected, Row, Settings, Step
from ..core.layout import hash_texts
from ..core.usage import shared_calls
from ..llm.chat import LLM
from ..llm.client import Client
from .allowance import StepAllowance
from .call_checks import CallChecks
from .reviews import Reviews
from .table import column_for

BLOCK = 64  # rows among which the share of rejects is measured
HIDDEN = ("status", "step", "reason", "detail")  # from steps, which may use these names for fields of their own
_FIELD_NAMES = {column_for(name): name for name in ("row_id", *HIDDEN)}


def step_inputs(rows: Dataset, steps: Sequence[Step[Any]]) -> Dataset:
    wanted = [_inputs_of(step) or rows.features for step in steps] + [step.features for step in steps]
    return rows.select_columns([name for name in rows.features if any(name in names for names in wanted)])


@lru_cache
def _inputs_of(step: Step[Any]) -> set[str] | None:
    always = ("source_index", "row_id", "status", "calls", "decisions")
    return None if step.input_columns is None else {*always, *map(column_for, step.input_columns)}


class Fields(dict[str, Any]):
    """A row as a step sees it. An empty column is None in `row[name]`, and absent for `get` and `in`."""

    def __init__(self, stored: Row, step: Step[Any] | None = None) -> None:
        self._columns, wanted = stored.keys(), step and _inputs_of(step)
        for name, value in stored.items():
            if value is not None and name not in HIDDEN and (not wanted or name in wanted):
                self[_FIELD_NAMES.get(name, name)] = value

    def __missing__(self, name: str) -> None:
        if column_for(name) not in self._columns:
            raise KeyError(name)


class StepRun:
    """Runs the first step on a batch, and at once the stateless steps that follow it."""

    def __init__(
        self,
        steps: Sequence[Step[Any]],
        client: Client,
        settings: Settings,
        reviews: Reviews,
        may_ask: bool,
        allowance: StepAllowance | None = None,
    ) -> None:
        self.steps, self.bar, self._asks_model = steps, tqdm(disable=True), steps[0].asks_model
        self._client, self._settings, self._reviews, self._allowance = client, settings, reviews, allowance
        self._may_ask, self._has_kept_one, self._started = may_ask, False, 0
        self._next_batch, self._open_rows = asyncio.Lock(), asyncio.Semaphore(BLOCK)
        self._rejects, self._counts = defaultdict[int, Counter[str]](Counter), Counter[str]()

    def run_batch(self, rows: list[Row]) -> list[list[Row]]:
        step = self.steps[0]
        return self._finish(
            rows, [self._count(self._run_plain(step, row)) if row["status"] == KEPT else [{}] for row in rows]
        )

    async def ask_batch(self, read: Callable[[], list[Row]]) -> tuple[list[Row], list[list[Row]]]:
        """A batch is read only when its turn comes. Return its rows, and the changes to them."""
        tasks: list[asyncio.Task[list[Row]] | None] = []
        async with self._next_batch:  # batches start in order, and row by row, so that no slow row holds up others
            for row in (rows := read()):
                if row["status"] == KEPT:
                    await self._open_rows.acquire()
                    is_admitted = not self._allowance or await self._allowance.admit(row["source_index"])
                    tasks.append(asyncio.create_task(self._ask_row(row, self._started, self._may_ask and is_admitted)))
                    self._started += 1
                else:
                    tasks.append(None)
        changed: list[list[Row]] = [await task if task else [{}] for task in tasks]
        try:
            return rows, self._finish(rows, changed)
        except Error as error:
            self._client.stop.set(error)
            raise

    async def _ask_row(self, row: Row, number: int, may_ask: bool) -> list[Row]:
        checks, step = CallChecks(row, self._settings, self._reviews), self.steps[0]
        llm = LLM(self._client, row["calls"], checks, may_ask)
        run: Callable[..., Any] = step.run
        calls: list[Row] = []
        try:
            try:
                outcome = await run(Fields(row, step), llm, self._settings)
            except* (Rejected, Pending) as failures:  # a TaskGroup raises them in a group
                outcome = failures.exceptions[0].with_traceback(None)
            finally:
                calls, pending = await llm.finish()
            self._watch(pending or outcome, number // BLOCK)
            calls = [{"step": step.name} | call for call in calls]
            made = {"calls": calls} | ({"decisions": checks.decisions} if checks.decisions != row["decisions"] else {})
            return self._count([made | changes for changes in self._rows_from(step, row | made, pending or outcome)])
        except Exception as bug:  # `map` would report it only after every earlier batch, spending all the while
            self._client.stop.set(_explain(bug, step, row))
            return [{}]
        finally:
            self._open_rows.release()
            if self._allowance:
                self._allowance.finish(calls)

    def _finish(self, rows: list[Row], changed: list[list[Row]]) -> list[list[Row]]:
        """`changed` has, for each row, the changes so far to every row that it has become."""
        for step in self.steps[1:] if not isinstance(self._client.stop.cause, Error) else ():
            changed = [
                [changes | more for changes in each for more in self._run_plain(step, row | changes)]
                for row, each in zip(rows, changed, strict=True)
            ]
        return changed

    def _count(self, rows: list[Row]) -> list[Row]:
        self._counts.update(changes.get("status", KEPT) for changes in rows)
        spent = f", pending {self._counts[PENDING]}, ${self._client.budget.spent_usd:.2f}" * self._asks_model
        self.bar.postfix = f"rejected {self._counts[REJECTED]}{spent}"
        self.bar.update()
        return rows

    def _run_plain(self, step: Step[Any], row: Row) -> list[Row]:
        run: Callable[..., Any] = step.run
        try:
            outcome = run(Fields(row, step), self._settings) if row["status"] == KEPT else None
            return self._rows_from(step, row, outcome)
        except Rejected as rejected:
            return self._rows_from(step, row, rejected)
        except Exception as bug:
            raise _explain(bug, step, row) from bug

    def _rows_from(self, step: Step[Any], row: Row, outcome: Outcome | Pending) -> list[Row]:
        if isinstance(outcome, dict | Rejected | Pending | None):
            return [self._changes(step, row, outcome)]
        outcomes = list(outcome)
        return [
            {"row_id": f"{row['row_id']}.{at + 1}", "calls": shared_calls(row["calls"], at, len(outcomes))}
            | self._changes(step, row, each)
            for at, each in enumerate(outcomes)
        ] or [self._changes(step, row, Rejected("no_rows", "The step made no row of it."))]

    def _changes(self, step: Step[Any], row: Row, outcome: Row | Rejected | Pending | None) -> Row:
        if not isinstance(outcome, Rejected | Pending):
            given = ("source_index", "row_id", "calls")  # a step may well return the whole row
            new = {name: value for name, value in (outcome or {}).items() if name not in given or value != row[name]}
            return {name if name in ("text_hash", "decisions") else column_for(name): new[name] for name in new}
        status = REJECTED if isinstance(outcome, Rejected) else PENDING
        ended: Row = {
            "status": status,
            "step": step.name,
            "reason": outcome.reason,
            "detail": str(outcome.detail),
        }
        if isinstance(outcome, Pending) or outcome.fields is None:
            return ended
        texts = {name: value for name, value in (Fields(row, step) | outcome.fields).items() if isinstance(value, str)}
        del texts["row_id"]
        fields = self._changes(step, row, outcome.fields)
        text_hash = fields.pop("text_hash", None) or hash_texts(texts | {"reason": outcome.reason})
        if decision := self._reviews.approval(text_hash, outcome.reason):
            return fields | {"decisions": [*row["decisions"], decision]}
        return fields | ended | {"text_hash": text_hash}

    def _watch(self, outcome: Outcome | Pending, block: int) -> None:
        """Risk only BLOCK rows until one comes out well, and stop a step that rejects nearly all of a block."""
        if isinstance(outcome, Rejected):
            (reasons := self._rejects[block])[outcome.reason] += 1
            if reasons.total() > BLOCK * self._settings.max_reject_share and self._may_ask:
                detail = (
                    f"The step {self.steps[0].name} rejected {reasons.total()} of {BLOCK} rows, mostly as "
                    f"{reasons.most_common(1)[0][0]} (the last: {outcome.detail[:200]}). Fix the cause, or go on "
                    "regardless with --set max_reject_share=1."
                )
                self._client.stop.set(Pending("mostly_rejected", detail))
        elif not self._has_kept_one and (not isinstance(outcome, Pending) or self._started > 2 * BLOCK):
            self._has_kept_one = True
            for _ in range(2 * max((role.max_concurrency for role in self._settings.roles().values()), default=0)):
                self._open_rows.release()


def _explain(bug: Exception, step: Step[Any], row: Row) -> Error:
    if isinstance(bug, Error):
        return bug
    error = Error(f"The step {step.name} failed on source row {row['source_index']}: {bug!r}")
    error.__cause__ = bug
    return error
