"""The one `datasets.map` that runs every step."""

import asyncio
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from ..core import KEPT, Error
from ..llm.client import Client
from . import table
from .step_run import Fields, Packed, StepRun, step_inputs

QUICK_STARTERS = 8


def map_step(rows: Dataset, run: StepRun, client: Client, scratch: Path) -> Dataset:
    """Run the step on the rows in the order of their ids, and return them in the order in which they came."""

    def as_columns(packed: list[Packed]) -> dict[str, Any]:
        return dict(zip(table.CHANGES, map(list, zip(*packed, strict=True)), strict=True))

    def run_batch(batch: pa.Table) -> dict[str, Any]:
        return as_columns(run.run_batch(table.decode(batch)))

    async def ask_batch(batch: pa.Table) -> dict[str, Any]:
        return as_columns(await asyncio.wrap_future(client.submit(run.ask_batch(partial(table.decode, batch)))))

    step = run.steps[0]
    inputs, order = step_inputs(rows, run.steps), table.id_order(rows)
    if step.first:  # The slowest rows start early, or the step would end waiting on them. A few quick ones lead.
        ranks = [step.first(Fields(row)) if row["status"] == KEPT else -sys.maxsize for row in table.iter_rows(inputs)]
        order = np.roll(order[np.argsort(np.array(ranks)[order], kind="stable")], QUICK_STARTERS)
    # `map` busy-polls once 1,000 batches are open, so there are always fewer. StepRun holds rows back instead.
    size, function = max(table.BATCH, len(rows) // 900 + 1), ask_batch if step.asks_model else run_batch
    inputs = table.take(inputs, order, scratch)
    changed = client.wait_for(lambda: table.write_map(inputs, function, table.CHANGES, scratch, batch_size=size))
    try:
        return table.apply(rows, table.select(changed, np.argsort(order)), run.changes, scratch)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError) as error:
        raise Error(f"The step {step.name} returned a value that does not fit its features: {error}") from None
