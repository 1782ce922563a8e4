"""What a recipe says about its release."""

import hashlib
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import orjson

from .row import Row
from .schema import Schema

Reader = Callable[[str], Iterator[Row]]  # the rows of a config, over all its splits


def row_texts(row: Row) -> dict[str, str]:
    """The texts of a row's `messages` by their path in it. A row without messages gives its own text fields."""
    if "messages" not in row:
        return {name: value for name, value in row.items() if isinstance(value, str)}
    return {
        f"messages.{at}.{key}": message[key]
        for at, message in enumerate(row["messages"])
        for key in ("reasoning", "content")
        if message["role"] != "system" and key in message
    }


@dataclass(frozen=True)
class Layout:
    schema_path: Path
    card_path: Path
    identity: Callable[[Row], str] = lambda row: orjson.dumps(row).decode()  # no two rows may share it
    texts: Callable[[Row], dict[str, str]] = row_texts  # what a person reads, by dotted path
    check: Callable[[Row], Iterable[str]] = lambda row: ()  # what the schema cannot say, as `JSON path: message`
    split: Callable[[Row], str] = lambda row: "train"
    mark_reviewed: Callable[[Row, str], Row] = lambda row, status: row
    views: dict[str, Callable[[Row], Row]] = field(default_factory=dict)  # more configs, made from accepted rows
    figures: Callable[[Reader], Row] = lambda read: {}  # measured for the card
    provenance: dict[str, str] = field(default_factory=dict)  # the columns that the recipe adds, with their dtypes
    metadata: Row = field(default_factory=dict)  # the card's front matter, beyond what is worked out
    text_faults: Callable[[Row], dict[str, list[str]]] = lambda row: {}  # shown to a reviewer, by the text's path
    right_to_left: dict[str, str] = field(default_factory=dict)  # the language of each such text, by its path
    adapt_schema: Callable[[Row], Row] | None = None  # for a schema that depends on the settings

    @cached_property
    def schema(self) -> Schema:
        return Schema(orjson.loads(self.schema_json()))

    def schema_json(self) -> bytes:
        """The schema as a release holds it."""
        written = self.schema_path.read_bytes()
        if not self.adapt_schema:
            return written
        return orjson.dumps(self.adapt_schema(orjson.loads(written)), option=orjson.OPT_INDENT_2) + b"\n"

    @cached_property
    def columns(self) -> list[str]:
        return list(self.schema.definition.get("properties", ()))

    def is_whole(self, row: Row) -> bool:
        """Whether the recipe gave its finished rows whole, as a list in the field `rows`."""
        return "rows" in row and "rows" not in self.columns

    def finished(self, row: Row) -> Row:
        """The row as it is released: the columns that the schema names, unless the recipe gave it whole."""
        if self.is_whole(row):
            return row["rows"][0]  # type: ignore[no-any-return]
        required = self.schema.definition.get("required", ())
        return {name: row.get(name) for name in self.columns if name in row or name in required}

    def faults(self, finished: Row) -> list[str]:
        return self.schema.faults(finished) or list(self.check(finished))

    def identity_hash(self, finished: Row) -> str:
        return hashlib.sha256(self.identity(finished).encode()).hexdigest()[:24]

    def text_hash(self, finished: Row) -> str:
        return hash_texts(self.texts(finished))


def hash_texts(texts: dict[str, str]) -> str:
    """Names a row in review decisions, so that a decision survives a rebuild and lapses when the text changes."""
    return hashlib.sha256(orjson.dumps(texts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def review_status(corrected_texts: dict[str, str]) -> str:
    return "human_corrected" if corrected_texts else "human_approved"


def spread(values: Iterable[float | None]) -> Row | None:
    """For a card's tables: the count, median, mean and extremes of the values that are known."""
    known = [value for value in values if value is not None]
    if not known:
        return None
    middle = {"median": statistics.median(known), "mean": statistics.fmean(known)}
    return {"count": len(known), "min": min(known), **middle, "max": max(known)}
