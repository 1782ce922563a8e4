"""A source: local files or a Hub dataset, with what is needed to name it in a release and find it again."""

import glob
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

import orjson

from ..core import Settings, UsageError
from .decode import TextFile
from .documents import DOCUMENTS as DOCUMENTS
from .documents import read_lines
from .json_files import read_json
from .origin import InputFile, Origin
from .record import Record, to_record
from .tables import is_table, read_csv, read_spreadsheet

if TYPE_CHECKING:
    from datasets import Dataset

JSON, CSV, SHEETS = (".jsonl", ".json", ".ndjson"), (".csv", ".tsv"), (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*JSON, *CSV, *SHEETS, ".parquet", *DOCUMENTS)
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class HubSplit:
    id: str
    config: str | None
    split: str
    revision: str

    def records(self) -> Iterator[Record]:
        import datasets

        try:
            rows = datasets.load_dataset(self.id, self.config, split=self.split, revision=self.revision)
        except Exception as error:  # the loader raises a dozen unrelated types
            hint = "The settings source_config, source_split and source_revision choose what is read."
            raise UsageError(f"{self.id} cannot be loaded: {error} {hint}") from None
        yield from InMemory(rows, self.id).records()


@dataclass(frozen=True)
class InMemory:
    rows: "Dataset"
    name: str = "the dataset"

    def records(self) -> Iterator[Record]:
        for number, row in enumerate(self.rows.with_format(None)):
            yield to_record(f"{self.name}, row {number}", row)


Part = TextFile | HubSplit | InMemory


@dataclass(frozen=True)
class Source:
    name: str
    files: list[TextFile] = field(default_factory=list)
    hub: HubSplit | None = None
    table: InMemory | None = None

    def parts(self) -> list[Part]:
        return [self.hub] if self.hub else [self.table] if self.table else list(self.files)

    def records(self, names: frozenset[str]) -> Iterator[Record]:
        for part in self.parts():
            yield from read_records(part, names)

    def describe(self) -> Origin:
        if hub := self.hub:
            return Origin(name=self.name, config=hub.config, split=hub.split, revision=hub.revision)
        files = [InputFile(name=file.path.name, sha256=sha256_of(file.path)) for file in self.files]
        return Origin(name=self.name, files=files)


def open_source(
    specs: Sequence[str | Path],
    *,
    encoding: str | None = None,
    language: str = "en",
    config: str | None = None,
    split: str = "train",
    revision: str | None = None,
) -> Source:
    """Each spec is a file, a folder or a pattern; or there is one, a Hub id."""
    if len(specs) == 1 and is_hub_id(hub_id := str(specs[0])):
        return Source(hub_id, hub=HubSplit(hub_id, config, split, resolve_revision(hub_id, revision)))
    paths = dict.fromkeys(path for spec in specs for path in find_files(spec))
    files = [TextFile(path, encoding, language) for path in paths]
    if unknown := [file.path.name for file in files if file.suffix not in SUFFIXES]:
        raise UsageError(f"{unknown[0]}: its suffix names no known format. Save it as one of {' '.join(SUFFIXES)}.")
    return Source(", ".join(path.name for path in paths), files)


def open_rows(specs: Sequence[str | Path], settings: Settings) -> Source:
    """The source of a build's rows."""
    hub = {"config": settings.source_config, "revision": settings.source_revision}
    return open_source(
        specs, encoding=settings.encoding, language=settings.language, split=settings.source_split, **hub
    )


def open_inputs(settings: Settings) -> dict[str, Source]:
    """The recipe's other input files, such as a glossary, by the name of their setting."""
    names = [name for name in settings.path_keys if name not in Settings.path_keys]
    return {name: open_source(specs) for name in names if (specs := getattr(settings, name))}


def save_dataset(rows: "Dataset", folder: Path) -> Path:
    """Write a Dataset as JSON Lines, named by its content hash. From there on it is a source like any file."""
    folder.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=folder, prefix=".", delete=False) as file:
        for row in rows.with_format(None):
            file.write(orjson.dumps(row, lambda image_or_bytes: None, orjson.OPT_APPEND_NEWLINE))
    return Path(file.name).replace(folder / f"dataset-{sha256_of(Path(file.name))[:16]}.jsonl")


def read_records(part: Part, names: frozenset[str]) -> Iterator[Record]:
    """`names` are columns that the caller knows, by which a header is told from a title or from data."""
    if not isinstance(part, TextFile):
        return part.records()
    if part.suffix in JSON:
        return read_json(part, names)
    if part.suffix in CSV or is_table(part, names):
        return read_csv(part, names)
    if part.suffix in SHEETS:
        return read_spreadsheet(part.path, names)
    if part.suffix == ".parquet":
        return _read_parquet(part.path)
    if part.suffix in (".pdf", ".gift"):
        raise UsageError(f"{part.path.name}: this format can be read only as a question book, by medical-sba.")
    if part.suffix == ".docx":
        return (
            Record(f"{part.path.name}, paragraph {line.number}", {"text": line.text}, line.fault)
            for line in read_lines(part)
            if not line.heading
        )
    lines = enumerate(part.lines(), 1)
    return (Record(f"{part.path.name}, line {number}", {"text": line}) for number, line in lines if line.strip())


def is_hub_id(spec: str) -> bool:
    is_like_path = Path(spec).exists() or TextFile(Path(spec)).suffix in SUFFIXES
    return bool(HUB_ID.fullmatch(spec)) and not is_like_path


def resolve_revision(hub_id: str, revision: str | None) -> str:
    from huggingface_hub import HfApi

    try:
        return str(HfApi().dataset_info(hub_id, revision=revision, timeout=30).sha)
    except Exception as error:  # not found, gated, offline and network errors share no base class
        cause = " ".join(str(error).split())[:200]
        raise UsageError(f"{hub_id} is no file here, and cannot be had as a Hub dataset: {cause}") from None


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_by_hash(specs: Sequence[str | Path]) -> dict[str, Path]:
    return {sha256_of(path): path for spec in specs for path in find_files(spec)}


def find_files(spec: str | Path) -> list[Path]:
    path = Path(spec).expanduser()
    if path.is_dir():
        files = (file for file in path.iterdir() if not file.name.lower().startswith((".", "~$", "readme")))
        paths = [file for file in files if TextFile(file).suffix in SUFFIXES]
    else:
        paths = [path] if path.exists() else [Path(match) for match in glob.glob(str(path))]  # noqa: PTH207
    if not paths:
        raise UsageError(f"{spec}: no such file, or no file of a known format in that folder.")
    return sorted(paths)


def _read_parquet(path: Path) -> Iterator[Record]:
    import pyarrow.parquet

    try:
        rows = (row for batch in pyarrow.parquet.ParquetFile(path).iter_batches(1000) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield to_record(f"{path.name}, row {number}", row)
    except (pyarrow.ArrowException, OSError) as error:
        raise UsageError(f"{path.name} cannot be read as Parquet: {error}") from None
