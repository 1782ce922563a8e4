"""Run the real steps again from a release's settings, source and replies, and compare what comes out."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from .. import __version__
from ..core import Error, Recipe, Settings, UsageError
from ..core.paths import EXAMPLES
from ..core.settings import load_settings, recorded_settings
from ..llm.log import LOG
from ..release.files import REPLIES, SPLITS, data_path
from ..release.manifest import Manifest, read_manifest
from ..sources.origin import Origin
from ..sources.source import HubSplit, Source, files_by_hash, is_hub_id, open_rows, sha256_of
from .build import run_build
from .plan import Plan
from .result import Result

SHOWN = 50


@dataclass(frozen=True)
class Verdict:
    original: Manifest
    result: Result
    differences: list[str]

    @property
    def identical(self) -> bool:
        return not self.differences

    def __str__(self) -> str:
        counts, given = self.result.manifest.counts, self.result.unchecked
        if self.identical:
            lines = [f"Byte-identical: all {counts.kept:,} kept rows follow from the source and replies."]
        else:
            lines = [f"Not reproduced. Differences: {len(self.differences):,}", *self.differences[:SHOWN]]
            lines.append(f"All of them are in {self.result.home / 'differences.txt'}")
        if withheld := counts.rejected + counts.pending:
            lines.append(
                f"{withheld:,} rows are not in the release. {withheld - given:,} were rejected again. The other "
                f"{given:,} could not be checked, because their replies are not published."
            )
        if self.original.rowsmith != __version__:
            lines.append(f"The release was made by rowsmith {self.original.rowsmith!r}, and this is {__version__!r}.")
        return "\n".join(lines)


def reproduce_release(
    release: Path,
    recipe: Recipe[Any],
    out: Path,
    sources: Sequence[str | Path],
    quiet: bool,
    on_step: Callable[[str], None],
) -> Verdict:
    original = read_manifest(release)
    if original.status == "sample":
        raise UsageError("A sample cannot be reproduced. Build the release with --budget first.")
    if (out / LOG).exists() or (out / "release").resolve() == release.resolve():
        raise UsageError(f"{out} holds a build of its own. Give another folder with --out.")
    if missing := [name for name in (REPLIES, *original.files) if not (release / name).is_file()]:
        raise Error(f"The release is not whole: {missing[0]} is missing.")
    places = [
        *sources,
        *(place for place in (release / "source", release.parent / "source", EXAMPLES / recipe.name) if place.is_dir()),
    ]
    copies = files_by_hash(places)
    # An exclusion set only takes rows out, and those are taken as given, so it need not be at hand.
    needed = original.inputs.keys() & set(recipe.settings.path_keys) - set(Settings.path_keys)
    inputs = {name: _find_copies(original.inputs[name], copies) for name in needed}
    settings = load_settings(recipe.settings, recorded_settings(recipe.settings, original.settings), inputs)
    source = _open_source(original.source, settings, copies)
    plan = Plan(recipe, settings, source, out, release / REPLIES, release, limit=original.limit)
    result = run_build(plan, quiet, on_step)
    differences = list(_compare(release, original, result))
    (out / "differences.txt").write_text("".join(f"{line}\n" for line in differences), encoding="utf-8")
    return Verdict(original, result, differences)


def _open_source(origin: Origin, settings: Settings, copies: dict[str, Path]) -> Source:
    if not origin.revision:
        return open_rows(_find_copies(origin, copies), settings)
    if not is_hub_id(origin.name):
        raise Error(f"The release names its source as {origin.name!r}, which is not a Hub dataset.")
    return Source(origin.name, hub=HubSplit(origin.name, origin.config, origin.split or "train", origin.revision))


def _find_copies(origin: Origin, copies: dict[str, Path]) -> list[str]:
    for file in origin.files:
        if file.sha256 not in copies:
            raise UsageError(
                f"The release was built from {file.name!r}, with SHA-256 {file.sha256[:16]}…, and no file given has "
                "that hash. Give your own copy of it with --source."
            )
    return [str(copies[file.sha256]) for file in origin.files]


def _compare(release: Path, original: Manifest, result: Result) -> Iterator[str]:
    """Compare the files themselves: the hashes in a manifest are only its author's word."""
    rebuilt, layout = result.manifest, result.plan.recipe.layout
    for name in ("counts", "funnel", "models") if original.format == rebuilt.format else ("models",):
        if getattr(original, name) != getattr(rebuilt, name):
            yield f"manifest.json: its {name} are not those of the rebuild"
    data = {data_path(config, split): split for config in ("default", "provenance", *layout.views) for split in SPLITS}
    for name in sorted(original.files.keys() | rebuilt.files.keys()):
        theirs = sha256_of(release / name) if name in original.files else None
        if theirs and theirs != original.files[name].sha256:
            yield f"{name}: its SHA-256 is not the one in manifest.json"
        if name in rebuilt.files and theirs == rebuilt.files[name].sha256:
            continue
        if name in data:
            ours = _rows(result.home / "release", name, data[name], original.format) if name in rebuilt.files else {}
            differences = list(_compare_rows(name, _rows(release, name, data[name], original.format), ours))
            yield from differences or ([] if _is_old_provenance(name, original.format) else [f"{name}: differs"])
        elif original.rowsmith == __version__:  # another version may well word its card differently
            yield f"{name}: differs"


def _is_old_provenance(name: str, version: int) -> bool:
    """Format 1 has no row_id, and gives the same text_hash to all rows without messages."""
    return version == 1 and name.startswith("provenance/")


def _compare_rows(name: str, theirs: dict[Any, tuple[int, bytes]], ours: dict[Any, tuple[int, bytes]]) -> Iterator[str]:
    for row, (line, digest) in theirs.items():
        if row not in ours or ours[row][1] != digest:
            fault = "differs from the rebuilt row" if row in ours else "does not follow from the source and replies"
            yield f"{name}, line {line} (source row {row[0]}): {fault}"
    yield from (f"{name}: lacks the row that source row {row[0]} gives" for row in ours if row not in theirs)


def _rows(release: Path, name: str, split: str, version: int) -> dict[Any, tuple[int, bytes]]:
    """Each row's line and digest, by its source row and its place among the rows made from that."""
    rows, seen, provenance = {}, Counter[Any](), release / data_path("provenance", split)
    if not (release / name).is_file() or not provenance.is_file():
        return {}
    with (release / name).open("rb") as lines, provenance.open("rb") as places:
        for number, line in enumerate(lines, 1):
            try:
                index = int(orjson.loads(places.readline())["source_index"])
            except (ValueError, LookupError, TypeError):
                index = None
            if _is_old_provenance(name, version):
                line = re.sub(rb'"(row_id|text_hash)":"[\w.-]*",', b"", line)
            seen[index] += 1
            rows[index, seen[index]] = number, hashlib.sha256(line).digest()[:12]
    return rows
