"""From the rows finished so far, what the rest will cost and yield."""

import math
import statistics
from dataclasses import dataclass

import datasets

from ..llm.usage import total_usage
from . import table


@dataclass(frozen=True)
class Estimate:
    """A figure for one row, with its 95% range."""

    low: float
    mean: float
    high: float


@dataclass(frozen=True)
class Projection:
    cost_usd: Estimate | None  # None where a price is unknown
    kept: Estimate


def project(rows: datasets.Dataset) -> Projection | None:
    costs, kept = [], 0
    for state, row in table.rows_of(rows):
        if state != table.PENDING and row["calls"]:
            costs.append(total_usage(row["calls"])["cost_usd"])
            kept += state == table.LIVE
    if not costs:
        return None
    return Projection(None if None in costs else _mean(costs), _share(kept, len(costs)))


def _mean(costs: list[float]) -> Estimate:
    """Student's interval on a log scale, since costs have a long tail upwards."""
    count, mean = len(costs), statistics.fmean(costs)
    if count == 1 or not mean:
        return Estimate(mean / 3, mean, mean * 3)
    spread = math.exp((1.96 + 2.5 / (count - 1)) * statistics.stdev(costs) / math.sqrt(count) / mean)
    return Estimate(mean / spread, mean, mean * spread)


def _share(kept: int, count: int) -> Estimate:
    """Wilson's interval."""
    z = 1.96
    centre = (kept + z * z / 2) / (count + z * z)
    half = z / (count + z * z) * math.sqrt(kept * (count - kept) / count + z * z / 4)
    return Estimate(max(0, centre - half), kept / count, min(1, centre + half))
