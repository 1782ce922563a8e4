"""Turn a source of questions into a validated, documented, published training set."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .api import build, export, import_batch, inspect, publish, reproduce, validate
    from .core.errors import Error, Rejected
    from .core.layout import Layout
    from .core.recipe import DatasetStep, Recipe, Step
    from .core.role import Role
    from .core.row import Row
    from .core.schema import Schema
    from .core.settings import Settings
    from .llm.chat import LLM
    from .llm.reply import Reply
    from .medical_sba.checks import check_translation
    from .steps.dedupe import dedupe
    from .steps.session import Session

__all__ = ["LLM", "DatasetStep", "Error", "Layout", "Recipe", "Rejected", "Reply", "Role", "Row", "Schema", "Session"]
__all__ += ["Settings", "Step", "build", "check_translation", "dedupe", "export", "import_batch", "inspect", "publish"]
__all__ += ["reproduce", "validate"]
_HOMES = {name: f"core.{name.lower()}" for name in ("Layout", "Recipe", "Role", "Row", "Schema", "Settings")}
_HOMES |= {"Error": "core.errors", "Rejected": "core.errors", "Step": "core.recipe", "DatasetStep": "core.recipe"}
_HOMES |= {"LLM": "llm.chat", "Reply": "llm.reply", "Session": "steps.session", "dedupe": "steps.dedupe"}
_HOMES |= {"check_translation": "medical_sba.checks"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rowsmith --help` loads no library."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES.get(name, 'api')}", __name__), name)
