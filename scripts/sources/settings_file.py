"""A TOML file of settings."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core import UsageError
from .decode import TextFile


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
