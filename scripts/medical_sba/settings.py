"""The settings of medical-sba."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from ..core import Role, Settings
from ..core.settings import Paths, prompt_file

PROMPTS = Path(__file__).parent / "prompts"


class MedicalSettings(Settings):
    path_keys = (*Settings.path_keys, "glossary")

    writer: Role = Role(model="deepseek/deepseek-v3.2", temperature=0.5)
    translator: Role = Role(model="deepseek/deepseek-v3.2", temperature=0.2, max_tokens=8192)
    judge: Role = Role(model="moonshotai/kimi-k2.6", reasoning="optional", temperature=0.2, max_tokens=12_000)

    key_column: str | None = None
    key_base: int | None = Field(default=None, ge=0, le=1)
    max_question_chars: int = Field(default=8000, gt=0)
    pairs_per_question: int = Field(default=1, ge=1)
    shuffle_options: Literal["auto", "always", "never"] = "auto"
    rationales: Literal["model", "source", "none"] = "model"
    max_length_ratio: float = Field(default=1.4, gt=1)
    glossary: Paths = Field(default=[], exclude=True)
    min_score: float = Field(default=80, ge=0, le=100)
    drafts: int = Field(default=3, ge=1, le=10)

    explain_prompt: str = prompt_file(PROMPTS / "explain.txt")
    translate_prompt: str = prompt_file(PROMPTS / "translate.txt")
    judge_prompt: str = prompt_file(PROMPTS / "judge.txt")

    def roles(self) -> dict[str, Role]:
        return {name: role for name, role in super().roles().items() if name != "writer" or self.rationales == "model"}
