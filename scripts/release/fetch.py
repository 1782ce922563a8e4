"""Find a release on disk, or download one from the Hub. What is downloaded is only ever read as data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import UsageError
from ..sources.source import is_hub_id, resolve_revision
from .manifest import MANIFEST, find_release, read_manifest


@contextmanager
def open_release(target: str | Path) -> Iterator[Path]:
    """`target` is a folder, or `owner/name` with an optional `@revision`."""
    repo, _, revision = str(target).partition("@")
    if Path(target).exists() or not is_hub_id(repo):
        yield find_release(Path(target))
        return
    commit = resolve_revision(repo, revision or None)
    with TemporaryDirectory() as folder:
        _download(repo, commit, MANIFEST, folder)
        for name in read_manifest(Path(folder)).files:
            _download(repo, commit, name, folder)
        yield Path(folder)


def _download(repo: str, commit: str, name: str, folder: str) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(repo, name, repo_type="dataset", revision=commit, local_dir=folder)
    except Exception as error:  # not found, gated and network errors share no base class
        cause = " ".join(str(error).split())[:200]
        raise UsageError(f"{repo} is not a whole rowsmith release: {name} cannot be downloaded ({cause}).") from None
