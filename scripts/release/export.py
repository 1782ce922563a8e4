"""Write a release's rows in the layouts that other tools want."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson

from ..core import Error, Layout, Row, UsageError
from .files import read_config
from .manifest import read_manifest
from .metadata import split_sizes
from .validate import check_release


def _reasoning_content(message: Row) -> Row:
    return {"reasoning_content" if key == "reasoning" else key: value for key, value in message.items()}


def _think_tags(message: Row) -> Row:
    thought = f"<think>\n{message['reasoning']}\n</think>\n\n" if "reasoning" in message else ""
    return {"role": message["role"], "content": thought + message["content"]}


CHAT_LAYOUTS = {"reasoning-content": _reasoning_content, "think-tags": _think_tags}
LAYOUTS = (*CHAT_LAYOUTS, "parquet", "sdg-loom")


def export_split(release: Path, layout: Layout, split: str, name: str, to: Path) -> int:
    sizes = split_sizes(read_manifest(release))
    if name not in LAYOUTS or split not in sizes:
        raise UsageError(f"Choose a layout from {', '.join(LAYOUTS)}, and a split from {', '.join(sizes)}.")
    if name in CHAT_LAYOUTS and "messages" not in layout.columns:
        raise UsageError(f"{name} is for rows with `messages`, which these have not. Use parquet or sdg-loom.")
    if to.resolve().is_relative_to(release.resolve()) or to.name in ("calls.sqlite", "reviews.jsonl"):
        raise UsageError(f"{to} belongs to a build. Export to another file.")
    if faults := check_release(release, layout):
        raise Error(f"{release} is invalid: {faults[0]}")
    to.parent.mkdir(parents=True, exist_ok=True)
    draft = to.with_name(f".{to.name}.part")
    if name == "parquet":
        _write_parquet(release, split, draft)
    else:
        rows = zip(read_config(release, "default", [split]), read_config(release, "provenance", [split]), strict=True)
        with draft.open("wb") as file:
            file.writelines(orjson.dumps(_lay_out(name, *row)) + b"\n" for row in rows)
    draft.replace(to)
    return sizes[split]


def check_either_layout(check: Callable[[Any, str], list[str]], row: Any, where: str) -> list[str]:
    """Check a row as it is, or inside SDG-LOOM's wrapping."""
    if not (isinstance(row, dict) and "_row_index" in row):
        return check(row, where)
    try:
        inner = orjson.loads(row.get("conversations") or "")
    except orjson.JSONDecodeError:
        return ["$.conversations: not a string of JSON"]
    faults = [f"$.conversations{fault[1:]}" for fault in check(inner, where)]
    return faults if type(row["_row_index"]) is int else ["$._row_index: not an integer", *faults]


def _lay_out(name: str, row: Row, provenance: Row) -> Row:
    if name == "sdg-loom":
        return {"_row_index": provenance["source_index"], "conversations": orjson.dumps(row).decode()}
    return row | {"messages": [CHAT_LAYOUTS[name](message) for message in row["messages"]]}


def _write_parquet(release: Path, split: str, path: Path) -> None:
    import pyarrow.parquet

    def blocks() -> Iterator[list[Row]]:
        rows = read_config(release, "default", [split])
        return iter(lambda: list(itertools.islice(rows, 2000)), [])

    # Types come from every block, since the first may hold only nulls or empty lists.
    schemas = [pyarrow.Table.from_pylist(block).schema for block in blocks()]
    schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    with pyarrow.parquet.ParquetWriter(path, schema, write_page_index=True) as writer:
        for block in blocks():
            writer.write_table(pyarrow.Table.from_pylist(block, schema))
