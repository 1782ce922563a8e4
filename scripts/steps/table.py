"""The dataset that passes from step to step: its bookkeeping columns, and how steps' fields become typed columns."""

import hashlib
import itertools
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import orjson
import pyarrow as pa
from datasets import Dataset, Features, Json, List, Value, concatenate_datasets

from ..core import KEPT, REJECTED, Rejected, Row

BATCH, STRING, _JSON_LIST = 256, Value("string"), pa.list_(pa.json_())
BOOKKEEPING = Features(
    {"source_index": Value("int64"), **dict.fromkeys(("row_id", "status", "step", "reason", "detail"), STRING)}
    | {"calls": List(Json()), "text_hash": STRING, "decisions": List(Json())}
)
# Beside a step's declared columns: the row that each new row came from, and as JSON its fields of undeclared type.
CHANGES = Features({"(parent)": Value("int64"), "(other fields)": Value("large_binary")})
_SCALARS = {str: "string", bool: "bool", int: "int64", float: "float64"}


class Changes:
    """Encodes what a step changed. An undeclared field gets its feature at the end, from the types of its values."""

    def __init__(self, declared: Mapping[str, Any]) -> None:
        self.declared, self.kinds = Features(declared), defaultdict[str, set[tuple[bool, type]]](set)
        self.features = Features(self.declared | CHANGES)

    def encode(self, rows: Iterable[tuple[int, Row, Row]], default: Any = None) -> pa.Table:
        """Each row comes as its parent's position, its parent and its changes."""
        new = []
        for parent, before, changes in rows:
            self.note(others := {name: changes[name] for name in changes if name not in self.declared})
            new.append(before | changes | dict(zip(CHANGES, (parent, orjson.dumps(others, default)), strict=True)))
        return _encode(new, self.features)

    def note(self, row: Row) -> None:
        for name, value in row.items():
            kinds, is_list = self.kinds[name], isinstance(value, list)
            if value is not None and name not in BOOKKEEPING:
                kinds.update((is_list, type(item)) for item in ([None, *value] if is_list else [value]))

    def feature(self, name: str) -> Any:
        """Values of mixed types are stored as Json, so that each comes back as it was."""
        shapes, types = ({kind[at] for kind in self.kinds[name]} - {type(None)} for at in (0, 1))
        dtypes = [_SCALARS.get(kind) for kind in types] or ["string"]  # type: ignore[arg-type]
        item = Value(dtypes[0]) if len(dtypes) == 1 and dtypes[0] else Json()
        return BOOKKEEPING.get(name) or (Json() if len(shapes) > 1 else List(item) if True in shapes else item)


def column_for(field: str) -> str:
    """A field that has a bookkeeping column's name, such as `reason`, is stored as `reason_`."""
    return f"{field}_" if field in BOOKKEEPING else field


def start(read: Iterable[tuple[str, Row | Rejected]], scratch: Path) -> Dataset:
    """Make the table from each row's content and its fields as read."""
    changes, copies, path, numbered = Changes({}), Counter[str](), new_file(scratch), enumerate(read)

    def first_fields(index: int, text: str, row: Row | Rejected) -> Row:
        copies[row_id := f"{content_hash(text) + 2**63:016x}"] += 1
        row_id += f"-{copies[row_id]}" if copies[row_id] > 1 else ""
        blank = dict.fromkeys(BOOKKEEPING) | {"source_index": index, "row_id": row_id, "calls": [], "decisions": []}
        if isinstance(row, Rejected):
            return blank | {"status": REJECTED, "step": "read", "reason": row.reason, "detail": row.detail}
        return blank | {"status": KEPT} | {column_for(name): value for name, value in row.items()}

    with pa.ipc.new_stream(path, CHANGES.arrow_schema) as file:
        while rows := [(at, Row(), first_fields(at, *row)) for at, row in itertools.islice(numbered, BATCH)]:
            file.write_table(changes.encode(rows, lambda image_or_bytes: None))
    return apply(Dataset.from_dict({}), Dataset.from_file(path), changes, scratch)


def from_rows(rows: list[Row], features: Features) -> Dataset:
    """A dataset in memory, whose columns have these features where they are named."""
    changes = Changes({})
    for row in rows:
        changes.note(row)
    found = {name: features.get(name) or changes.feature(name) for name in changes.kinds or features}
    return Dataset(_encode(rows, Features(found)))


def apply(rows: Dataset, changed: Dataset, changes: Changes, scratch: Path) -> Dataset:
    """Put the changed columns beside the others, which are not copied unless a row became several."""
    rows = take(rows, column(changed, "(parent)"), scratch) if rows.features else rows
    rows = join(rows, changed.select_columns(list(changes.declared))) if changes.declared else rows
    old = [name for name in changes.kinds if name in rows.features]
    for row in iter_rows(rows, set(old) - BOOKKEEPING.keys()):
        changes.note(row)
    features = Features({name: changes.feature(name) for name in changes.kinds})
    before = iter_rows(rows, old) if old else itertools.repeat(Row())

    def spread(batch: pa.Table) -> pa.Table:
        return _encode([next(before) | orjson.loads(text) for text in batch["(other fields)"].to_pylist()], features)

    return join(rows, write_map(changed, spread, features, scratch, batch_size=BATCH)) if features else rows


def join(rows: Dataset, new: Dataset) -> Dataset:
    """Put new columns beside the rows, in place of those with the same names."""
    if not (others := [name for name in rows.features if name not in new.features]):
        return new
    joined = concatenate_datasets([rows.select_columns(others), new], axis=1)
    return joined.select_columns(list(rows.features | new.features))


def write_map(rows: Dataset, function: Any, features: Features, scratch: Path, **options: Any) -> Dataset:
    """A batched map over Arrow tables, into a new file. The call log is the only cache."""
    options |= {"features": features, "remove_columns": rows.column_names, "cache_file_name": new_file(scratch)}
    mapped = rows.with_format("arrow").map(function, batched=True, new_fingerprint=uuid.uuid4().hex, **options)
    return mapped.with_format(None)


def select(rows: Dataset, positions: Any) -> Dataset:
    if np.array_equal(positions, np.arange(len(rows))):
        return rows
    return rows.select(positions, keep_in_memory=True, new_fingerprint=uuid.uuid4().hex)


def take(rows: Dataset, positions: Any, scratch: Path) -> Dataset:
    """The rows at these positions, in a file of their own: reading many times through an index is slow."""
    chosen = select(rows, positions)
    return rows if chosen is rows else write_map(chosen, pa.Table.combine_chunks, rows.features, scratch)


def id_order(rows: Dataset) -> Any:
    """Positions in the order of the content hashes, which depends on no row's place in its source."""
    return np.argsort(column(rows, "row_id").astype("U16"), kind="stable")


def column(rows: Dataset, name: str) -> Any:
    return np.asarray(rows.select_columns(name).with_format("arrow")[:][name])


def iter_rows(rows: Dataset, names: Iterable[str] | None = None) -> Iterator[Row]:
    chosen = rows if names is None else rows.select_columns([name for name in rows.features if name in names])
    for batch in chosen.with_format("arrow").iter(BATCH) if chosen.features else ():
        yield from decode(batch)


def decode(batch: pa.Table) -> list[Row]:
    """Json columns are parsed here, from their bytes, because the parser in `datasets` is slower and rounds floats."""
    columns = {}
    for name, chunks in zip(batch.column_names, batch.columns, strict=True):
        array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        if array.type == _JSON_LIST:
            lists = array.view(pa.list_(pa.binary())).to_pylist()
            columns[name] = [items and [item and orjson.loads(item) for item in items] for items in lists]
        elif array.type == pa.json_():
            columns[name] = [value and orjson.loads(value) for value in array.view(pa.binary()).to_pylist()]
        else:
            columns[name] = array.to_pylist()
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


@contextmanager
def no_progress_bars() -> Iterator[None]:
    """A step shows one bar of its own, and none of those of `datasets`."""
    had_bars = datasets.is_progress_bar_enabled()
    datasets.disable_progress_bars()
    try:
        yield
    finally:
        if had_bars:
            datasets.enable_progress_bars()


def content_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def new_file(scratch: Path) -> str:
    return str(scratch / f"{uuid.uuid4().hex}.arrow")


def _encode(rows: list[Row], features: Features) -> pa.Table:
    schema, arrays = features.arrow_schema, []
    for field in schema:
        values, kind = [row.get(field.name) for row in rows], field.type
        if kind == _JSON_LIST:
            values, kind = [items and list(map(orjson.dumps, items)) for items in values], pa.list_(pa.binary())
        elif kind == pa.json_():
            values, kind = [None if value is None else orjson.dumps(value) for value in values], pa.binary()
        arrays.append(pa.array(values, kind).view(field.type))
    return pa.table(arrays, schema=schema)
