"""Find how many calls a model will serve at once, and keep that many in flight.

The concurrency limit rises once per round trip. A 429 lowers it to the calls still in flight, and it rises again
after a backoff. A server that queues calls sends no 429, so a second limit keeps its queue well inside the deadline.
"""

import asyncio
import heapq
import time
from dataclasses import dataclass

from ..core import Role

START = 4  # calls in flight before the first reply
LONGEST_BACKOFF_S = 8
SHORT_WAIT_S = 2  # a wait this short is no reason to pause the other calls


@dataclass(slots=True)
class Slot:
    tokens: int
    started: float
    in_flight: int  # when the call started, itself included


class Limiter:
    def __init__(self, role: Role, ceiling: int, round_trip_s: float) -> None:
        self.role, self._ceiling, self.in_flight = role, ceiling, 0
        self._loop, self._closed = asyncio.get_running_loop(), False
        self._waiting: list[tuple[int, int, asyncio.Future[Slot | None]]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._limit, self._step, self._pause_below = START, START, 0.0  # the step is 0 during a backoff
        self._round_trip_s, self._backoff_s, self._raise_at = round_trip_s, 0.0, 0.0
        self._deadline_limit, self._quickest_s = float(START), role.deadline_s
        self._next_request_at = self._next_token_at = 0.0
        self._clocks = self._loop.time(), time.process_time()

    async def acquire(self, place: int, tokens: int) -> Slot | None:
        """Wait for a slot, lowest place first, so that a retry keeps its turn. None means the build is stopping."""
        if self._closed:
            return None
        turn: asyncio.Future[Slot | None] = self._loop.create_future()
        heapq.heappush(self._waiting, (place, tokens, turn))
        self._admit()
        return await turn

    def served(self, slot: Slot, tokens_used: int | None) -> None:
        if self.role.tpm and tokens_used:
            self._next_token_at -= (slot.tokens - tokens_used) * 60 / self.role.tpm
        took_s = max(self._loop.time() - slot.started, 0.001)
        self._quickest_s = min(self._quickest_s, took_s)
        acceptable_s = self._quickest_s + (self.role.deadline_s - self._quickest_s) / 4
        estimate = slot.in_flight * acceptable_s / took_s  # in a queue, latency is proportional to the calls in flight
        # One reply may be lucky, so use a moving average, or a small part of the estimate if that is more.
        self._deadline_limit = max(self._deadline_limit ** (7 / 8) * estimate ** (1 / 8), estimate / 16, 1)
        self.release()

    def refused(self, slot: Slot, wait_s: float) -> None:
        now = self._loop.time()
        self._limit, self._round_trip_s = min(self._limit, self.in_flight - 1), now - slot.started
        if self._step:  # each raise halves the backoff, so it doubles when the first raise is refused
            self._backoff_s = min(max(4 * self._backoff_s, wait_s), LONGEST_BACKOFF_S)
            self._step, self._raise_at = 0, now + max(self._backoff_s, wait_s)
            self._pause_below = self._limit * 0.75
        elif self._limit < self._pause_below and wait_s > SHORT_WAIT_S:
            # Sending fewer calls did not help: a quota is used up, or the server is down. All calls wait.
            self._limit, self._raise_at = 0, now + wait_s
        self.release()

    def timed_out(self) -> None:
        self._deadline_limit = max(1, min(self._deadline_limit, self.in_flight / 2))
        self.release()

    def release(self) -> None:
        self.in_flight -= 1
        self._admit()

    def close(self) -> None:
        self._closed = True
        for _, _, turn in self._waiting:
            if not turn.done():
                turn.set_result(None)
        self._waiting.clear()

    def _is_cpu_bound(self, now: float) -> bool:
        """Then more calls in flight would only queue up in this process, and reach the server in bursts."""
        (then, cpu_then), self._clocks = self._clocks, (now, time.process_time())
        return self._clocks[1] - cpu_then > 0.9 * (now - then)

    def _admit(self) -> None:
        """Start every call that may start now, and set a timer if only time holds back the next one."""
        now = self._loop.time()
        while self._waiting and self.in_flight < min(self._deadline_limit, self._ceiling):
            is_full = self.in_flight >= self._limit
            start_at = max(self._next_request_at, self._next_token_at, self._raise_at if is_full else 0)
            if start_at > now:
                if self._timer:
                    self._timer.cancel()
                self._timer = self._loop.call_at(start_at, self._admit)
                return
            if is_full and self._is_cpu_bound(now):
                self._raise_at, self._step = now + 0.02, min(self._step, 4)
                continue
            if is_full:
                self._step = min(2 * self._step or 1, 2 + self.in_flight // 4)
                self._limit, self._backoff_s = self.in_flight + self._step, self._backoff_s / 2
                self._raise_at = now + min(1.5 * self._round_trip_s + 0.01, 1)  # long enough for a 429 to come back
            _, tokens, turn = heapq.heappop(self._waiting)
            if turn.cancelled():
                continue
            self.in_flight += 1
            self._next_request_at = now + 60 / self.role.rpm if self.role.rpm else 0
            self._next_token_at = now + tokens * 60 / self.role.tpm if self.role.tpm else 0
            turn.set_result(Slot(tokens, now, self.in_flight))
