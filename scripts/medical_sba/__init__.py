"""Single-best-answer questions as preference pairs in English and one more language, checked and costed per row.

rowsmith build medical-sba --source book.pdf --endpoint openrouter --budget 10
"""

import importlib
from collections.abc import Iterable
from typing import Any

from ..core import AnyStep, Recipe, Row
from ..sources.choices import prompt_of
from .layout import SCHEMA_LANGUAGE, check_correction, layout_for, settings_shown_by
from .read import read_questions
from .settings import MedicalSettings


def __getattr__(name: str) -> Any:
    """Import the steps on first use, because they load `datasets`, which `inspect` and `validate` do without."""
    return getattr(importlib.import_module(".steps", __name__), name)


def _steps(settings: MedicalSettings) -> list[AnyStep]:
    from .steps import in_order

    return in_order(settings)


def _audit(pairs: Iterable[Row], size: int, session: Any) -> Any:
    from .audit import audit

    return audit(pairs, size, session)


RECIPE = Recipe(
    name="medical-sba",
    settings=MedicalSettings,
    read=read_questions,
    steps=_steps,
    layout=layout_for(SCHEMA_LANGUAGE),
    layout_for=lambda settings: layout_for(settings.target_language, settings.rules_version),
    settings_shown_by=settings_shown_by,
    check_correction=check_correction,
    screens_private_data=True,
    audit=_audit,
    audited_settings=("target_language", "judge", "judge_prompt", "min_score"),
    text=prompt_of,
    question=lambda row: row["stem"],
)
