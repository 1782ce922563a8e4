"""The first step: a source, or a user's own Dataset, becomes a table with bookkeeping columns."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..core import Recipe, Rejected, Row, Settings
from ..core.row import OTHER_COLUMNS
from ..sources.rows import read_rows
from ..sources.source import InMemory, Source
from . import table


def to_table(rows: Iterable[Row | Rejected], recipe: Recipe[Any], scratch: Path) -> Dataset:
    def with_content(row: Row | Rejected) -> tuple[str, Row | Rejected]:
        if isinstance(row, Rejected):
            return row.detail, row
        # A release reports these columns, so a source that has one must not pass it off as a step's.
        reported = ("rows", "host", *recipe.layout.provenance)
        others = {name: value for name, value in row.get(OTHER_COLUMNS, {}).items() if name not in reported}
        return recipe.text(row), others | {name: value for name, value in row.items() if name != OTHER_COLUMNS}

    return table.start(map(with_content, rows), scratch)


def read_dataset(rows: Dataset, recipe: Recipe[Any], settings: Settings, scratch: Path) -> Dataset:
    """Find the recipe's fields in a user's Dataset, as a build would in a file. Its own columns stay as they are."""
    if _has_bookkeeping(rows):
        return rows
    read = read_rows(recipe, Source("the dataset", table=InMemory(rows)), settings)
    fields = (row if isinstance(row, Rejected) else row | {OTHER_COLUMNS: Row()} for row in read)
    with table.no_progress_bars():
        return _beside(rows, to_table(fields, recipe, scratch))


def with_bookkeeping(rows: Dataset, scratch: Path) -> Dataset:
    """The rows with every bookkeeping column, whether they never had one or the user has removed some."""
    rows = rows.with_format(None)
    if table.BOOKKEEPING.keys() <= rows.features.keys():
        return rows
    new = table.start(((str(row.get("question", row)), {}) for row in table.iter_rows(rows)), scratch)
    if _has_bookkeeping(rows):
        return table.join(new, rows)
    return _beside(rows, new)


def _has_bookkeeping(rows: Dataset) -> bool:
    return {"source_index", "row_id", "status"} <= set(rows.features)


def _beside(rows: Dataset, new: Dataset) -> Dataset:
    renamed = rows.with_format(None).rename_columns({name: table.column_for(name) for name in rows.features})
    return table.join(renamed, new)
