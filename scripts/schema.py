"""JSON Schema checks, for structured replies and released rows alike."""

from typing import Any

import jsonschema_rs


class Schema:
    def __init__(self, definition: dict[str, Any]) -> None:
        self.definition = definition
        # The compiled validator passes good values much faster; `jsonschema` explains the bad ones.
        self._is_valid = jsonschema_rs.Draft202012Validator(definition).is_valid

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, (self.definition,)  # the compiled validator cannot be pickled for a cluster

    def faults(self, value: Any) -> list[str]:
        """Each fault as `JSON path: message`; empty when the value fits."""
        if self._is_valid(value):
            return []
        from jsonschema import Draft202012Validator

        errors = Draft202012Validator(self.definition).iter_errors(value)
        return [f"{error.json_path}: {_shorten(error.message)}" for error in errors] or ["$: does not fit the schema"]


def strict_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """An object schema in the form that providers' strict modes accept: every field required, no others."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _shorten(message: str) -> str:
    return message if len(message) < 200 else f"{message[:80]} … {message[-100:]}"
