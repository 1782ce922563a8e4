"""From the rows finished so far, what the rest will cost and yield."""

import itertools
import math
import statistics
from dataclasses import dataclass

from datasets import Dataset

from ..core import KEPT, PENDING
from ..core.audit import share_interval
from ..core.usage import row_usage
from ..steps import table


@dataclass(frozen=True)
class Estimate:
    """A figure for one source row, with its 95% range."""

    low: float
    mean: float
    high: float


@dataclass(frozen=True)
class Projection:
    cost_usd: Estimate | None  # None where a price is unknown
    kept: Estimate


def project(rows: Dataset) -> Projection | None:
    costs, kept, read = [], 0, table.iter_rows(rows, ("source_index", "status", "calls"))
    for _, group in itertools.groupby(read, lambda row: row["source_index"]):
        statuses, calls = zip(*((row["status"], row["calls"]) for row in group), strict=True)
        if PENDING not in statuses and any(calls):
            costs.append(row_usage([call for each in calls for call in each])["cost_usd"])
            kept += KEPT in statuses
    if not costs:
        return None
    low, high = share_interval(kept, len(costs))
    return Projection(None if None in costs else _mean(costs), Estimate(low, kept / len(costs), high))


def _mean(costs: list[float]) -> Estimate:
    """Student's interval on a log scale, since costs have a long tail upwards."""
    count, mean = len(costs), statistics.fmean(costs)
    if count == 1 or not mean:
        return Estimate(mean / 3, mean, mean * 3)
    spread = math.exp((1.96 + 2.5 / (count - 1)) * statistics.stdev(costs) / math.sqrt(count) / mean)
    return Estimate(mean / spread, mean, mean * spread)
