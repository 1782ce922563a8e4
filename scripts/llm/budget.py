"""A hard cap on spending: a call starts only if its worst case fits."""

import asyncio

from ..core import Pending


class Budget:
    def __init__(self, cap_usd: float | None, spent_usd: float) -> None:
        self.cap_usd, self.spent_usd = cap_usd, spent_usd
        self._reserved_usd, self._calls = 0.0, 0
        self._lock, self._released = asyncio.Lock(), asyncio.Event()

    @property
    def left_usd(self) -> float:
        return float("inf") if self.cap_usd is None else self.cap_usd - self.spent_usd

    async def reserve(self, worst_usd: float) -> None:
        if self.cap_usd is not None:
            async with self._lock:
                while self._calls and self._reserved_usd + worst_usd > self.left_usd:
                    self._released.clear()
                    await self._released.wait()
                if worst_usd > (left := max(self.left_usd, 0)):
                    raise Pending("budget", f"${left:.4f} of the budget is left, and a call may cost ${worst_usd:.4f}.")
        self._reserved_usd += worst_usd
        self._calls += 1

    def release(self, worst_usd: float, spent_usd: float) -> None:
        self._reserved_usd -= worst_usd
        self._calls -= 1
        self.spent_usd += spent_usd
        self._released.set()
