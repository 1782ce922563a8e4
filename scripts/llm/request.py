"""What is asked of a model, and the key under which its reply is logged."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, field_serializer, model_validator


class Role(BaseModel):
    """One model doing one job. Excluded fields say how to reach it: they change no reply and are never published."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    reasoning: Literal["required", "optional", "off"] = "off"
    temperature: float = Field(default=0.7, ge=0, le=2)
    max_tokens: int = Field(default=4096, gt=0)
    attempts: int = Field(default=3, ge=1, le=10)

    endpoint: str | None = Field(default=None, exclude=True)
    dialect: str | None = Field(default=None, exclude=True)
    key_env: str | None = Field(default=None, exclude=True)
    price_in: float | None = Field(default=None, ge=0, exclude=True)
    price_out: float | None = Field(default=None, ge=0, exclude=True)
    rpm: float | None = Field(default=None, gt=0, exclude=True)
    tpm: float | None = Field(default=None, gt=0, exclude=True)
    max_concurrency: int = Field(default=1024, gt=0, exclude=True)
    deadline_s: float = Field(default=1800, gt=0, exclude=True)
    patience_s: float = Field(default=90, gt=0, exclude=True)

    @model_validator(mode="after")
    def _prices_come_in_pairs(self) -> Self:
        if (self.price_in is None) != (self.price_out is None):
            raise ValueError("give both price_in and price_out, in dollars per million tokens")
        return self

    @field_serializer("model")
    def _publish_model(self, model: str) -> str:
        return public_name(model)


@dataclass(frozen=True, slots=True)
class Request:
    role: Role
    system: str
    user: str
    effort: str | None = None
    schema: dict[str, Any] | None = None
    attempt: int = 1
    complaint: str = ""  # what was wrong with the attempt before

    def key(self) -> str:
        """Hash what decides the reply.

        The token cap is left out so that raising it keeps finished replies, and the complaint so that rewording a
        check costs nothing. Changing this function orphans every stored log.
        """
        role = self.role
        parts = public_name(role.model), self.system, self.user, role.temperature, self.effort, self.schema
        return hashlib.sha256(orjson.dumps([*parts, self.attempt], option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]

    def messages(self) -> list[dict[str, str]]:
        """The instructions come first and the row's text last, whatever has to be said in between."""
        turns = [("system", self.system), ("user", self.user)]
        if self.complaint:
            note = "An earlier reply to my next message was refused. Reply afresh, without its faults, which were: "
            turns[1:1] = [("user", note + orjson.dumps(self.complaint).decode()), ("assistant", "OK")]
        return [{"role": role, "content": content} for role, content in turns]


def public_name(model: str) -> str:
    """Servers name a model on disk by its path, which must not reach a release."""
    if not model.startswith(("/", "./", "../", "~")):
        return model
    return f"{PurePosixPath(model).name}-{hashlib.sha256(model.encode()).hexdigest()[:8]}"
