"""Under a budget, pay for rows in waves, so that the money buys finished rows and not many half-done ones.

A wave is the ordinary steps run over more and more of the rows. Earlier waves replay from the log for free.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from datasets import Dataset

from ..core import PENDING
from ..steps import table
from ..steps.session import Session
from .projection import project

FIRST_WAVE = 20


def run_within_budget(rows: Dataset, run: Callable[[Dataset, Session[Any]], Dataset], session: Session[Any]) -> Dataset:
    done, budget, tried = run(rows, session.replaying()), session.client.budget, 0
    pending = table.column(done, "source_index")[table.column(done, "status") == PENDING]
    unpaid = np.flatnonzero(np.isin(table.column(rows, "source_index"), pending))
    if not len(unpaid):
        return done
    while not session.stopped:
        projection = project(done)
        cost = projection.cost_usd if projection else None
        if not cost:
            tried += max(FIRST_WAVE, tried)
        elif cost.high * (len(unpaid) - tried) <= budget.left_usd * 0.9:
            tried = len(unpaid)
        else:
            tried += max(2, int(0.8 * budget.left_usd / max(cost.high, 1e-12)))
        if tried >= len(unpaid):
            return run(rows, session)
        done = run(rows.select(range(unpaid[tried - 1] + 1)), session)
    return run(rows, session.replaying())
