"""A card's YAML front matter: worked out from the release, and checked offline against the Hub's rules."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core import Layout, Row
from ..core.settings import LICENSES
from .files import PROVENANCE, SPLITS, data_path
from .manifest import Manifest

_TASKS = {"text-generation", "question-answering", "translation", "summarization", "reinforcement-learning"}
_SIZES = ["n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B"]
_TYPES = {"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}


def front_matter(manifest: Manifest, layout: Layout) -> Row:
    settings = manifest.settings
    matter: Row = {"pretty_name": manifest.recipe, "language": [settings["language"]]} | layout.metadata
    matter["pretty_name"] = settings["title"] or matter["pretty_name"]
    if matter["language"] == ["any"]:
        matter["language"] = ["multilingual"]
    if settings["license"]:
        matter["license"] = settings["license"]
    if manifest.source.revision:
        matter["source_datasets"] = [manifest.source.name]
    matter |= {"size_categories": [_size_class(manifest)], "configs": _configs(manifest, layout)}
    # Stated types keep `datasets` from guessing them wrong from a first block that is all nulls or empty lists.
    added = [{"name": name, "dtype": dtype} for name, dtype in layout.provenance.items()]
    common = _features(PROVENANCE.definition) or []
    provenance = [*(each for each in common if each["name"] != "row_id" or manifest.counts.added), *added]
    features = {"default": _features(layout.schema.definition), "provenance": provenance}
    matter["dataset_info"] = [{"config_name": name, "features": found} for name, found in features.items() if found]
    return matter


def check_card(release: Path, manifest: Manifest, layout: Layout) -> Iterator[str]:
    import yaml

    card = (release / "README.md").read_text(encoding="utf-8", errors="replace")
    try:
        matter = yaml.safe_load(card.split("\n---\n")[0]) if card.startswith("---\n") else None
    except yaml.YAMLError:
        matter = None
    if not isinstance(matter, dict):
        yield "$: the card does not open with YAML front matter"
        return
    license = matter.get("license")
    if license != manifest.settings.get("license") or license not in (None, *LICENSES):
        yield f"$.license: {license!r} is not the manifest's licence, or not one that the Hub knows"
    if unknown := set(map(str, matter.get("task_categories") or ())) - _TASKS:
        yield f"$.task_categories: {min(unknown)!r} is not a task category of the Hub's"
    if not matter.get("language"):
        yield "$.language: missing"
    for name, wanted in (("size_categories", [_size_class(manifest)]), ("configs", _configs(manifest, layout))):
        if matter.get(name) != wanted:
            yield f"$.{name}: does not match the release's files, which call for {wanted}"


def split_sizes(manifest: Manifest, config: str = "default") -> dict[str, int]:
    files = {split: manifest.files.get(data_path(config, split)) for split in SPLITS}
    return {split: file.rows or 0 for split, file in files.items() if file}


def _size_class(manifest: Manifest) -> str:
    return _SIZES[max(0, len(str(sum(split_sizes(manifest).values()))) - 3)]


def _configs(manifest: Manifest, layout: Layout) -> list[Row]:
    configs: list[Row] = []
    for name in ("default", *layout.views, "provenance"):
        if files := [{"split": split, "path": data_path(name, split)} for split in split_sizes(manifest, name)]:
            configs.append({"config_name": name, "data_files": files} | ({"default": True} if not configs else {}))
    return configs


def _features(schema: Row) -> list[Row] | None:
    """The `datasets` features of an object schema; None where they are better left to be inferred, as for messages."""
    features: list[Row] = []
    for name, field in schema.get("properties", {}).items():
        kind = _kind(field)
        if kind in _TYPES:
            features.append({"name": name, "dtype": _TYPES[kind]})
        elif kind == "array" and _kind(field.get("items")) in _TYPES:
            features.append({"name": name, "list": _TYPES[_kind(field["items"])]})
        elif kind == "object" and (members := _features(field)):
            features.append({"name": name, "struct": members})
        else:
            return None
    return features


def _kind(field: Any) -> str:
    kind = field.get("type", "") if isinstance(field, dict) else ""
    return str(kind[0] if isinstance(kind, list) else kind)
