"""The settings of knowledge-qa."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from ..core import Role, Settings
from ..core.settings import prompt_file
from ..text.language import known_languages

PROMPTS = Path(__file__).parent / "prompts"
EFFORTS = ("low", "medium", "high")


class KnowledgeSettings(Settings):
    before_added: ClassVar[dict[str, Any]] = {"strict_format": False, "require_persona": False}

    formatter: Role = Role(model="deepseek/deepseek-v3.2", temperature=0.2, max_tokens=10_000)
    answerer: Role = Role(model="moonshotai/kimi-k2.5", reasoning="required", max_tokens=16_000, attempts=2)
    judge: Role = Role(model="deepseek/deepseek-v3.2", reasoning="optional", temperature=0.2, max_tokens=8192)

    language: str = "ja"
    persona: str = prompt_file(PROMPTS / "persona.txt")
    require_persona: bool = True  # in a language other than Japanese, refuse the default persona
    format_prompt: str = prompt_file(PROMPTS / "format.txt")
    format: bool = True
    strict_format: bool = True  # a rewrite must keep the question's backslashes and negations
    effort: Literal["low", "medium", "high"] = "medium"  # of every row, when the format step is off
    category: str = Field(default="knowledge_qa", min_length=1)
    max_question_chars: int = Field(default=8000, gt=0)
    min_overlap: float = Field(default=0.6, ge=0, le=1)
    check_trace_language: bool = False
    judging: bool = False
    judge_prompt: str = prompt_file(PROMPTS / "judge.txt")
    min_score: float = Field(default=80, ge=0, le=100)
    drafts: int = Field(default=2, ge=1, le=10)

    @property
    def lacks_persona(self) -> bool:
        """Whether answers in another language would be asked for, and released, under the Japanese persona."""
        if not self.require_persona or self.language in ("ja", "any"):
            return False
        return self.persona.strip() == (PROMPTS / "persona.txt").read_text(encoding="utf-8").strip()

    def roles(self) -> dict[str, Role]:
        is_used = {"formatter": self.format, "judge": self.judging}
        return {name: role for name, role in super().roles().items() if is_used.get(name, True)}

    @field_validator("language")
    @classmethod
    def _is_language(cls, code: str) -> str:
        if code not in ("ja", "any") and code not in known_languages():
            raise ValueError("use a two-letter code such as ja, en or fa, or `any` to check no language")
        return code
