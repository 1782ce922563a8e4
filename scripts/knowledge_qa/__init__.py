"""Japanese questions, tidied by one model and answered by another with a reasoning trace.

rowsmith build knowledge-qa --endpoint openrouter --budget 40
"""

import importlib
from typing import Any

from ..core import AnyStep, Recipe
from .checks import check_correction
from .layout import LAYOUT
from .settings import KnowledgeSettings

SOURCE = "Aratako/Synthetic-JP-Conversations-Magpie-Nemotron-4-10k"


def __getattr__(name: str) -> Any:
    """Import the steps on first use, because they load `datasets`, which `inspect` and `validate` do without."""
    return getattr(importlib.import_module(".steps", __name__), name)


def _steps(settings: KnowledgeSettings) -> list[AnyStep]:
    from .steps import in_order

    return in_order(settings)


RECIPE = Recipe(
    name="knowledge-qa",
    settings=KnowledgeSettings,
    steps=_steps,
    layout=LAYOUT,
    check_correction=check_correction,
    screens_private_data=True,
    default_source=SOURCE,
    default_terms={"license": "odc-by", "source_credit": f"{SOURCE}, by Aratako"},
)
