"""Check a dataset that is not a release: its replies, and its schema too if it has a recipe's shape."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from ..core import Layout, Recipe, Rejected, Row, UsageError
from ..sources.chats import Exchange, find_exchanges
from ..sources.decode import TextFile
from ..sources.questions import CONVERSATIONS
from ..sources.record import Record
from ..sources.source import CSV, HubSplit, is_hub_id, read_records, resolve_revision
from ..text.degenerate import is_echo
from ..text.replies import find_reply_fault
from .export import check_either_layout
from .hub import Hub
from .manifest import MANIFEST
from .validate import RowChecker

HEAD = 20  # rows from which a file's shape is told
SHOWN_PLACES = 10


@dataclass(frozen=True)
class Fault:
    kind: str
    text: str
    place: str = ""  # such as `line 14`


@dataclass(frozen=True)
class _Entry:
    where: str
    row: Any
    fault: str = ""  # why it cannot be read


def open_data(target: str | Path) -> TextFile | HubSplit | None:
    """A file, or the train split of a Hub dataset. None for what is to be checked as a release."""
    if Path(target).is_file():
        return TextFile(Path(target), language="any")
    repo, _, revision = str(target).partition("@")
    if Path(target).exists() or not is_hub_id(repo):
        return None
    hub, commit = Hub(repo), resolve_revision(repo, revision or None)
    with hub.errors():
        return None if MANIFEST in hub.files(commit) else HubSplit(repo, None, "train", commit)


def check_data(data: TextFile | HubSplit, recipe: Recipe[Any] | None, known: Sequence[Recipe[Any]]) -> list[Fault]:
    """Without a `recipe`, rows are held to the one of the `known` whose shape they have, if any."""
    name, entries = data.path.name if isinstance(data, TextFile) else data.id, _read(data)
    head = list(itertools.islice(entries, HEAD))
    if not head:
        return [Fault("no_rows", f"{name}: holds no rows")]
    rows = [_unwrapped(entry.row) for entry in head if isinstance(entry.row, dict)]
    layout = _layout_of(recipe, rows[0] if rows else {}) if recipe else _find_layout(rows, known)
    checker = RowChecker(layout) if layout else None
    faults: list[Fault] = []
    has_replies = False
    for entry in itertools.chain(head, entries):
        exchanges = find_exchanges(entry.row)
        has_replies = has_replies or bool(exchanges)
        place = entry.where.rpartition(", ")[2]
        faults += (Fault(kind, f"{entry.where}: {text}", place) for kind, text in _check(entry, exchanges, checker))
    if checker or has_replies or all(fault.kind == "unreadable" for fault in faults):
        return faults
    remedy = "Give each row `messages` or `conversations`, or name its recipe with --recipe"
    return [Fault("no_reply", f"{name}: no row holds a model's reply. {remedy}")]


def count_by_kind(faults: Sequence[Fault]) -> Iterator[str]:
    """A line for each kind, the commonest first, with the first places where it was found."""
    places = defaultdict[str, list[str]](list)
    for fault in faults:
        if fault.place:
            places[fault.kind].append(fault.place)
    for kind, found in sorted(places.items(), key=lambda item: -len(item[1])):
        unit, numbers = found[0].split()[0], list(dict.fromkeys(place.split()[-1] for place in found))
        more = ", …" if len(numbers) > SHOWN_PLACES else ""
        yield f"{len(found):>7,}  {kind}: {unit}{'s' * (len(numbers) > 1)} {', '.join(numbers[:SHOWN_PLACES])}{more}"


def _check(entry: _Entry, exchanges: list[Exchange], checker: RowChecker | None) -> Iterator[tuple[str, str]]:
    if entry.fault:
        yield "unreadable", f"$: {entry.fault}"
    elif checker:
        yield from (("invalid_row", fault) for fault in check_either_layout(checker.faults, entry.row, entry.where))
    elif not exchanges:
        yield "no_reply", "$: no_reply: The row has no assistant turn."
    for exchange in exchanges:
        if fault := _find_fault(exchange, _model_of(entry.row)):
            yield fault.reason, f"{exchange.path}: {fault.reason}: {fault.detail}"


def _find_fault(said: Exchange, model: str) -> Rejected | None:
    if not said.answer:
        return Rejected("empty_reply", "The reply has no content.")
    # A greeting is rightly answered with itself, and a question is not.
    if said.question.endswith(("?", "？", "؟")) and is_echo(said.answer, said.question):
        return Rejected("echo", "The answer only repeats the question.")
    return find_reply_fault(
        said.answer, said.trace, question=said.question, instructions=said.instructions, model=model
    )


def _model_of(row: Any) -> str:
    model = row.get("generator") or row.get("model") if isinstance(row, dict) else None
    return model if isinstance(model, str) else ""


def _find_layout(rows: list[Row], known: Sequence[Recipe[Any]]) -> Layout | None:
    """The layout that has four fifths of its columns in one of these rows."""
    turns = [turn for row in rows if isinstance(row.get("messages"), list) for turn in row["messages"]]
    has_trace_key = any(isinstance(turn, dict) and "reasoning" in turn for turn in turns)
    if not has_trace_key and any(exchange.trace for row in rows for exchange in find_exchanges(row)):
        return None  # exported for another chat template, so no longer in the schema's shape
    for row, recipe in itertools.product(rows, known):
        with suppress(UsageError):  # the row suggests settings that this recipe cannot have
            layout = _layout_of(recipe, row)
            if len(row.keys() & layout.columns) >= 0.8 * len(layout.columns):
                return layout
    return None


def _layout_of(recipe: Recipe[Any], row: Row) -> Layout:
    return recipe.for_row(row).layout


def _unwrapped(row: Row) -> Row:
    """The row inside SDG-LOOM's wrapping, if it has that."""
    with suppress(orjson.JSONDecodeError):
        if "_row_index" in row and isinstance(inner := orjson.loads(row.get("conversations") or ""), dict):
            return inner
    return row


def _read(data: TextFile | HubSplit) -> Iterator[_Entry]:
    if isinstance(data, HubSplit) or data.suffix in (".parquet", *CSV):
        records = read_records(data, frozenset(CONVERSATIONS))
        yield from (_Entry(record.where, _without_null_keys(_row_of(record)), record.fault) for record in records)
    elif data.suffix == ".json" or _is_one_document(data):
        records = read_records(data, frozenset(CONVERSATIONS))
        yield from (_Entry(record.where, _row_of(record), record.fault) for record in records)
    else:  # stricter than a source's reader, which passes over comments and commas that a trainer would fail on
        for number, line in enumerate(data.lines(), 1):
            where = f"{data.path.name}, line {number}"
            try:
                if line.strip():
                    yield _Entry(where, orjson.loads(line))
            except orjson.JSONDecodeError as error:
                yield _Entry(where, None, f"not valid JSON ({error.msg})")


def _is_one_document(file: TextFile) -> bool:
    """Whether the file opens as an indented JSON document does, whatever its suffix."""
    return next(file.lines(), "").strip() in ("[", "{")


def _row_of(record: Record) -> Any:
    return record.columns or record.fields.get("1", record.fields)


def _without_null_keys(row: Any) -> Any:
    """In a table, every turn has every key, so those that it lacked come back as nulls."""
    for turn in row["messages"] if isinstance(row, dict) and isinstance(row.get("messages"), list) else ():
        for key in [key for key in turn if turn[key] is None] if isinstance(turn, dict) else ():
            del turn[key]
    return row
