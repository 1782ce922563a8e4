"""The files of a release."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from ..core import Row, Schema
from ..core.paths import SCHEMAS

SPLITS = ("train", "test", "needs_review")
REPLIES, WITHHELD, REVIEWS = "replay/replies.jsonl", "replay/withheld.jsonl", "replay/reviews.jsonl"
PROVENANCE = Schema(orjson.loads((SCHEMAS / "provenance.json").read_bytes()))


def data_path(config: str, split: str) -> str:
    return f"{'data' if config == 'default' else config}/{split}.jsonl"


def read_config(release: Path, config: str, splits: Iterable[str] = SPLITS) -> Iterator[Row]:
    for split in splits:
        if (path := release / data_path(config, split)).exists():
            with path.open("rb", buffering=1 << 20) as lines:
                yield from map(orjson.loads, lines)
