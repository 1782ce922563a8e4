"""JSON Lines, or one JSON document holding a list or a table. Either turns up under either suffix."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from ..core import UsageError
from .decode import MAX_DOCUMENT, TextFile
from .record import Record, column_name, to_record


def read_json(file: TextFile, names: frozenset[str]) -> Iterator[Record]:
    lines = (line.strip() for line in file.lines(MAX_DOCUMENT) if _is_data(line))
    first, second = next(lines, ""), next(lines, "")
    is_document = first == "{" or first.startswith("[") if second else bool(first)
    if is_document or (first.startswith("{") and first.endswith("[")):
        try:
            items = _items(
                orjson.loads("".join(line if _is_data(line) else "\n" for line in io.StringIO(file.text()))), names
            )
        except orjson.JSONDecodeError as error:
            if not _parses(second or first.rstrip(",")):
                raise UsageError(f"{file.path.name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
        else:
            yield from (to_record(f"{file.path.name}, item {number}", item) for number, item in enumerate(items, 1))
            return
    for number, line in enumerate(file.lines(), 1):
        if _is_data(line):
            where = f"{file.path.name}, line {number}"
            try:
                yield to_record(where, orjson.loads(line.rstrip(", \n")))
            except orjson.JSONDecodeError as error:
                yield Record(where, {}, f"not valid JSON ({error.msg})")


def _items(document: Any, names: frozenset[str]) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict) and (rows := _table_rows(document, names)):
        return rows
    if isinstance(document, dict) and names.isdisjoint(map(column_name, document)):
        lists = [value for value in document.values() if isinstance(value, list) and value]
        if len(lists) > 1:  # the others may be keywords or the like
            lists = [items for items in lists if isinstance(items[0], dict)]
        if len(lists) == 1:  # a wrapper such as {"data": [...]}
            return lists[0]
    return [document]


def _table_rows(document: dict[str, Any], names: frozenset[str]) -> list[Any]:
    """A table as pandas saves it: by column, by row id, or with its header apart."""
    values = list(document.values())
    has_known_name = not names.isdisjoint(map(column_name, document))
    header, rows = document.get("columns"), document.get("data")
    if isinstance(header, list) and isinstance(rows, list):
        names_of_cells = [str(name) for name in header]
        return [dict(zip(names_of_cells, row, strict=False)) if isinstance(row, list) else row for row in rows]
    if values and all(isinstance(value, dict) for value in values):
        if not has_known_name and not names.isdisjoint(map(column_name, values[0])):
            return [{"id": row_id} | row for row_id, row in document.items()]
        is_aligned = all(value.keys() == values[0].keys() for value in values)
        if is_aligned and (len(values) > 1 or all(map(str.isdigit, values[0]))):
            return [{name: cells[row_id] for name, cells in document.items()} for row_id in values[0]]
    are_lists = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    if has_known_name and len(values) > 1 and are_lists and "question" in map(column_name, document):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return []


def _is_data(line: str) -> bool:
    """Not blank, a comment, or a code fence left by a copy from a chat."""
    return bool(line.strip()) and not line.startswith(("#", "//", "```"))


def _parses(line: str) -> bool:
    with suppress(orjson.JSONDecodeError):
        return isinstance(orjson.loads(line), dict | list)
    return False
