"""The one `datasets.map` that runs every step."""

import asyncio
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from datasets import Dataset, Features

from ..core import KEPT, Error, Row
from ..llm.client import Client
from . import table
from .step_run import Fields, StepRun, step_inputs

QUICK_STARTERS = 8


def map_step(rows: Dataset, run: StepRun, client: Client, scratch: Path) -> Dataset:
    """Run the step on the rows in the order of their ids, and return them in the order in which they came."""

    def encode(before: list[Row], changed: list[list[Row]], positions: list[int]) -> pa.Table:
        made = zip(positions, before, changed, strict=True)
        try:
            return changes.encode((at, row, each) for at, row, several in made for each in several)
        except (pa.ArrowException, TypeError, OverflowError) as fault:
            error = Error(f"The step {step.name} returned a value that its column cannot hold: {fault}")
            client.loop.call_soon_threadsafe(client.stop.set, error)
            raise error from None

    def run_batch(batch: pa.Table, positions: list[int]) -> pa.Table:
        return encode(before := table.decode(batch), run.run_batch(before), positions)

    async def ask_batch(batch: pa.Table, positions: list[int]) -> pa.Table:
        return encode(*await asyncio.wrap_future(client.submit(run.ask_batch(partial(table.decode, batch)))), positions)

    declared = {table.column_for(name): feature for each in run.steps for name, feature in each.features.items()}
    # A column that the step declares as another type is replaced, not added to.
    rows = rows.remove_columns([name for name in declared if rows.features.get(name, declared[name]) != declared[name]])
    if not len(rows):  # `map` would add no column
        return table.from_rows([], Features(rows.features | declared))
    changes = table.Changes(declared | ({"calls": table.BOOKKEEPING["calls"]} if run.steps[0].asks_model else {}))
    step = run.steps[0]
    inputs, order = step_inputs(rows, run.steps), table.id_order(rows)
    if step.first:  # The slowest rows start early, or the step would end waiting on them. A few quick ones lead.
        ranks = [step.first(Fields(row)) if row["status"] == KEPT else -sys.maxsize for row in table.iter_rows(inputs)]
        order = np.roll(order[np.argsort(np.array(ranks)[order], kind="stable")], QUICK_STARTERS)
    # `map` busy-polls once 1,000 batches are open, so there are always fewer. StepRun holds rows back instead.
    size, function = max(table.BATCH, len(rows) // 900 + 1), ask_batch if step.asks_model else run_batch
    rows = table.take(rows, order, scratch)
    mapping = partial(table.write_map, step_inputs(rows, run.steps), function, changes.features, scratch)
    changed = client.wait_for(lambda: mapping(batch_size=size, with_indices=True))
    places = order[table.column(changed, "(parent)")]
    return table.select(table.apply(rows, changed, changes, scratch), np.argsort(places, kind="stable"))
