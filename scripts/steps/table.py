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
# What a step did to a row, before the types of all its fields are known: a JSON list with the changes for each new row.
CHANGES = Features({"changes": Value("large_binary"), "rows": Value("int32")})
_SCALARS = {str: "string", bool: "bool", int: "int64", float: "float64"}


class Changes:
    """Packs the changes to rows, and notes the types of their values, from which undeclared columns get features."""

    def __init__(self, declared: Mapping[str, Any]) -> None:
        self.declared, self.kinds = {**declared, **BOOKKEEPING}, defaultdict[str, set[tuple[bool, type]]](set)

    def pack(self, rows: list[Row], default: Any = None) -> bytes:
        for row in rows:
            self.note(row)
        return bytes(memoryview(orjson.dumps(rows, default)))  # a copy, because orjson's buffer is much too large

    def note(self, row: Row) -> None:
        for name, value in row.items():
            kinds, is_list = self.kinds[name], isinstance(value, list)
            if value is not None and name not in self.declared:
                kinds.update((is_list, type(item)) for item in ([None, *value] if is_list else [value]))

    def feature(self, name: str) -> Any:
        """Values of mixed types are stored as Json, so that each comes back as it was."""
        shapes, types = ({kind[at] for kind in self.kinds[name]} - {type(None)} for at in (0, 1))
        dtypes = [_SCALARS.get(kind) for kind in types] or ["string"]  # type: ignore[arg-type]
        item = Value(dtypes[0]) if len(dtypes) == 1 and dtypes[0] else Json()
        return self.declared.get(name) or (Json() if len(shapes) > 1 else List(item) if True in shapes else item)


def column_for(field: str) -> str:
    """A field that has a bookkeeping column's name, such as `reason`, is stored as `reason_`."""
    return f"{field}_" if field in BOOKKEEPING else field


def start(read: Iterable[tuple[str, Row | Rejected]], scratch: Path) -> Dataset:
    """Make the table from each row's content and its fields as read."""
    changes, copies, path, numbered = Changes({}), Counter[str](), new_file(scratch), enumerate(read)

    def pack(index: int, text: str, row: Row | Rejected) -> bytes:
        copies[row_id := f"{content_hash(text) + 2**63:016x}"] += 1
        row_id += f"-{copies[row_id]}" if copies[row_id] > 1 else ""
        blank = dict.fromkeys(BOOKKEEPING) | {"source_index": index, "row_id": row_id, "calls": [], "decisions": []}
        if isinstance(row, Rejected):
            return changes.pack(
                [blank | {"status": REJECTED, "step": "read", "reason": row.reason, "detail": row.detail}]
            )
        fields = {column_for(name): value for name, value in row.items()}
        return changes.pack([blank | {"status": KEPT} | fields], lambda image_or_bytes: None)

    with pa.ipc.new_stream(path, CHANGES.arrow_schema) as file:
        while packed := [pack(index, *row) for index, row in itertools.islice(numbered, 1000)]:
            file.write_table(pa.table({"changes": packed, "rows": [1] * len(packed)}, CHANGES.arrow_schema))
    return apply(Dataset.from_dict({}), Dataset.from_file(path), changes, scratch)


def from_rows(rows: list[Row], features: Features) -> Dataset:
    """A dataset in memory, whose columns have these features where they are named."""
    changes = Changes(features)
    for row in rows:
        changes.note(row)
    found = Features({name: changes.feature(name) for name in changes.kinds or features})
    return Dataset(_encode(rows, found))


def apply(rows: Dataset, changed: Dataset, changes: Changes, scratch: Path) -> Dataset:
    """Write the columns that changed. The others are not copied, unless a row became several."""
    names = list({**changes.declared, **changes.kinds})
    names = [name for name in names if name in changes.kinds or name not in rows.features]
    old = [name for name in names if name in rows.features]
    for row in iter_rows(rows, set(old) - changes.declared.keys()):
        changes.note(row)
    features = Features({name: changes.feature(name) for name in names})
    old = [name for name in old if name not in changes.declared or rows.features[name] == features[name]]
    before = rows.select_columns(old).with_format("arrow") if old else None

    def spread(batch: pa.Table, positions: list[int]) -> pa.Table:
        earlier = decode(before[positions[0] : positions[-1] + 1]) if before else itertools.repeat({})
        packed = zip(earlier, batch["changes"].to_pylist(), strict=False)
        return _encode([row | change for row, listed in packed for change in orjson.loads(listed)], features)

    if not names:
        return rows
    if not len(changed):  # `map` would add no column
        return from_rows([], Features(rows.features | features))
    new = write_map(changed, spread, features, scratch, with_indices=True, batch_size=BATCH)
    return join(rows, new, scratch, np.repeat(np.arange(len(changed)), column(changed, "rows")))


def join(rows: Dataset, new: Dataset, scratch: Path, parents: Any = None) -> Dataset:
    """Put new columns beside the rows, in place of those with the same names."""
    if not (others := [name for name in rows.features if name not in new.features]):
        return new
    rest = rows.select_columns(others)
    joined = concatenate_datasets([rest if parents is None else take(rest, parents, scratch), new], axis=1)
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
