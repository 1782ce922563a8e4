"""How each provider's request format differs."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from .request import Request


@dataclass(frozen=True)
class Dialect:
    name: str
    url: str = ""
    key_env: str = ""
    cap: str = "max_tokens"
    effort: Literal["flat", "nested"] | None = "flat"
    effort_models: str = ""  # a pattern for the models that take an effort
    efforts: dict[str, str] = field(default_factory=dict)  # levels that the provider lacks, and what it uses instead
    thinking_on: dict[str, Any] = field(default_factory=dict)
    thinking_off: dict[str, Any] = field(default_factory=dict)
    temperature: Literal["always", "unless thinking", "never"] = "always"
    structured: Literal["json_schema", "json_object"] | None = "json_schema"
    traces: bool = True
    takes_max_price: bool = False
    key_route: str = ""  # where to check the key, if the model list is public
    price_source: str = ""  # the provider's id in genai-prices

    def __hash__(self) -> int:
        return hash(self.name)


_ON, _OFF = {"thinking": {"type": "enabled"}}, {"thinking": {"type": "disabled"}}

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "openrouter",
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
            effort="nested",
            thinking_off={"reasoning": {"enabled": False}},
            takes_max_price=True,
            key_route="/key",
            price_source="openrouter",
        ),
        Dialect(
            "openai",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
            cap="max_completion_tokens",
            temperature="unless thinking",
            traces=False,
            price_source="openai",
        ),
        Dialect(
            "deepseek",
            "https://api.deepseek.com/v1",
            "DEEPSEEK_API_KEY",
            efforts={"medium": "high"},
            thinking_on=_ON,
            thinking_off=_OFF,
            temperature="unless thinking",
            structured="json_object",
            price_source="deepseek",
        ),
        Dialect(
            "moonshot",
            "https://api.moonshot.ai/v1",
            "MOONSHOT_API_KEY",
            cap="max_completion_tokens",
            effort_models="k3",
            efforts={"medium": "high"},
            thinking_on=_ON,
            thinking_off=_OFF,
            temperature="never",
            structured="json_object",
            price_source="moonshotai",
        ),
        Dialect("huggingface", "https://router.huggingface.co/v1", "HF_TOKEN"),
        Dialect("ollama", "http://localhost:11434/v1"),
        Dialect("local", effort=None, structured=None),
        Dialect("generic"),
    )
}


def spell(request: Request, dialect: Dialect) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the request's body, and the settings that it really carries (None for one that had to be left out)."""
    role, thinking = request.role, request.effort is not None
    body: dict[str, Any] = {"model": role.model, "messages": request.messages(), dialect.cap: role.max_tokens}
    body |= dialect.thinking_on if thinking else dialect.thinking_off
    effort = None
    if request.effort and dialect.effort and re.search(dialect.effort_models, role.model):
        effort = dialect.efforts.get(request.effort, request.effort)
        body |= {"reasoning": {"effort": effort}} if dialect.effort == "nested" else {"reasoning_effort": effort}
    if dialect.temperature == "always" or (dialect.temperature == "unless thinking" and not thinking):
        body["temperature"] = role.temperature
    if request.schema and dialect.structured:
        body["response_format"] = {"type": dialect.structured}
        if dialect.structured == "json_schema":
            body["response_format"]["json_schema"] = {"name": "reply", "strict": True, "schema": request.schema}
    body |= role.extras
    if dialect.takes_max_price:  # OpenRouter's default lets its hosts keep prompts and train on them
        body["provider"] = {"data_collection": "deny"} | body.get("provider", {})
    return body, {"temperature": body.get("temperature"), "effort": effort}
