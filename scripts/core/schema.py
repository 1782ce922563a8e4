"""JSON Schema checks, for structured replies and released rows alike."""

from typing import Any

from jsonschema import Draft202012Validator


class Schema:
    def __init__(self, definition: dict[str, Any]) -> None:
        self.definition, self._validator = definition, Draft202012Validator(definition)

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, (self.definition,)  # the validator cannot be pickled for a cluster

    def faults(self, value: Any) -> list[str]:
        """Each fault as `JSON path: message`; empty when the value fits."""
        return [f"{error.json_path}: {_shorten(error.message)}" for error in self._validator.iter_errors(value)]


def strict_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """An object schema in the form that providers' strict modes accept: every field required, no others."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _shorten(message: str) -> str:
    return message if len(message) < 200 else f"{message[:80]} … {message[-100:]}"
