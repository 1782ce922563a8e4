"""Single-best-answer questions as preference pairs in English and one more language, checked and costed per row.

rowsmith build medical-sba --source book.pdf --endpoint openrouter --budget 10
"""

import importlib
from typing import Any

from ..core import AnyStep, Recipe
from .layout import SCHEMA_LANGUAGE, check_correction, layout_for, settings_shown_by
from .question import prompt_of
from .read import read_questions
from .settings import MedicalSettings


def __getattr__(name: str) -> Any:
    """Import the steps on first use, because they load `datasets`, which `inspect` and `validate` do without."""
    return getattr(importlib.import_module(".steps", __name__), name)


def _steps(settings: MedicalSettings) -> list[AnyStep]:
    from .steps import in_order

    return in_order(settings)


RECIPE = Recipe(
    name="medical-sba",
    settings=MedicalSettings,
    read=read_questions,
    steps=_steps,
    layout=layout_for(SCHEMA_LANGUAGE),
    layout_for=lambda settings: layout_for(settings.target_language, settings.rules_version),
    settings_shown_by=settings_shown_by,
    check_correction=check_correction,
    text=prompt_of,
    question=lambda row: row["stem"],
)
