"""Add up and divide tokens and cost. None is unknown, and stays unknown."""

import math
from collections.abc import Iterable
from typing import Any

USAGE = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "cost_usd")


def total_usage(calls: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Add up tokens and cost. A sum with an unknown part is unknown, except that calls need not all reason."""
    calls = list(calls)
    totals: dict[str, Any] = {}
    for name in USAGE:
        known = [call[name] for call in calls if call[name] is not None]
        whole = len(known) == len(calls) or (name == "reasoning_tokens" and known)
        totals[name] = None if not whole else round(math.fsum(known), 10) if name == "cost_usd" else sum(known)
    return totals


def share_usage(usage: dict[str, Any], rows: int) -> list[dict[str, Any]]:
    """Split one source row's tokens and cost among the rows made from it, so that the columns still sum to the bill."""
    if rows == 1:
        return [usage]
    shares: list[dict[str, Any]] = [{} for _ in range(rows)]
    for name, total in usage.items():
        units = None if total is None else round(total * 1e10) if name == "cost_usd" else total
        for at, share in enumerate(shares):
            part = None if units is None else (units + rows - 1 - at) // rows
            share[name] = part / 1e10 if name == "cost_usd" and part is not None else part
    return shares
