"""The Space: the app with its own copy of rowsmith, so that it needs nothing from a package index but libraries."""

import shutil
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core import Error, UsageError
from ..core.paths import CARDS, EXAMPLES, PACKAGE, SCHEMAS, SPACE
from .hub import Hub

_SUFFIXES = (".py", ".txt", ".md", ".json", ".jsonl", ".toml", ".jinja", ".css")


def write_space(folder: Path) -> Path:
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Name a new folder.")
    examples = [path.parent for path in EXAMPLES.glob("*/replies.jsonl")]
    targets = {PACKAGE: "rowsmith", SCHEMAS: "rowsmith/schemas", CARDS: "rowsmith/cards", SPACE: "."}
    for origin, target in (targets | {path: f"rowsmith/examples/{path.name}" for path in examples}).items():
        for path in origin.rglob("*"):
            if path.suffix in _SUFFIXES and not (origin == PACKAGE and path.is_relative_to(EXAMPLES)):
                copy = folder / target / path.relative_to(origin)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    # Ranges, not pins: a Space resolves these together with its own gradio[oauth,mcp], which caps some of them.
    wanted = [line.partition(";")[0] for line in requires("rowsmith") or () if "extra" not in line or '"app"' in line]
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in wanted if not line.startswith("gradio")))
    return folder


def upload_space(repo: str, public: bool) -> str:
    hub = Hub(repo, "space")
    with TemporaryDirectory() as scratch:
        folder = write_space(Path(scratch))
        uploads = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        with hub.errors():
            head, _ = hub.open_for_writing(public)
            remote = hub.files(head)
            if "rowsmith/__init__.py" not in remote and remote.keys() - {".gitattributes", "README.md"}:
                raise Error(f"{hub.url} holds another app. Name a new Space.")
            stale = {name for name in remote if name.startswith("rowsmith/")} - uploads.keys()
            hub.commit(head, remote, uploads, stale, "Update the rowsmith app")
    return hub.url
