"""A row's tokens and cost, from the calls that it rests on. None is unknown, and stays unknown."""

import itertools
import math
from typing import Any

USAGE = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "cost_usd")


def row_usage(calls: list[dict[str, Any]]) -> dict[str, Any]:
    """A call made before one row became several is divided among them, so that the columns still sum to the bill."""
    parts = []
    for shares, group in itertools.groupby(calls, lambda call: call.get("shares", ())):
        usage = _total(list(group))
        for at, rows in shares:
            usage = {name: _share(name, total, at, rows) for name, total in usage.items()}
        parts.append(usage)
    return parts[0] if len(parts) == 1 else _total(parts)


def shared_calls(calls: list[dict[str, Any]], at: int, rows: int) -> list[dict[str, Any]]:
    """The calls of a row that becomes several, as the one at position `at` inherits them."""
    return [call | {"shares": [*call.get("shares", ()), [at, rows]]} for call in calls] if rows > 1 else calls


def _total(calls: list[dict[str, Any]]) -> dict[str, Any]:
    """A sum with an unknown part is unknown, except that calls need not all reason."""
    totals: dict[str, Any] = {}
    for name in USAGE:
        known = [call[name] for call in calls if call[name] is not None]
        whole = len(known) == len(calls) or (name == "reasoning_tokens" and known)
        totals[name] = None if not whole else round(math.fsum(known), 10) if name == "cost_usd" else sum(known)
    return totals


def _share(name: str, total: Any, at: int, rows: int) -> Any:
    if total is None:
        return None
    return (
        (round(total * 1e10) + rows - 1 - at) // rows / 1e10 if name == "cost_usd" else (total + rows - 1 - at) // rows
    )
