"""How a question and its replies are written out."""

import tomllib
from functools import cache
from pathlib import Path

from ..core import Row
from ..text.translation import language_facts
from .settings import ENGLISH_ONLY

TEXTS = ("prompt", "chosen", "rejected")  # the fields that a pair has in each language


def reply_of(parts: Row, letter: str, language: str) -> str:
    """Prompt and replies are put together from the same parts, so an option reads the same in all of them."""
    option = " ".join(parts["options"][letter].split())
    return f"{answer_label(language)}{letter}. {option}\n\n{parts['rationales'].get(letter, '')}".strip()


@cache
def answer_label(language: str) -> str:
    """What a reply opens with."""
    labels = tomllib.loads(Path(__file__).with_name("answer_labels.toml").read_text(encoding="utf-8"))
    return f"{labels.get(language.partition('-')[0], language_facts(language).answer_label)}: "


def suffixes(target_language: str) -> dict[str, str]:
    """The languages of a pair, each with what its field names end in."""
    translated = {} if target_language == ENGLISH_ONLY else {target_language: f"_{target_language.replace('-', '_')}"}
    return {"en": ""} | translated
