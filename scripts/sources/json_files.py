"""JSON Lines, or one JSON document holding a list. Either turns up under either suffix."""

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
    if isinstance(document, dict) and names.isdisjoint(map(column_name, document)):
        lists = [value for value in document.values() if isinstance(value, list) and value]
        if len(lists) == 1:  # a wrapper such as {"data": [...]}
            return lists[0]
    return [document]


def _is_data(line: str) -> bool:
    """Not blank, a comment, or a code fence left by a copy from a chat."""
    return bool(line.strip()) and not line.startswith(("#", "//", "```"))


def _parses(line: str) -> bool:
    with suppress(orjson.JSONDecodeError):
        return isinstance(orjson.loads(line), dict | list)
    return False
