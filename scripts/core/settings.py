"""Settings that every recipe has, and how a TOML file and `--set` change them."""

import copy
import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from .errors import UsageError
from .role import Role

LICENSES = [
    *("apache-2.0", "mit", "bsd-2-clause", "bsd-3-clause", "gpl-3.0", "agpl-3.0", "gfdl", "unlicense", "openrail"),
    *("cc0-1.0", "cc-by-2.0", "cc-by-3.0", "cc-by-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0", "cc-by-nd-4.0"),
    *("cc-by-nc-3.0", "cc-by-nc-4.0", "cc-by-nc-sa-3.0", "cc-by-nc-sa-4.0", "cc-by-nc-nd-4.0"),
    *("odc-by", "odbl", "pddl", "cdla-permissive-1.0", "cdla-permissive-2.0", "cdla-sharing-1.0", "other", "unknown"),
]
Paths = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Settings(BaseModel):
    """A release records all but the excluded fields, which concern only this machine or this run."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    path_keys: ClassVar[tuple[str, ...]] = ("source", "exclude")  # relative to the TOML file that gives them
    # For a release that is older than a setting: the value that does what was done then.
    before_added: ClassVar[dict[str, Any]] = {"check_replies": False, "check_private_data": False, "read_as_is": True}

    source: Paths = Field(default=[], exclude=True)
    exclude: Paths = Field(default=[], exclude=True)
    endpoint: str | None = Field(default=None, exclude=True)
    local_model: str = Field(default="Qwen/Qwen3-1.7B", exclude=True)
    retry_refused: bool = Field(default=False, exclude=True)

    source_name: str | None = None  # by default the Hub id or the file's name
    source_config: str | None = None
    source_split: str = "train"
    source_revision: str | None = None
    column: str | None = None
    read_as_is: bool = False  # add no choices or passage to a question, and remove no template or placeholder
    encoding: str | None = None
    language: str = "en"

    title: str | None = None
    version: str = Field(default="v1.0", pattern=r"^[A-Za-z0-9][\w.-]*$")
    license: str | None = None
    source_credit: str | None = None

    check_replies: bool = True
    check_private_data: bool = True
    similarity: float = Field(default=0.85, gt=0, le=1)
    exclude_overlap: float = Field(default=0.78, gt=0, le=1)
    test_share: float = Field(default=0, ge=0, lt=1)
    test_seed: int = 0
    max_reject_share: float = Field(default=0.95, gt=0, le=1)

    def roles(self) -> dict[str, Role]:
        """The models that this build asks, by the name of their setting."""
        return {name: value for name, value in self if isinstance(value, Role)}

    def for_endpoint(self, endpoint: str | None) -> Self:
        """A copy with this endpoint. On `local`, `local_model` takes the place of the models that the recipe chose."""
        endpoint, update = endpoint or self.endpoint, dict[str, Any]()
        for name, role in self.roles().items():
            if role.is_default_model and (role.endpoint or endpoint or "").strip().lower() == "local":
                update[name] = role.model_copy(update={"model": self.local_model})
        return self.model_copy(update=update | {"endpoint": endpoint})

    @model_validator(mode="before")
    @classmethod
    def _complete_roles(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Name each role. One that is given as a few keys keeps its other defaults."""
        values = dict(values)
        for name, field in cls.model_fields.items():
            given, default = values.get(name, {}), dict(field.default if isinstance(field.default, Role) else ())
            if isinstance(given, Role) or (default and isinstance(given, Mapping)):
                given = dict(given)
                values[name] = default | {"is_default_model": "model" not in given} | given | {"name": name}
        return values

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
        if isinstance(field.default, BaseModel):  # so that layers can change different keys of it
            values[name] = {} if isinstance(field.default, Role) else dict(field.default)
    for layer in layers:
        _merge(values, layer)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise UsageError("\n".join(_explain(kind, fault) for fault in error.errors())) from None


def recorded_settings(kind: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Keep only what a release may record, so that a stranger's manifest can name no file, address or variable."""
    kept = {name: value for base in kind.mro() for name, value in vars(base).get("before_added", {}).items()}
    for name, field in kind.model_fields.items():
        if name in values and not field.exclude:
            is_nested = isinstance(field.default, BaseModel) and isinstance(values[name], dict)
            kept[name] = recorded_settings(type(field.default), values[name]) if is_nested else values[name]
    return kept


def _merge(values: dict[str, Any], layer: Mapping[str, Any]) -> None:
    for dotted, value in layer.items():
        key, _, rest = dotted.strip().lower().partition(".")
        if rest:
            value = {rest: value}
            values.setdefault(key, {})
        if isinstance(value, Mapping) and isinstance(values.get(key), dict):
            _merge(values[key], value)
        else:
            values[key] = copy.deepcopy(value)  # a later layer may add to it


def _explain(kind: type[Settings], fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":  # the value is not shown: it could be a key pasted in the wrong place
        return f"Setting {key}: {fault['msg'].removeprefix('Value error, ')}."
    roles = [name for name, field in kind.model_fields.items() if isinstance(field.default, Role)]
    known = [*kind.model_fields, *(f"{role}.{name}" for role in roles for name in Role.model_fields)]
    return f'There is no setting "{key}". The nearest are {", ".join(difflib.get_close_matches(key, known, cutoff=0))}.'
