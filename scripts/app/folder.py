"""One output folder, open for review."""

import mmap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from ..core import Rejected, Row, UsageError
from ..core.settings import load_settings, recorded_settings
from ..recipes import recipe_of
from ..release.files import data_path
from ..release.manifest import read_manifest
from ..release.metadata import split_sizes
from ..steps.reviews import REVIEWS, Decision, Reviews, carry_out


class Lines:
    """A JSON Lines file, indexed only as far as it has been read, so that a large one opens at once."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._starts = [0]

    def __getitem__(self, number: int) -> Any:
        while len(self._starts) <= number + 1:
            self._starts.append(self._content.find(b"\n", self._starts[-1]) + 1)
        return orjson.loads(self._content[self._starts[number] : self._starts[number + 1]])


@dataclass(frozen=True)
class Page:
    fields: Row  # to show, with any correction made since the build
    finished: Row | None = None  # as released; None for a rejected row
    text_hash: str | None = None  # None where nothing can be decided
    decision: Decision | None = None
    rejection: str = ""


class ReviewFolder:
    def __init__(self, out: Path, recipe: str | None) -> None:
        release = out / "release"
        manifest = read_manifest(release)
        self.recipe, self._reviews = recipe_of(release, recipe), Reviews(out / REVIEWS)
        self._settings = load_settings(self.recipe.settings, recorded_settings(self.recipe.settings, manifest.settings))
        self.sizes = split_sizes(manifest)
        paths = {
            split: [release / data_path(name, split) for name in ("default", "provenance")] for split in self.sizes
        }
        if (rejected := out / "rejected.jsonl").exists() and (count := rejected.read_bytes().count(b"\n")):
            self.sizes["rejected"], paths["rejected"] = count, [rejected]
        self._lines = {name: [Lines(path) for path in files] for name, files in paths.items()}

    def page(self, part: str, number: int) -> Page:
        """`number` counts from 0."""
        if part == "rejected":
            line = self._lines[part][0][number]
            fields, text_hash = line["row"].get("rows", [line["row"]])[0], line["row"].get("text_hash")
            rejection = f"Rejected at {line['step']}: {line['reason']}. {line['detail']}"
            fields = {"source_index": line["source_index"]} | fields
            return Page(fields, None, text_hash, self._reviews.get(text_hash), rejection)
        finished, provenance = (lines[number] for lines in self._lines[part])
        fields, decision = finished, self._reviews.get(provenance["text_hash"])
        with suppress(Rejected):
            fields = carry_out(decision, finished, self.recipe, self._settings) if decision else finished
        return Page(provenance | fields, finished, provenance["text_hash"], decision)

    def decide(self, page: Page, choice: str, texts: list[str]) -> None:
        if not page.text_hash:
            raise UsageError("This row cannot be let through. Change its source or the settings instead.")
        earlier = page.decision.texts if page.decision else {}
        decision = Decision.model_validate({"text_hash": page.text_hash, "decision": choice})
        if page.finished and choice in ("approve", "correct"):
            shown = self.recipe.layout.texts(page.fields).items()
            edits = {path: new for (path, old), new in zip(shown, texts, strict=False) if new.strip() != old}
            if bool(edits) != (choice == "correct"):
                raise UsageError("The text was edited: save it as a correction." if edits else "Nothing was changed.")
            decision.texts = earlier | edits
            decision.decision = "correct" if decision.texts else "approve"
            try:
                carry_out(decision, page.finished, self.recipe, self._settings)
            except Rejected as fault:
                raise UsageError(f"Not saved, because it fails a check: {fault.detail}") from None
        self._reviews.record(decision)
