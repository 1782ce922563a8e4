"""Run the limiter against a simulated server on a fake clock. A run is seeded and gives the same figures every time."""

import asyncio
import heapq
import random
import selectors
from collections import Counter
from dataclasses import dataclass, field
from unittest.mock import patch

from rowsmith.core.role import Role
from rowsmith.llm.limiter import Limiter

RESERVED_TOKENS, USED_TOKENS = 4000, 1000  # for each call


class FakeClock(selectors.SelectSelector):
    """Where an event loop would sleep until its next timer, this moves the time forward."""

    now = slept = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Deadlock: every task is waiting and no timer is set."
        assert self.now < 1e6, "The run does not end."
        self.now += timeout
        self.slept += timeout
        return []


@dataclass
class Server:
    slots: int = 10**6
    queues: bool = False  # calls beyond the slots wait, instead of getting a 429
    later_slots: dict[float, int] = field(default_factory=dict)  # by the time at which the change happens
    random_429s: float = 0
    random_503s: float = 0
    calls_per_minute: int = 10**9
    round_trip_s: float = 0.002
    retry_after_s: float | None = 1
    work_s: float = 0
    peak: int = 0
    counts: Counter = field(default_factory=Counter)
    arrivals: list[float] = field(default_factory=list)
    _ends: list[float] = field(default_factory=list)
    _by_minute: Counter = field(default_factory=Counter)

    def receive(self, now, work_s, dice):
        """Return the status, the seconds until it is sent, and the Retry-After."""
        self.arrivals.append(now)
        while self._ends and self._ends[0] <= now:
            heapq.heappop(self._ends)
        slots = [self.slots, *(slots for at, slots in self.later_slots.items() if at <= now)][-1]
        is_full = len(self._ends) >= slots
        if self._by_minute[now // 60] >= self.calls_per_minute:
            return "429", 0, self.retry_after_s and 60 - now % 60
        if (is_full and not self.queues) or dice.random() < self.random_429s:
            return "429", 0, self.retry_after_s
        if dice.random() < self.random_503s:
            return "503", 0, None
        end = (heapq.heappop(self._ends) if is_full else now) + work_s
        heapq.heappush(self._ends, end)
        self._by_minute[now // 60] += 1
        self.work_s, self.peak = self.work_s + work_s, max(self.peak, len(self._ends))
        return "200", end - now, None

    @property
    def share_refused(self):
        return self.counts["429"] / self.counts.total()


def quick(dice):
    return 0.06 * dice.lognormvariate(0, 0.7)


def long_tailed(dice):
    return dice.choices([0.3, 0.9, 2.5], [5, 4, 1])[0] * dice.lognormvariate(0, 0.7)


def on_fake_clock(main):
    """Run `main(clock)` and return its result."""
    clock = FakeClock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    busy_time = patch("time.process_time", lambda: clock.now - clock.slept)
    with busy_time, asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(main(clock))


def simulate(server, rows, steps=(long_tailed,), *, scale=1, cpu_s=0.0, seed=0, **settings):
    """Make a call for each row in each step, and return the seconds taken. Each step has a limiter of its own."""
    role, dice = Role(model="any", **settings), random.Random(seed)

    async def call(clock, limiter, place, work_s):
        for tries in range(1000):
            slot = await limiter.acquire(place, RESERVED_TOKENS)
            clock.now += cpu_s / 2
            status, took_s, retry_after_s = server.receive(clock.now, work_s, dice)
            status = "timeout" if took_s > role.deadline_s else status
            await asyncio.sleep(min(took_s, role.deadline_s) + server.round_trip_s)
            clock.now += cpu_s / 2
            server.counts[status] += 1
            if status == "200":
                return limiter.served(slot, USED_TOKENS)
            wait_s = retry_after_s or min(0.25 * 2**tries, 8) * dice.uniform(0.5, 1)
            if status == "429":
                limiter.refused(slot, wait_s)
            elif status == "timeout":
                limiter.timed_out()
            else:
                limiter.release()
            await asyncio.sleep(wait_s)
        raise AssertionError("A call never got through.")

    async def work(clock, limiter, calls):
        for place, work_s in calls:
            await call(clock, limiter, place, work_s)

    async def main(clock):
        work_dice = random.Random(f"work {seed}")
        for step in steps:
            limiter = Limiter(role, role.max_concurrency, server.round_trip_s)
            calls = enumerate([scale * step(work_dice) for _ in range(rows)])
            await asyncio.gather(*(work(clock, limiter, calls) for _ in range(2 * role.max_concurrency)))
        return clock.now

    return on_fake_clock(main)
