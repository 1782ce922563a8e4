"""Settings that every recipe has, and how a TOML file and `--set` change them."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from .errors import UsageError
from .llm.local import DEFAULT_MODEL
from .llm.request import Role
from .release.metadata import LICENSES
from .sources.decode import TextFile
from .sources.source import Source, open_source

Paths = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Settings(BaseModel):
    """A release records all but the excluded fields, which name places on this machine."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    path_keys: ClassVar[tuple[str, ...]] = ("source", "exclude")  # relative to the TOML file that gives them

    source: Paths = Field(default=[], exclude=True)
    exclude: Paths = Field(default=[], exclude=True)
    endpoint: str | None = Field(default=None, exclude=True)
    local_model: str = Field(default=DEFAULT_MODEL, exclude=True)

    source_name: str | None = None  # by default the Hub id or the file's name
    source_config: str | None = None
    source_split: str = "train"
    source_revision: str | None = None
    column: str | None = None
    encoding: str | None = None
    language: str = "en"

    title: str | None = None
    version: str = Field(default="v1.0", pattern=r"^[A-Za-z0-9][\w.-]*$")
    license: str | None = None
    source_credit: str | None = None

    similarity: float = Field(default=0.85, gt=0, le=1)
    exclude_overlap: float = Field(default=0.78, gt=0, le=1)
    test_share: float = Field(default=0, ge=0, lt=1)
    test_seed: int = 0
    max_reject_share: float = Field(default=0.95, gt=0, le=1)

    def roles(self) -> dict[str, Role]:
        """The models that this build asks, by the name of their setting."""
        return {name: value for name, value in self if isinstance(value, Role)}

    def steering_files(self) -> dict[str, Source]:
        """The recipe's inputs besides the source, by the name of their setting. A release records their hashes."""
        return {}

    def open_source(self, specs: Sequence[str | Path]) -> Source:
        hub = {"config": self.source_config, "revision": self.source_revision}
        return open_source(specs, encoding=self.encoding, language=self.language, split=self.source_split, **hub)

    @field_validator("license")
    @classmethod
    def _is_hub_license(cls, name: str | None) -> str | None:
        if name and name.lower() not in LICENSES:
            raise ValueError(f"use one of the Hub's licence ids: {', '.join(LICENSES)}")
        return name and name.lower()

    @field_validator("encoding")
    @classmethod
    def _is_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError("use a name such as utf-8, utf-16, cp932, cp1252 or cp1256") from None
        return name


S = TypeVar("S", bound=Settings)


def prompt_file(path: Path) -> Any:
    """A setting whose default is a file's text. As a setting, a prompt can be changed, and each release records it."""
    return Field(default_factory=lambda: path.read_text(encoding="utf-8").strip(), min_length=1)


def load_settings(kind: type[S], *layers: Mapping[str, Any]) -> S:
    """Apply each layer over the defaults. A key may be dotted, as in `answerer.model`."""
    values: dict[str, Any] = {}
    for name, field in kind.model_fields.items():
        if isinstance(field.default, BaseModel):  # so that changing one key of a role keeps its other defaults
            values[name] = dict(field.default)
    for layer in layers:
        _merge(values, layer)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise UsageError("\n".join(_explain(kind, fault) for fault in error.errors())) from None


def recorded_settings(kind: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Keep only what a release may record, so that a stranger's manifest can name no file, address or variable."""
    kept: dict[str, Any] = {}
    for name, field in kind.model_fields.items():
        if name in values and not field.exclude:
            is_nested = isinstance(field.default, BaseModel) and isinstance(values[name], dict)
            kept[name] = recorded_settings(type(field.default), values[name]) if is_nested else values[name]
    return kept


def read_toml(path: Path, path_keys: Sequence[str] = ()) -> dict[str, Any]:
    if not path.is_file():
        raise UsageError(f"{path}: no such settings file.")
    try:
        values = tomllib.loads(TextFile(path, language="any").text())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None

    def beside(spec: Any) -> Any:
        if isinstance(spec, list):
            return [beside(each) for each in spec]
        return str(path.parent / spec) if isinstance(spec, str) and (path.parent / spec).exists() else spec

    return {key: beside(value) if key.lower() in path_keys else value for key, value in values.items()}


def _merge(values: dict[str, Any], layer: Mapping[str, Any]) -> None:
    for dotted, value in layer.items():
        key, _, rest = dotted.strip().lower().partition(".")
        value = {rest: value} if rest else value
        if isinstance(value, Mapping) and isinstance(values.get(key), dict):
            _merge(values[key], value)
        else:
            values[key] = value


def _explain(kind: type[Settings], fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":  # the value is not shown: it could be a key pasted in the wrong place
        return f"Setting {key}: {fault['msg'].removeprefix('Value error, ')}."
    roles = [name for name, field in kind.model_fields.items() if isinstance(field.default, Role)]
    known = [*kind.model_fields, *(f"{role}.{name}" for role in roles for name in Role.model_fields)]
    return f'There is no setting "{key}". The nearest are {", ".join(difflib.get_close_matches(key, known, cutoff=0))}.'
