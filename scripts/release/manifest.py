"""`manifest.json`: what a release holds and how it was made."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, PositiveInt, ValidationError, field_validator

from ..core import Error, UsageError
from ..core.audit import Audit
from ..sources.origin import Origin

MANIFEST, FORMAT = "manifest.json", 2
Status = Literal["complete", "limited", "partial", "sample", "example"]
_OWN_PATH = re.compile(r"(\w[\w-]*/)?\w[^/\\\x00-\x1f]*")


class Counts(BaseModel):
    """Each row that a source row became is counted by itself. Format 1 counted source rows only."""

    source: int = 0
    kept: int = 0
    rejected: int = 0
    pending: int = 0

    @property
    def added(self) -> int:
        """How many more rows there are than source rows, because a step made several of one."""
        return self.kept + self.rejected + self.pending - self.source


class Loss(BaseModel):
    state: Literal["rejected", "pending"]
    step: str
    reason: str
    rows: int


class ModelUse(BaseModel):
    """What served a role for the kept rows, and what it was really sent; None is a setting that was left out."""

    role: str
    models: list[str]
    hosts: list[str]
    temperatures: list[float | None]
    efforts: list[str | None]
    calls: int


class File(BaseModel):
    sha256: str
    rows: int | None = None


class Manifest(BaseModel):
    format: int = FORMAT
    recipe: str
    rowsmith: str
    status: Status
    limit: PositiveInt | None
    counts: Counts
    funnel: list[Loss]
    cost_usd: float | None
    unsettled_usd: float
    models: list[ModelUse]
    reviews: dict[str, int] = {}  # the decisions that the kept rows rest on
    audit: Audit | None = None
    source: Origin
    inputs: dict[str, Origin] = {}
    settings: dict[str, Any]
    files: dict[str, File] = {}

    def local_inputs(self) -> dict[str, str]:
        """The hash of each local file that the build read, by the path at which `publish` would include it."""
        described = [self.source, *self.inputs.values()]
        return {f"source/{file.name}": file.sha256 for each in described for file in each.files}

    @field_validator("format")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError("the release is newer than this rowsmith reads; upgrade rowsmith")
        return version

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: dict[str, File]) -> dict[str, File]:
        if outside := [name for name in files if not _OWN_PATH.fullmatch(name)]:
            raise ValueError(f"{outside[0]!r} is not a path inside the release")
        return files


def read_manifest(release: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((release / MANIFEST).read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
        raise Error(f"{release / MANIFEST}: {'.'.join(['$', *map(str, fault['loc'])])}: {fault['msg']}") from None


def find_release(folder: Path) -> Path:
    """Take an output folder or the release in it."""
    for release in (folder / "release", folder):
        if (release / MANIFEST).is_file():
            return release
    if (folder / "sample" / "release" / MANIFEST).is_file():
        raise Error(f"{folder} holds only a sample, in {folder / 'sample'}. Build again with --budget for a release.")
    raise UsageError(f"{folder} holds no release: there is no {MANIFEST} in it. Build one first.")
