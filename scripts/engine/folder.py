"""The output folder: a release in it is replaced whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core import UsageError
from ..release.manifest import MANIFEST, read_manifest

SCRATCH = ".scratch"
REPORTS = ("rejected.jsonl", "pending.jsonl")
_RANKS = {"example": 0, "sample": 0, "partial": 1, "limited": 2, "complete": 3}


@contextmanager
def scratch_in(out: Path) -> Iterator[None]:
    """Clear up after a build that was killed, and make an empty scratch folder. The caller holds the folder's lock."""
    for home in (out, out / "partial", out / "sample"):
        _finish_swap(home)
    shutil.rmtree(out / SCRATCH, ignore_errors=True)
    (out / SCRATCH).mkdir()
    try:
        yield
    finally:
        shutil.rmtree(out / SCRATCH, ignore_errors=True)


def check_owner(out: Path, recipe: str) -> None:
    """Refuse, before anything is paid for, a folder whose release this build should not replace."""
    release = out / "release"
    if (release / MANIFEST).exists():
        if (other := read_manifest(release).recipe) != recipe:
            raise UsageError(f"{out} holds a release of {other}. Choose another folder with --out.")
    elif release.is_file() or (release.is_dir() and any(release.iterdir())):
        raise UsageError(f"{release} was not made by rowsmith, and would be replaced. Move it, or give another --out.")


def home_for(out: Path, status: str) -> Path:
    """Where a build of this status goes: beside a better release, never over it."""
    if status == "sample":
        return out / "sample"
    has_release = (out / "release" / MANIFEST).exists()
    if has_release and _RANKS[read_manifest(out / "release").status] > _RANKS[status]:
        return out / "partial"
    return out


def install(scratch: Path, home: Path) -> None:
    """Move the reports, and the release if there is one, from the scratch folder to their home."""
    home.mkdir(exist_ok=True)
    if (scratch / "release" / MANIFEST).exists():
        if (home / "release").exists():
            (home / "release").rename(home / ".release-before")
        (scratch / "release").rename(home / "release")
        _finish_swap(home)
    for name in REPORTS:
        (scratch / name).replace(home / name)


def _finish_swap(home: Path) -> None:
    before = home / ".release-before"
    if before.exists() and not (home / "release").exists():  # killed between the two renames
        before.rename(home / "release")
    shutil.rmtree(before, ignore_errors=True)
