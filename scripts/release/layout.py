"""What a recipe says about its release."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from ..paths import SCHEMAS
from ..schema import Schema

Row = dict[str, Any]
Reader = Callable[[str], Iterator[Row]]  # the rows of a config, over all its splits
SPLITS = ("train", "test", "needs_review")
REPLIES, WITHHELD, REVIEWS = "replay/replies.jsonl", "replay/withheld.jsonl", "replay/reviews.jsonl"
PROVENANCE = Schema(orjson.loads((SCHEMAS / "provenance.json").read_bytes()))


def chat_texts(row: Row) -> dict[str, str]:
    """The texts of a row in OpenAI's `messages` layout, by their path in it."""
    return {
        f"messages.{at}.{key}": message[key]
        for at, message in enumerate(row.get("messages", ()))
        for key in ("reasoning", "content")
        if message["role"] != "system" and key in message
    }


@dataclass(frozen=True)
class Layout:
    schema_path: Path
    card_path: Path
    identity: Callable[[Row], str] = lambda row: orjson.dumps(row).decode()  # no two rows may share it
    texts: Callable[[Row], dict[str, str]] = chat_texts  # what a person reads, by dotted path
    check: Callable[[Row], Iterable[str]] = lambda row: ()  # what the schema cannot say, as `JSON path: message`
    split: Callable[[Row], str] = lambda row: "train"
    mark_reviewed: Callable[[Row, str], Row] = lambda row, status: row
    views: dict[str, Callable[[Row], Row]] = field(default_factory=dict)  # more configs, made from accepted rows
    figures: Callable[[Reader], Row] = lambda read: {}  # measured for the card
    provenance: dict[str, str] = field(default_factory=dict)  # the columns that the recipe adds, with their dtypes
    metadata: Row = field(default_factory=dict)  # the card's front matter, beyond what is worked out

    @cached_property
    def schema(self) -> Schema:
        return Schema(orjson.loads(self.schema_path.read_bytes()))


def data_path(config: str, split: str) -> str:
    return f"{'data' if config == 'default' else config}/{split}.jsonl"


def read_config(release: Path, config: str, splits: Iterable[str] = SPLITS) -> Iterator[Row]:
    for split in splits:
        if (path := release / data_path(config, split)).exists():
            with path.open("rb", buffering=1 << 20) as lines:
                yield from map(orjson.loads, lines)
