"""Find a release on disk, or download one from the Hub. What is downloaded is only ever read as data."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core import UsageError
from ..sources.source import is_hub_id, resolve_revision
from .hub import Hub
from .manifest import MANIFEST, find_release


@contextmanager
def open_release(target: str | Path, max_bytes: float = math.inf) -> Iterator[Path]:
    """`target` is a folder, or `owner/name` with an optional `@revision`."""
    repo, _, revision = str(target).partition("@")
    if Path(target).exists() or not is_hub_id(repo):
        yield find_release(Path(target))
        return
    hub, commit = Hub(repo), resolve_revision(repo, revision or None)
    with TemporaryDirectory() as folder:
        with hub.errors():
            files = hub.files(commit)
            if sum(file.size for file in files.values()) > max_bytes:
                raise UsageError(f"{repo} is larger than the limit of {max_bytes / 1e6:,.0f} MB.")
            manifest = hub.manifest(commit, files, Path(folder))
            if not manifest:
                raise UsageError(f"{repo} is not a rowsmith release: it has no {MANIFEST} that this version reads.")
            for name in files.keys() & {*manifest.files, *manifest.local_inputs()}:
                hub.download(name, commit, Path(folder))
        yield Path(folder)
