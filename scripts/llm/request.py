"""What is asked of a model, and the key under which its reply is logged."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import orjson

from ..core import Role
from ..core.role import public_name


@dataclass(frozen=True, slots=True)
class Request:
    role: Role
    turns: list[dict[str, Any]]
    effort: str | None = None
    schema: dict[str, Any] | None = None
    attempt: int = 1
    complaint: str = ""  # what was wrong with the attempt before
    sample: int = 0  # tells apart independent replies to the same messages

    def key(self) -> str:
        """Hash what decides the reply.

        The token cap is left out so that raising it keeps finished replies, and the complaint so that rewording a
        check costs nothing. A key that changes makes users pay again, so new parts are added only when they are set.
        """
        return self._key_for(public_name(self.role.model))

    def former_key(self) -> str | None:
        """The key that version 0.1.0 used, where it differs: it hid POSIX paths only, and hashed a Windows path."""
        name = model = self.role.model
        if model.startswith(("/", "./", "../", "~")):
            name = f"{PurePosixPath(model).name}-{hashlib.sha256(model.encode()).hexdigest()[:8]}"
        return None if name == public_name(model) else self._key_for(name)

    def _key_for(self, model: str) -> str:
        role, is_one_turn = self.role, [turn["role"] for turn in self.turns] == ["system", "user"]
        turns = [turn["content"] for turn in self.turns] if is_one_turn else [self.turns]
        parts = [model, *turns, role.temperature, self.effort, self.schema, self.attempt]
        parts += [{"sample": self.sample}] if self.sample else []
        parts += [{"extras": role.extras}] if role.extras else []
        return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]

    def messages(self) -> list[dict[str, Any]]:
        """The row's text stays last, so a complaint goes just before it."""
        if not self.complaint:
            return self.turns
        note = "An earlier reply to my next message was refused. Reply afresh, without its faults, which were: "
        asked = {"role": "user", "content": note + orjson.dumps(self.complaint).decode()}
        return [*self.turns[:-1], asked, {"role": "assistant", "content": "OK"}, self.turns[-1]]
