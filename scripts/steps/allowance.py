"""Under a budget, decide which rows a step may pay for, so that the money buys finished rows.

Each step runs over all the rows before the next one starts. Left alone, the early steps could use up the budget on
rows that the later ones cannot finish.
"""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..core import PENDING, Row
from ..llm.client import Client

BLIND_SHARE = 0.6  # until a whole row's cost is known, a role may spend this much of its likely part of the budget
BLIND_ROWS = 8  # rows that a step may start before it is known what one costs
OPEN_ROW_MARGIN = 1.25  # rows in flight may cost more than the mean
# If the money may just cover every row, try: stopping short costs a whole further round, and the next step can still
# take fewer. If it clearly will not, aim low: a further round spends what is left.
ALL_ROWS_WITHIN, SOME_ROWS_WITHIN = 1.05, 0.85


class Allowance:
    """What a source row costs in each step. It is changed only on the event loop of the calls."""

    def __init__(self, client: Client, unpaid: set[int]) -> None:
        self.client, self.budget, self.unpaid, self.start_usd = client, client.budget, unpaid, client.budget.left_usd
        self.roles_used: set[str] = set()
        self.costs: dict[str, float] | None = None  # in the order of the steps
        self.changed, self.refused = asyncio.Event(), 0

    @property
    def blind_usd(self) -> float:
        """A role's likely part of the budget is told from what its longest reply costs beside the other roles'."""
        longest = self.client.longest_replies_usd()
        used = sum(usd for role, usd in longest.items() if role in self.roles_used)
        return BLIND_SHARE * self.start_usd * used / (sum(longest.values()) or 1)

    def learn(self, costs: dict[str, float]) -> None:
        self.costs = costs
        self.changed.set()


class StepAllowance:
    def __init__(self, allowance: Allowance, step: str, source_indexes: Iterable[int]) -> None:
        """`source_indexes` are those of the step's kept rows, in the order of their ids."""
        unpaid = dict.fromkeys(index for index in source_indexes if index in allowance.unpaid)
        self._places = {index: place for place, index in enumerate(unpaid)}
        self._allowance, self._step, self._left_usd = allowance, step, allowance.budget.left_usd
        self._open = self._done = self._admitted = 0
        self._done_usd = 0.0

    async def admit(self, source_index: int) -> bool:
        allowance, is_unpaid = self._allowance, source_index in self._places
        while is_unpaid and (is_admitted := self._decide(source_index)) is None:
            allowance.changed.clear()
            await allowance.changed.wait()
        is_admitted = not is_unpaid or bool(is_admitted)
        self._open, self._admitted = self._open + 1, self._admitted + (is_unpaid and is_admitted)
        allowance.refused += not is_admitted
        return is_admitted

    async def wait_for_costs(self) -> None:
        while self._allowance.costs is None:
            self._allowance.changed.clear()
            await self._allowance.changed.wait()

    def finish(self, calls: list[Row]) -> None:
        self._allowance.roles_used.update(call["role"] for call in calls)
        self._done_usd += sum(call["cost_usd"] or 0 for call in calls if call.get("step") == self._step)
        self._open, self._done = self._open - 1, self._done + 1
        self._allowance.changed.set()

    def covers(self, source_index: int) -> bool:
        """Whether the money at the start of this step finishes the rows up to this one."""
        row_usd = sum(self._costs())
        covers_all = len(self._places) * row_usd <= ALL_ROWS_WITHIN * self._left_usd
        return covers_all or self._places.get(source_index, 0) * row_usd <= SOME_ROWS_WITHIN * self._left_usd

    def _decide(self, source_index: int) -> bool | None:
        """None until more is known. Rows that were admitted earlier keep the money for their later steps."""
        if self._allowance.costs is None:
            return self._may_start_blind() or None
        here_usd, later_usd = self._costs()
        if not (covers := self.covers(source_index)) or not later_usd:
            return covers
        # A call starts only if its worst case fits, so that much of the budget is never spent.
        spare_usd = self._allowance.budget.left_usd - max(
            self._allowance.client.longest_replies_usd().values(), default=0
        )
        spare_usd -= (self._admitted + 1) * later_usd + here_usd
        if spare_usd >= self._open * here_usd * OPEN_ROW_MARGIN or not self._admitted:
            return True
        return None if self._open and spare_usd > 0 else False

    def _costs(self) -> tuple[float, float]:
        """What a source row costs in this step, and in the steps after it."""
        costs = self._allowance.costs or {}
        later = list(costs)[list(costs).index(self._step) + 1 :] if self._step in costs else list(costs)
        return costs.get(self._step, 0), sum(costs[step] for step in later)

    def _may_start_blind(self) -> bool:
        expected = self._open * self._done_usd / self._done if self._done else math.inf
        spent = self._allowance.start_usd - self._allowance.budget.left_usd
        return spent + expected <= self._allowance.blind_usd or self._open + self._done < BLIND_ROWS


def costs_by_step(rows: Iterable[Row]) -> tuple[dict[str, float], int]:
    """The mean cost of a source row in each step that it reached, and how many finished rows that is from."""
    by_row, pending = defaultdict[int, dict[str, tuple[str, float]]](dict), set()
    for row in rows:
        pending |= {row["source_index"]} if row["status"] == PENDING else set()
        by_row[row["source_index"]] |= {call["key"]: (call["step"], call["cost_usd"] or 0) for call in row["calls"]}
    finished = sorted(
        (calls for index, calls in by_row.items() if calls and index not in pending), key=len, reverse=True
    )
    totals, counts = defaultdict[str, float](float), Counter[str]()
    for calls in finished:
        counts.update({step for step, _ in calls.values()})
        for step, usd in calls.values():
            totals[step] += usd
    return {step: total / counts[step] for step, total in totals.items()}, len(finished)
