"""Flatten records that hold their question one level down, or hold several questions about one passage."""

from collections.abc import Iterable, Iterator
from typing import Any

from .record import Record, column_name

WRAPPERS = ("question", "prompt")  # {"question": {"stem": …, "choices": …}}, as in ARC
GROUPS = ("questions", "qas", "paragraphs", "instances")  # as in RACE, SQuAD and Self-Instruct
PARALLEL = {"options": "options", "choices": "choices", "answers": "answer", "answer": "answer"}
MAX_DEPTH = 4
_NESTING = frozenset((*WRAPPERS, *GROUPS))


def flatten(records: Iterable[Record], *, may_split: bool, depth: int = 0) -> Iterator[Record]:
    """`may_split` is false where each record must stay one row, as in a user's own Dataset."""
    for record in records:
        found = _find_inner(record.fields) if depth < MAX_DEPTH else None
        if found is None:
            yield record
            continue
        name, items = found
        if len(items) > 1 and not may_split:
            yield Record(record.where, {}, f'"{name}" holds {len(items)} questions. Give each its own row')
            continue
        # A group's id would be the same for all of its questions.
        outer = {key: cell for key, cell in record.fields.items() if key != name and (key != "id" or len(items) == 1)}
        inner = (
            Record(
                f"{record.where}, {name} {number}" if len(items) > 1 else record.where,
                outer | {column_name(key): cell for key, cell in item.items()},
            )
            for number, item in enumerate(items, 1)
        )
        yield from flatten(inner, may_split=may_split, depth=depth + 1)


def _find_inner(fields: dict[str, Any]) -> tuple[str, list[dict[str, Any]]] | None:
    for name, value in fields.items():
        if name not in _NESTING or not value or isinstance(value, str):
            continue
        if name in WRAPPERS and isinstance(value, dict):
            return name, [value]
        if name in GROUPS and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            return name, value
        if name == "questions" and isinstance(value, list):
            lists = {key: cells for key in PARALLEL if isinstance(cells := fields.get(key), list)}
            # Lists of another length cannot be matched to the questions, so the questions get none of them.
            return name, [
                dict.fromkeys(lists)
                | {PARALLEL[key]: cells[at] for key, cells in lists.items() if len(cells) == len(value)}
                | {"question": question}
                for at, question in enumerate(value)
            ]
    return None
