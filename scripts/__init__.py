"""Turn a source of questions into a validated, documented, published training set."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .api import build, export, import_batch, inspect, publish, reproduce, validate
    from .errors import Error, Rejected
    from .llm.chat import LLM
    from .llm.reply import Reply
    from .llm.request import Role
    from .medical_sba.checks import check_translation
    from .recipe import Recipe, Step
    from .release.layout import Layout, Row
    from .schema import Schema
    from .settings import Settings

__all__ = ["LLM", "Error", "Layout", "Recipe", "Rejected", "Reply", "Role", "Row", "Schema", "Settings", "Step"]
__all__ += ["build", "check_translation", "export", "import_batch", "inspect", "publish", "reproduce", "validate"]
_HOMES = {"Error": "errors", "Rejected": "errors", "LLM": "llm.chat", "Reply": "llm.reply", "Role": "llm.request"}
_HOMES |= {"Recipe": "recipe", "Step": "recipe", "Layout": "release.layout", "Row": "release.layout"}
_HOMES |= {"Schema": "schema", "Settings": "settings", "check_translation": "medical_sba.checks"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rowsmith --help` loads no library."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES.get(name, 'api')}", __name__), name)
