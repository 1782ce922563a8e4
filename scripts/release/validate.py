"""Check rows as they are on disk. A fault reads `file, line N: JSON path: message`."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from ..core import Layout, Row
from ..sources.source import sha256_of
from .files import PROVENANCE, REPLIES, SPLITS, WITHHELD, data_path
from .manifest import MANIFEST, Manifest, read_manifest
from .metadata import check_card


def check_release(release: Path, layout: Layout) -> list[str]:
    manifest = read_manifest(release)
    needed = {"README.md", "schema.json", REPLIES, WITHHELD, *manifest.files}
    if missing := sorted(name for name in needed if name not in manifest.files or not (release / name).is_file()):
        return [f"{name}: missing from the release or its manifest" for name in missing]
    rows, indexes = RowChecker(layout), Counter[int]()
    faults: list[str] = []
    for split in SPLITS:
        faults += _check_split(release, manifest, split, rows, indexes)
    faults += _check_counts(release, manifest, indexes)
    faults += (f"README.md: {fault}" for fault in check_card(release, manifest, layout))
    for name, file in manifest.files.items():
        if sha256_of(release / name) != file.sha256:
            faults.append(f"{name}: its SHA-256 is not the one in {MANIFEST}; it has changed since the build")
    for folder in {name.split("/")[0] for name in manifest.files if "/" in name}:
        present = (f"{folder}/{path.name}" for path in (release / folder).iterdir() if not path.name.startswith("."))
        faults += (f"{name}: not listed in {MANIFEST}" for name in present if name not in manifest.files)
    return faults


class RowChecker:
    """Checks rows against the schema, the recipe's own rules, and each other."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._seen: dict[str, str] = {}

    def faults(self, row: Any, where: str) -> list[str]:
        if faults := self.layout.faults(row):
            return faults
        first = self._seen.setdefault(self.layout.identity_hash(row), where)
        return [] if first is where else [f"$: a duplicate of {first}"]


def _check_lines(
    name: str, lines: Iterable[bytes | str], check: Callable[[Any, str], list[str]]
) -> tuple[list[str], int]:
    """Return the faults, and the number of rows."""
    faults, count = [], 0
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        where, count = f"{name}, line {number}", count + 1
        try:
            faults += [f"{where}: {fault}" for fault in check(orjson.loads(line), where)]
        except orjson.JSONDecodeError as error:
            faults.append(f"{where}: $: not valid JSON ({error.msg})")
    return faults, count


def _check_split(
    release: Path, manifest: Manifest, split: str, rows: RowChecker, indexes: Counter[int]
) -> Iterator[str]:
    layout = rows.layout
    views = layout.views if split != "needs_review" else {}
    digests = {config: hashlib.sha256() for config in views}

    def check_row(row: Row, where: str) -> list[str]:
        faults = rows.faults(row, where)
        if not faults:
            if (layout.split(row) == "needs_review") != (split == "needs_review"):
                faults.append(f"$: belongs in the split {layout.split(row)}")
            for config, view in views.items():
                digests[config].update(orjson.dumps(view(row)) + b"\n")
        return faults

    def check_provenance(row: Row, _: str) -> list[str]:
        faults = PROVENANCE.faults(row)
        indexes.update(() if faults else [row["source_index"]])
        return faults

    counts = {}
    for config, check in (("default", check_row), ("provenance", check_provenance)):
        name, counts[config] = data_path(config, split), 0
        if name in manifest.files:
            faults, counts[config] = _check_file(release, manifest, name, check)
            yield from faults
    if counts["default"] != counts["provenance"]:
        yield f"{data_path('provenance', split)}: {counts['provenance']} rows for {counts['default']} rows of data"
    for config, digest in digests.items() if counts["default"] else ():
        file = manifest.files.get(data_path(config, split))
        if not file or file.sha256 != digest.hexdigest():
            yield f"{data_path(config, split)}: does not follow from {data_path('default', split)}"


def _check_counts(release: Path, manifest: Manifest, kept: Counter[int]) -> Iterator[str]:
    found = Counter(kept=len(kept) if manifest.format == 1 else kept.total())
    seen = {(index, "") for index in kept}

    def check_withheld(row: Any, _: str) -> list[str]:
        index = row.get("source_index") if isinstance(row, dict) else None
        if not isinstance(index, int) or (name := (index, str(row.get("row_id", "")))) in seen:
            return ["$.source_index: missing, or accounted for twice"]
        seen.add(name)
        found[str(row.get("state"))] += 1
        return []

    yield from _check_file(release, manifest, WITHHELD, check_withheld)[0]
    found["source"] = len({index for index, _ in seen})
    for name, stated in manifest.counts:
        if found[name] != stated:
            yield f"{MANIFEST}: $.counts.{name}: says {stated}, but the files account for {found[name]}"
    if manifest.counts.pending and manifest.status in ("complete", "limited"):
        yield f"{MANIFEST}: $.status: a release with pending rows is partial"


def _check_file(
    release: Path, manifest: Manifest, name: str, check: Callable[[Any, str], list[str]]
) -> tuple[list[str], int]:
    with (release / name).open("rb", buffering=1 << 20) as lines:
        faults, count = _check_lines(name, lines, check)
    if count != manifest.files[name].rows:
        faults.append(f"{name}: has {count} rows, but {MANIFEST} says {manifest.files[name].rows}")
    return faults, count
