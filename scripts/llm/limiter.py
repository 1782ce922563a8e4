"""Find how many calls a model will serve at once, and keep that many in flight.

The limit climbs quickly until the first refusal, and a refusal drops it to what is still in flight. From then on it
probes one slot higher: ever more rarely while the probes themselves are refused, ever more often while they are not.
So it rests at a real limit, follows one that moves, and shrugs off refusals that have nothing to do with load.
When nothing at all gets through, it waits as long as it is told and climbs afresh.
A server that queues never refuses; there the limit is what it can finish well inside the deadline.
"""

import asyncio
import heapq
import itertools
import time
from collections import deque
from dataclasses import dataclass

from ..core.role import Role

START = 4
SHUT_OUT = 4  # round trips in which every call is refused, before all calls wait
AFTER_REFUSAL = 4  # replies until the next probe, at least; a quota is otherwise pushed at without pause
RAREST_PROBE = 128  # replies between probes at a firm limit


@dataclass(slots=True)
class Slot:
    number: int
    tokens: int
    started: float
    is_probe: bool


class Limiter:
    def __init__(self, role: Role, ceiling: int, round_trip_s: float, neighbours: list["Limiter"]) -> None:
        self.role, self.ceiling, self._neighbours = role, ceiling, neighbours  # other roles on the same server
        self.limit, self.in_flight = START, 0
        self._tick_s = min(max(round_trip_s, 0.01), 1)  # a refusal takes about this long to come back
        self._climbing, self._is_shut_out, self._clear_probes = True, False, 0
        self._probe_every, self._since_probe, self._probe_due = 1, 0, False
        self._finishable, self._quickest_s = float(START), role.deadline_s
        self._finished_at: deque[float] = deque(maxlen=256)
        self._paused_until = self._next_request_at = self._next_token_at = 0.0
        self._waiting: list[tuple[int, int, asyncio.Future[Slot | None]]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._cpu_share, self._clocks = 0.0, (time.monotonic(), time.thread_time())
        self._numbers, self._refused, self._rounds, self._round_began = itertools.count(), -2, 0, 0.0
        self._pace = self._most_finishable = self._asked_wait_s = 0.0
        self._closed = False

    async def acquire(self, place: int, tokens: int) -> Slot | None:
        """Wait for a slot, lowest place first, so that a retry keeps its turn. None means the build is stopping."""
        if self._closed:
            return None
        if not self.in_flight and not self._waiting:  # time spent idle says nothing about the server's pace
            if not self._pace:  # a server that was this quick for another role is no one-slot machine
                self._finishable = max([START, *(other._most_finishable / 1000 for other in self._neighbours)])
            self._finished_at.clear()
            self._finished_at.append(time.monotonic())
        turn: asyncio.Future[Slot | None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (place, tokens, turn))
        self._admit()
        return await turn

    def served(self, slot: Slot, tokens_used: int | None) -> None:
        now = time.monotonic()
        if self.role.tpm and tokens_used:
            self._next_token_at -= (slot.tokens - tokens_used) * 60 / self.role.tpm
        self._measure_pace(now, now - slot.started)
        self._since_probe += 1
        if not self._climbing and not self._is_ending() and self._since_probe >= self._probe_every and self._is_full():
            self.limit += 1
            self._probe_every, self._since_probe, self._probe_due = max(1, self._probe_every // 2), 0, True
            self._clear_probes += 1
            self._climbing = self._probe_every == 1 and self._clear_probes > 4 + self.limit // 8  # the refusal is past
        self.release()

    def refused(self, slot: Slot, wait_s: float) -> None:
        now, others = time.monotonic(), self.in_flight - 1
        self._asked_wait_s, self._climbing = wait_s, False
        self.limit = max(1, min(self.limit, others - others // 12 * self._is_ending()))
        self._tick_s, self._clear_probes = min(max(now - slot.started, 0.01), 1), 0
        if slot.is_probe:
            self._probe_every, self._since_probe = min(RAREST_PROBE, self._probe_every * 8), 0
        self._probe_every = max(self._probe_every, AFTER_REFUSAL)
        if slot.number > self._refused + 1:  # some call got through since the last refusal
            self._rounds = 0
        if slot.started >= self._round_began:
            self._rounds, self._round_began = self._rounds + 1, now
        self._refused = max(self._refused, slot.number)
        if not others or self._rounds >= SHUT_OUT:  # not a matter of slots, but of a quota's window or an outage
            self._paused_until, self._is_shut_out = now + wait_s, True
        self.release()

    def timed_out(self) -> None:
        self._finishable = max(1, min(self._finishable, self.in_flight / 2))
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

    def _measure_pace(self, now: float, took_s: float) -> None:
        """By Little's law, pace times an acceptable wait is how many calls may be out. Few replies say little."""
        self._quickest_s = min(self._quickest_s, took_s)
        acceptable_s = self._quickest_s + (self.role.deadline_s - self._quickest_s) / 3
        count = len(self._finished_at)
        self._pace = count / max(now - self._finished_at[0], 1e-6)
        estimate = self._pace * acceptable_s
        trusted = estimate * count / (count + 16)
        self._finishable = max(trusted, min(self._finishable, estimate + START / count), 1)
        self._most_finishable = max(self._most_finishable, trusted)
        self._finished_at.append(now)

    def _is_ending(self) -> bool:
        """Near the end of a step, a refused call's wait would outlast all the other calls, so it pays to aim low."""
        return len(self._waiting) < min(self.ceiling * 1.5, self._pace * self._asked_wait_s)

    def _is_full(self) -> bool:
        """Whether the limit is all that holds calls back."""
        is_binding = bool(self._waiting) and self.limit <= self.in_flight < min(self._finishable, self.ceiling)
        return is_binding and self._busy_share() < 0.85

    def _busy_share(self) -> float:
        """When this thread is the limit, more calls in flight only queue up here and reach the server in bursts."""
        now = time.monotonic()
        if now - self._clocks[0] > 0.008:
            cpu = time.thread_time()
            self._cpu_share, self._clocks = (cpu - self._clocks[1]) / (now - self._clocks[0]), (now, cpu)
        return self._cpu_share

    def _admit(self) -> None:
        now = time.monotonic()
        while self._waiting and self.in_flight < min(self.limit, self._finishable, self.ceiling):
            opens_at = max(self._paused_until, self._next_request_at, self._next_token_at)
            if opens_at > now:
                self._wake_in(min(opens_at - now, 1))
                return
            if self._is_shut_out:  # try with one call, and climb from there
                self.limit, self._climbing, self._is_shut_out, self._probe_every = self.in_flight + 1, True, False, 1
            _, tokens, turn = heapq.heappop(self._waiting)
            if turn.cancelled():
                continue
            self.in_flight += 1
            is_probe = self._probe_due and self.in_flight == self.limit
            self._probe_due &= not is_probe
            if self.role.rpm:
                self._next_request_at = now + 60 / self.role.rpm
            if self.role.tpm:
                self._next_token_at = now + tokens * 60 / self.role.tpm
            turn.set_result(Slot(next(self._numbers), tokens, now, is_probe))
        if self._climbing and self._waiting and self.limit <= self.in_flight:
            self._wake_in(self._tick_s)

    def _wake_in(self, delay_s: float) -> None:
        if not self._timer:
            self._timer = asyncio.get_running_loop().call_later(delay_s, self._wake)

    def _wake(self) -> None:
        self._timer = None
        if self._climbing and self._is_full():
            self.limit += 2 + self.limit // 8
        self._admit()
