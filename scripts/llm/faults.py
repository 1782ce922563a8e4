"""Sort a provider's errors by what to do about them."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Kind = Literal[
    "busy",  # wait and retry, and send less
    "transient",  # wait and retry
    "timeout",
    "context_length",  # reject the row
    "moderation",
    "bad_request",  # caused by the row, or by the settings if every row fails
    "unknown_model",
    "forbidden",
    "bad_key",  # stop the build
    "no_credit",
]
REJECTS_ROW = ("context_length", "moderation")
MAY_BE_THE_ROWS = (*REJECTS_ROW, "bad_request", "unknown_model", "forbidden")
REMEDIES = {
    "bad_key": "Check the key in {key_env}.",
    "no_credit": "Add credit or raise the key's limit, then build again.",
    "unknown_model": "Name another model with --set {role}.model=NAME. If the message is about price, raise "
    "{role}.price_in and {role}.price_out. If it is about a data policy, see extra_body in docs/settings.md.",
    "forbidden": "Check what the key in {key_env} may use.",
    "bad_request": "Check {role}.reasoning, {role}.max_tokens and {role}.dialect.",
}

_QUOTA = re.compile(r"insufficient_quota|exceeded_current_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")
_CONTEXT = re.compile(r"context[ _](length|size|window)|maximum context|model token limit|(prompt|input) is too long")
_MODERATION = re.compile(
    r"content[ _](policy|filter|exists risk)|moderation|refusal|high risk|guardrail|data_inspection_failed"
    r"|(input|prompt|content|request|message) (was|is|has been) flagged|flagged_input|request blocked"
)
_ACCOUNT = re.compile(
    r"(account|organi[sz]ation|project|api key) (was|is|has been) (\w+ )?(flagged|suspended|disabled|banned|blocked)"
    r"|(daily|weekly|monthly) (\w+ )?(limit|quota)"
)
_MODEL = re.compile(r"model_not_found|not a valid model|invalid model|model.{0,80}(not exist|not found)")


@dataclass(eq=False)
class Fault(Exception):
    """A failed attempt. `billed` says how much of the call may have been charged without our being told."""

    kind: Kind
    message: str
    wait_s: float | None = None
    billed: Literal["nothing", "prompt", "time", "all"] = "nothing"


def classify(status: int, error: Any, headers: Mapping[str, str]) -> Fault:
    text, wait_s = str(error).lower(), _retry_after(headers)
    kind: Kind
    if status == 401:
        kind = "bad_key"
    elif status == 402:
        kind = "busy" if "in_flight_budget" in text or wait_s is not None else "no_credit"
    elif status == 429:
        kind = "no_credit" if _QUOTA.search(text) else "busy"
    elif status in (408, 409) or status >= 500 or "'retryable': true" in text:
        kind = "transient"
    elif _ACCOUNT.search(text):
        kind = "forbidden"
    elif _MODERATION.search(text) and status != 404:
        kind = "moderation"
    elif _CONTEXT.search(text) or status == 413:
        kind = "context_length"
    elif status == 404 or _MODEL.search(text):
        kind = "unknown_model"
    else:
        kind = "forbidden" if status == 403 else "bad_request"
    # A gateway that gave up waiting may have had the model running, and billing.
    billed: Literal["time", "nothing"] = "time" if status in (408, 504, 524) else "nothing"
    return Fault(kind, f"HTTP {status}: {' '.join(_message(error).split())[:300]}", wait_s, billed)


def _message(error: Any) -> str:
    """OpenRouter passes on its host's own words as `metadata.raw`."""
    if not isinstance(error, dict):
        return str(error)
    message, relayed = str(error.get("message", error)), error.get("metadata")
    if isinstance(relayed, dict) and relayed.get("raw"):
        return f"{message} ({relayed.get('provider_name') or 'the host'}: {relayed['raw']})"
    return message


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    with suppress(KeyError, ValueError):  # OpenRouter: epoch milliseconds
        return max(0, float(headers["x-ratelimit-reset"]) / 1000 - time.time()) or None
    return None
