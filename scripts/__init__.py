"""Turn a source of questions into a validated, documented, published training set."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .api import build, import_batch, inspect, publish, reproduce, validate
    from .errors import Error, Rejected
    from .medical_sba.checks import check_translation

__all__ = [
    "Error",
    "Rejected",
    "build",
    "check_translation",
    "import_batch",
    "inspect",
    "publish",
    "reproduce",
    "validate",
]
_HOMES = ("errors", "api", "medical_sba.checks")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rowsmith --help` loads no library."""
    for home in _HOMES if name in __all__ else ():
        if found := getattr(importlib.import_module(f".{home}", __name__), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
