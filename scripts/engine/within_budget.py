"""Run the paid steps under a budget, without leaving the provider idle.

A few trial rows go through all the steps while the first step is at work on the rest. They show what a row costs,
and from then on each step pays only for as many rows as the money can finish. No call is made twice: the trial rows'
replies are in the log when the others get there.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from datasets import Dataset

from ..core import KEPT, PENDING, Error
from ..steps import table
from ..steps.allowance import Allowance, costs_by_step
from ..steps.session import Session

TRIALS = (8, 64)  # rows. The second trial makes the estimate closer, and takes only rows that the first one allows
Run = Callable[[Dataset, Session[Any]], Dataset]


def run_within_budget(rows: Dataset, run: Run, session: Session[Any]) -> Dataset:
    client = session.client
    done = rows if session.log.is_empty() else run(rows, session.replaying())
    unpaid = _source_indexes(done, KEPT if done is rows else PENDING)
    while len(unpaid):
        allowance, before = Allowance(client, set(unpaid.tolist())), len(unpaid)
        costs, known_rows = costs_by_step(table.iter_rows(done, ("source_index", "status", "calls")))
        allowance.costs = costs or None
        trials = [_rows_of(rows, unpaid[:size]) for size in TRIALS if size > known_rows and size * 2 < before]
        thread = ThreadPoolExecutor(1)
        trying = thread.submit(_try_out, trials, run, session, allowance)
        thread.shutdown(wait=False)
        try:
            done = run(rows, session.view(allowance=allowance))
        except Error as error:  # the trial's calls in flight are paid for, so they are let finish
            client.loop.call_soon_threadsafe(client.stop.set, error)
            client.wait_for(trying.exception)
            raise
        client.wait_for(trying.result)
        unpaid = _source_indexes(done, PENDING)
        if session.stopped or not allowance.refused:
            break
        if len(unpaid) >= before:  # not even one more row came of it, so let the budget itself say stop
            return run(rows, session)
    # Rows that were left for a later round are pending for the same reason as those that the stop caught.
    return run(rows, session.replaying()) if session.stopped and "no_reply" in table.column(done, "reason") else done


def _try_out(trials: list[Dataset], run: Run, session: Session[Any], allowance: Allowance) -> None:
    client, costs = session.client, allowance.costs or {}
    try:
        for trial in trials:
            done = run(trial, session.view(allowance=allowance if costs else None, quiet=True, fill_log=None))
            costs = costs_by_step(table.iter_rows(done, ("source_index", "status", "calls")))[0] or costs
            client.loop.call_soon_threadsafe(allowance.learn, costs)
    except Error as error:
        client.loop.call_soon_threadsafe(client.stop.set, error)
        raise
    finally:
        client.loop.call_soon_threadsafe(allowance.learn, costs)


def _source_indexes(rows: Dataset, status: str) -> Any:
    indexes = table.column(rows, "source_index")[table.column(rows, "status") == status]
    return indexes[np.sort(np.unique(indexes, return_index=True)[1])]


def _rows_of(rows: Dataset, source_indexes: Any) -> Dataset:
    return table.select(rows, np.flatnonzero(np.isin(table.column(rows, "source_index"), source_indexes)))
