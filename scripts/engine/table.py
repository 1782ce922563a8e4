"""The dataset that passes from step to step. It holds every source row, once, whatever becomes of it."""

import hashlib
import itertools
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import orjson
from datasets.arrow_writer import ArrowWriter

from ..errors import Pending, Rejected
from ..release.layout import Row

LIVE, REJECTED, PENDING = 0, 1, 2
# A row's own fields travel as JSON, because Arrow would add null keys to messages and guess types from a first batch.
FEATURES = datasets.Features(
    {
        "index": datasets.Value("int64"),
        "hash": datasets.Value("int64"),
        "state": datasets.Value("int8"),
        "row": datasets.Value("binary"),
    }
)
Batch = dict[str, list[Any]]


def load(rows: Iterable[Row | Rejected], text: Callable[[Row], str], folder: Path) -> datasets.Dataset:
    path, numbered = scratch_file(folder), enumerate(rows)
    with ArrowWriter(features=FEATURES, path=path) as writer:
        while chunk := list(itertools.islice(numbered, 1000)):
            batch: Batch = {name: [] for name in FEATURES}
            for index, read in chunk:
                row: Row = {"source_index": index, "calls": []}
                batch["index"].append(index)
                batch["hash"].append(0 if isinstance(read, Rejected) else content_hash(text(read)))
                batch["state"].append(apply(row, "read", read))
                batch["row"].append(pack(row))
            writer.write_batch(batch)
        writer.finalize()
    return datasets.Dataset.from_file(path)


def apply(row: Row, step: str, outcome: Row | Rejected | Pending | None) -> int:
    """Record a step's outcome in the row, and return the row's state."""
    if isinstance(outcome, Rejected | Pending):
        row["outcome"] = {"step": step, "reason": outcome.reason, "detail": outcome.detail}
        return REJECTED if isinstance(outcome, Rejected) else PENDING
    row |= outcome or {}
    return LIVE


def pack(row: Row) -> bytes:
    return bytes(memoryview(orjson.dumps(row)))  # a copy, because orjson's own buffer is several times too large


def content_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def column(table: datasets.Dataset, name: str) -> "np.ndarray[Any, Any]":
    return np.asarray(table.select_columns(name).with_format("arrow")[:][name])


def select(table: datasets.Dataset, positions: "np.ndarray[Any, Any]") -> datasets.Dataset:
    if np.array_equal(positions, np.arange(len(table))):
        return table
    return table.select(positions, keep_in_memory=True, new_fingerprint=uuid.uuid4().hex)


def in_hash_order(table: datasets.Dataset) -> datasets.Dataset:
    return select(table, np.lexsort((column(table, "index"), column(table, "hash"))))


def in_source_order(table: datasets.Dataset) -> datasets.Dataset:
    return select(table, np.argsort(column(table, "index")))


def rows_of(table: datasets.Dataset) -> Iterator[tuple[int, Row]]:
    for batch in table.iter(500):
        yield from zip(batch["state"], map(orjson.loads, batch["row"]), strict=True)


def scratch_file(folder: Path) -> str:
    return str(folder / f"{uuid.uuid4().hex}.arrow")
