"""The settings of medical-sba."""

import re
from pathlib import Path
from string import Template
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ..core import Role, Settings
from ..core.settings import Paths, prompt_file
from ..text.translation import language_facts

PROMPTS = Path(__file__).parent / "prompts"
ENGLISH_ONLY = "none"


class MedicalSettings(Settings):
    path_keys = (*Settings.path_keys, "glossary")
    before_added: ClassVar[dict[str, Any]] = {"solving": False, "rules_version": 1}

    writer: Role = Role(model="deepseek/deepseek-v3.2", temperature=0.5)
    translator: Role = Role(model="deepseek/deepseek-v3.2", temperature=0.2, max_tokens=8192)
    judge: Role = Role(model="moonshotai/kimi-k2.6", reasoning="optional", temperature=0.2, max_tokens=12_000)
    solver: Role = Role(model="moonshotai/kimi-k2.6", reasoning="optional", temperature=0.2, max_tokens=12_000)

    target_language: str = "fa"
    key_column: str | None = None
    key_base: int | None = Field(default=None, ge=0, le=1)
    max_question_chars: int = Field(default=8000, gt=0)
    pairs_per_question: int = Field(default=1, ge=1)
    shuffle_options: Literal["auto", "always", "never"] = "always"
    solving: bool = True
    stop_on_misaligned_keys: bool = True
    rationales: Literal["model", "source", "none"] = "model"
    max_length_ratio: float = Field(default=1.4, gt=1)
    glossary: Paths = Field(default=[], exclude=True)
    min_score: float = Field(default=80, ge=0, le=100)
    drafts: int = Field(default=3, ge=1, le=10)
    # 1 is for rebuilding what rowsmith 0.1.0 made: its translation checks, its rule for shuffling, no check for
    # rationales that hedge, confess or copy, and no failed check's details in `judge_feedback`.
    rules_version: int = Field(default=2, ge=1, le=2)

    explain_prompt: str = prompt_file(PROMPTS / "explain.txt")
    solve_prompt: str = prompt_file(PROMPTS / "solve.txt")
    translate_prompt: str = ""  # by default, the one for the target language
    judge_prompt: str = ""

    @property
    def translates(self) -> bool:
        return self.target_language != ENGLISH_ONLY

    @property
    def shuffles_explained(self) -> bool:
        """Whether a question is shuffled although its explanation names options by letter."""
        return self.shuffle_options == "always" and self.rules_version > 1

    def roles(self) -> dict[str, Role]:
        is_used = {"writer": self.rationales == "model", "solver": self.solving}
        is_used |= dict.fromkeys(("translator", "judge"), self.translates)
        return {name: role for name, role in super().roles().items() if is_used.get(name, True)}

    @field_validator("target_language", mode="before")
    @classmethod
    def _is_language(cls, given: object) -> str:
        code = str(given).strip().lower().replace("_", "-")
        if code == "en" or not re.fullmatch(r"none|[a-z]{2,3}(-[a-z0-9]{2,4}){0,2}", code):
            raise ValueError('use a language code such as fa, es or ar, or "none" for English-only pairs')
        if code != ENGLISH_ONLY:
            language_facts(code)  # raises ValueError for a code that names no language
        return code

    @field_validator("rules_version")
    @classmethod
    def _fits_language(cls, version: int, info: ValidationInfo) -> int:
        if version == 1 and info.data.get("target_language", "fa") != "fa":
            raise ValueError("version 1 is only for Persian; leave it out for any other target_language")
        return version

    @model_validator(mode="after")
    def _fill_prompts(self) -> Self:
        if self.translates:
            self.translate_prompt = self.translate_prompt or _prompt_for("translate", self.target_language)
            self.judge_prompt = self.judge_prompt or _prompt_for("judge", self.target_language)
        return self


def judged_field(language: str) -> str:
    """The name under which the judge is shown the translation, such as `persian`."""
    return language_facts(language).name.lower()


def _prompt_for(job: str, language: str) -> str:
    """The language's own prompt if it has one, or else the general one with the language filled in."""
    own, facts = PROMPTS / f"{job}.{language}.txt", language_facts(language)
    template = Template((own if own.is_file() else PROMPTS / f"{job}.txt").read_text(encoding="utf-8"))
    notes = facts.translator_notes or f"- Write standard {facts.name}."
    return template.substitute(language=facts.name, field=judged_field(language), notes=notes).strip()
