"""One model doing one job."""

import hashlib
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, field_serializer, field_validator, model_validator

_PATH = re.compile(r"^(?:/|\.\.?/|~|[a-z]:/|file:/)|\\", re.IGNORECASE)

# The budget's worst case and the reading of replies rest on these.
_OWN_FIELDS = {"model", "models", "messages", "max_tokens", "max_completion_tokens", "n", "best_of", "stream"}


class Role(BaseModel):
    """Excluded fields say how to reach the model: they change no reply and are never published."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    reasoning: Literal["required", "optional", "off"] = "off"
    temperature: float = Field(default=0.7, ge=0, le=2)
    top_p: float | None = Field(default=None, gt=0, le=1, exclude_if=lambda value: value is None)
    extra_body: dict[str, Any] = Field(default={}, exclude_if=lambda value: not value)
    max_tokens: int = Field(default=4096, gt=0)
    attempts: int = Field(default=3, ge=1, le=10)

    name: str = Field(default="", exclude=True)  # of its setting. A copy keeps it, and so shares the role's limits
    is_default_model: bool = Field(default=False, exclude=True)  # the recipe chose the model, and the user did not
    endpoint: str | None = Field(default=None, exclude=True)
    dialect: str | None = Field(default=None, exclude=True)
    key_env: str | None = Field(default=None, exclude=True)
    price_in: float | None = Field(default=None, ge=0, exclude=True)
    price_out: float | None = Field(default=None, ge=0, exclude=True)
    rpm: float | None = Field(default=None, gt=0, exclude=True)
    tpm: float | None = Field(default=None, gt=0, exclude=True)
    max_concurrency: int = Field(default=1024, gt=0, exclude=True)
    deadline_s: float = Field(default=1800, gt=0, exclude=True)
    patience_s: float = Field(default=3600, gt=0, exclude=True)

    @model_validator(mode="after")
    def _prices_come_in_pairs(self) -> Self:
        if (self.price_in is None) != (self.price_out is None):
            raise ValueError("give both price_in and price_out, in dollars per million tokens")
        return self

    @field_validator("extra_body", mode="before")
    @classmethod
    def _read_json(cls, value: Any) -> Any:
        """`--set` gives only text, and a server would take "false" for true."""
        if isinstance(value, str):
            with suppress(ValueError):
                return orjson.loads(value)
        return {name: cls._read_json(each) for name, each in value.items()} if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _extra_body_only_adds(self) -> Self:
        if own := sorted(_OWN_FIELDS & self.extra_body.keys()):
            raise ValueError(f"extra_body cannot hold {own[0]}, which rowsmith sets itself")
        if not isinstance(self.extra_body.get("provider", {}), dict):
            raise ValueError("extra_body.provider is a table of OpenRouter's routing options")
        return self

    @property
    def extras(self) -> dict[str, Any]:
        """The fields that a request has only when the user sets them."""
        return self.extra_body if self.top_p is None else self.extra_body | {"top_p": self.top_p}

    @field_serializer("model")
    def _publish_model(self, model: str) -> str:
        return public_name(model)


def public_name(model: str) -> str:
    """Servers name a model on disk by its path, POSIX or Windows, which must not reach a release."""
    if not _PATH.search(model):
        return model
    name = PurePosixPath(model.replace("\\", "/")).name
    return f"{name}-{hashlib.sha256(model.encode()).hexdigest()[:8]}"
