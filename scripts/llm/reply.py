"""Read a chat completion, whichever way its provider lays it out."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import orjson

from ..core.role import public_name
from .faults import Fault, classify
from .prices import Price

_FINISHES = {
    **dict.fromkeys(("stop", "eos", "eos_token", "stop_sequence", "end_turn"), "stop"),
    **dict.fromkeys(("length", "model_length", "max_tokens", "model_context_window_exceeded"), "truncated"),
    **dict.fromkeys(("content_filter", "content_filtered", "sensitive", "refusal"), "moderation"),
    "repetition": "looping",
}
# A tag that is quoted, or stands between two spaces in a sentence, is being talked about.
_END_OF_THOUGHT = re.compile(r"""(?!(?<=[`「"'])</think>[`」"']|(?<= )</think> )</think>""")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(slots=True)
class Reply:
    """An entry of the call log. `finish` is `stop`, or the reason code of a reply that cannot be used."""

    key: str
    max_tokens: int
    model: str
    host: str | None
    sent: dict[str, Any] = field(default_factory=dict)
    finish: str = "stop"
    text: str = ""
    trace: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None

    def json(self) -> Any:
        """The JSON object in the text, without the code fence or chatter that models put around it."""
        return orjson.loads(self.text[self.text.find("{") : self.text.rfind("}") + 1] or self.text)

    def read(self, body: Any, price: Price | None, thinks: bool = True) -> None:
        """Fill in from the body of an HTTP 200. Usage is read first: a Fault may still have been billed."""
        try:
            self._read_usage(body.get("usage") or {}, price)
            self._read_choice(body, thinks)
        except (AttributeError, LookupError, TypeError):
            raise Fault("transient", "the reply holds no chat completion", billed="all") from None

    def _read_usage(self, usage: dict[str, Any], price: Price | None) -> None:
        details = usage.get("completion_tokens_details") or {}
        self.prompt_tokens = _count(usage.get("prompt_tokens"))
        self.completion_tokens = _count(usage.get("completion_tokens"))
        self.reasoning_tokens = _count(details.get("reasoning_tokens", usage.get("reasoning_tokens")))
        if self.prompt_tokens is not None and self.completion_tokens is not None:
            # Gemini and xAI count thinking only in the total, and bill it as output.
            output = (_count(usage.get("total_tokens")) or 0) - self.prompt_tokens
            if output > self.completion_tokens:
                self.reasoning_tokens = self.reasoning_tokens or output - self.completion_tokens
                self.completion_tokens = output
        cost = usage.get("cost")
        if isinstance(cost, int | float) and cost >= 0:
            # With the user's own provider key, `cost` is only OpenRouter's fee. Otherwise adding would double it.
            upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else 0
            self.cost_usd = None if upstream is None else float(cost + upstream)
        if self.cost_usd is None and price and self.prompt_tokens is not None and self.completion_tokens is not None:
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            cached = _count(cached or usage.get("prompt_cache_hit_tokens")) or 0
            self.cost_usd = price.of(self.prompt_tokens, self.completion_tokens, cached)

    def _read_choice(self, body: dict[str, Any], thinks: bool) -> None:
        if error := body.get("error") or body["choices"][0].get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            fault = classify(code if isinstance(code, int) and code >= 400 else 502, error, {})
            fault.billed = "all" if body.get("choices") else "prompt"
            raise fault
        choice = body["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        if finish not in _FINISHES:
            raise Fault("transient", f"the reply ended with finish_reason {finish!r}", billed="all")
        self.text, self.trace = _split_trace(message, thinks)
        self.finish = "moderation" if message.get("refusal") else _FINISHES[finish]
        if self.finish == "stop" and not (self.text or self.trace or self.completion_tokens):
            raise Fault("transient", "the model wrote nothing", billed="prompt")  # a host that is warming up
        if (model := body.get("model")) and isinstance(model, str):
            self.model = public_name(model.removesuffix("@main"))
        if isinstance(host := body.get("provider"), str):
            self.host = host


def parse_body(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        pass
    try:  # Half of a surrogate pair is legal JSON that orjson refuses, and the reply has been paid for.
        return orjson.loads(_SURROGATE.sub("\ufffd", json.dumps(json.loads(content), ensure_ascii=False)))
    except (ValueError, RecursionError):
        raise Fault("transient", "the reply is not JSON, or is cut off", billed="all") from None


def _split_trace(message: dict[str, Any], thinks: bool) -> tuple[str, str]:
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    details = message.get("reasoning_details") or ()
    trace = (
        message.get("reasoning")
        or message.get("reasoning_content")
        or "".join(part.get("text") or "" for part in details if part.get("type") == "reasoning.text")
    ).strip()
    text = text.strip()
    thought, *rest = _END_OF_THOUGHT.split(text, maxsplit=1) if "</think>" in text else [text]
    # Some chat templates put the opening tag in the prompt, so only the closing one comes back.
    # A model that was not asked to think may do so anyway, but then the tag must plainly end a thought.
    is_thought = rest and (thinks or (re.match(r"\n\n|\s*\{", rest[0]) and not re.search(r"```|^\{", thought)))
    unopened = is_thought and "<think>" not in thought and (not trace or thought.strip() in (trace, ""))
    if unopened or text.startswith("<think>"):
        return "".join(rest).strip(), trace or thought.removeprefix("<think>").strip()
    return text, trace


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**53 else None
