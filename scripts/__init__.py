"""Turn a source of questions into a validated, documented, published training set."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .api import build, export, import_batch, inspect, publish, reproduce, validate
    from .core import DatasetStep, Error, Layout, Recipe, Rejected, Role, Row, Schema, Settings, Step
    from .llm.chat import LLM
    from .llm.reply import Reply
    from .steps.dedupe import dedupe
    from .steps.session import Session
    from .text.translation import check_translation

__all__ = ["LLM", "DatasetStep", "Error", "Layout", "Recipe", "Rejected", "Reply", "Role", "Row", "Schema", "Session"]
__all__ += ["Settings", "Step", "build", "check_translation", "dedupe", "export", "import_batch", "inspect", "publish"]
__all__ += ["reproduce", "validate"]
_HOMES = dict.fromkeys(("DatasetStep", "Error", "Layout", "Recipe", "Rejected", "Role", "Row", "Schema"), "core")
_HOMES |= {"Settings": "core", "Step": "core", "LLM": "llm.chat", "Reply": "llm.reply", "Session": "steps.session"}
_HOMES |= {"dedupe": "steps.dedupe", "check_translation": "text.translation"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rowsmith --help` loads no library."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES.get(name, 'api')}", __name__), name)
