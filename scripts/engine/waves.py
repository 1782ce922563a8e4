"""Under a budget, pay for rows in waves, so that the money buys finished rows and not many half-done ones.

A wave is the ordinary steps run over a longer prefix of the rows in hash order. Earlier waves replay for free.
"""

from collections.abc import Callable
from typing import Any

import datasets
import numpy as np

from ..recipe import Step
from . import table
from .projection import project
from .runner import Runner

FIRST_WAVE = 20


def run_within_budget(rows: datasets.Dataset, steps: Callable[[], list[Step[Any]]], runner: Runner) -> datasets.Dataset:
    client, rows = runner.client, table.in_hash_order(rows)

    def replay() -> datasets.Dataset:
        with runner.replaying() as replayer:
            return table.in_hash_order(replayer.run(rows, steps()))

    done = replay()
    unpaid = np.flatnonzero(table.column(done, "state") == table.PENDING)
    if not len(unpaid):
        return done
    tried = 0
    while not client.stop.cause:
        projection = project(done)
        cost = projection.cost_usd if projection else None
        if not cost:
            tried += max(FIRST_WAVE, tried)
        elif cost.high * (len(unpaid) - tried) <= client.budget.left_usd * 0.9:
            tried = len(unpaid)
        else:
            tried += max(2, int(0.8 * client.budget.left_usd / max(cost.high, 1e-12)))
        if tried >= len(unpaid):
            return runner.run(rows, steps())
        done = runner.run(table.select(rows, np.arange(unpaid[tried - 1] + 1)), steps())
    return replay()
