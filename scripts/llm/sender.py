"""Get one role's requests answered by a live endpoint: reserve, wait for a slot, send, log, and retry."""

import asyncio
import itertools
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from ..core import Error, Pending, Role
from ..core.role import public_name
from .blame import RUN, Blame
from .budget import Budget
from .connection import Connection
from .dialects import spell
from .faults import MAY_BE_THE_ROWS, REJECTS_ROW, REMEDIES, Fault
from .limiter import Limiter, Slot
from .log import CallLog
from .prices import Price
from .reply import Reply
from .request import Request
from .stop import Stop

MAX_FAILURES = 8  # failed attempts before a row is left pending; a time-out counts as three
LONGEST_WAIT_S = 900  # that an endpoint may ask for, unless there is patience for more
FIRST_PATIENCE_S = 90  # with an endpoint that has not yet given a reply
FASTEST_TOKENS_PER_S = 5000  # above what any host writes


@dataclass
class Sender:
    role: Role
    connection: Connection
    price: Price | None
    limiter: Limiter
    budget: Budget
    log: CallLog
    stop: Stop
    say: Callable[[str], None]
    has_worked_before: bool = False  # in an earlier build
    _blame: Blame = field(default_factory=Blame)
    _queue_order: "itertools.count[int]" = field(default_factory=itertools.count)
    _has_served: bool = False
    _failures: int = 0
    _first_refusals: int = 0  # among the first RUN requests
    _failing_since: float = 0

    async def fetch(self, request: Request, key: str) -> Reply:
        """Return the reply once it is in the log; raise Pending if it cannot be had."""
        with self._blame.request():
            return await self._fetch(request, key)

    async def _fetch(self, request: Request, key: str) -> Reply:
        role, dialect = request.role, self.connection.endpoint.dialect
        fields, sent = spell(request, dialect)
        if dialect.takes_max_price and self.price:
            fields["provider"] |= {"max_price": self.price.ceiling()}
        body, position, tries, failures = orjson.dumps(fields), next(self._queue_order), 0, 0
        while True:
            reply = Reply(key, role.max_tokens, public_name(role.model), dialect.name, sent)
            slot, fault = await self._attempt(body, position, reply, bool(request.effort))
            if not fault:
                self._has_served, self._failures = True, 0
                self._blame.served(slot.started)
                self.limiter.served(slot, (reply.prompt_tokens or 0) + (reply.completion_tokens or 0))
                return reply
            if fault.kind in MAY_BE_THE_ROWS:
                return await self._refused(reply, fault, slot, position)
            wait_s = fault.wait_s or min(0.25 * 2 ** min(tries, 5), 8) * random.uniform(0.5, 1)
            self._handle_fault(fault, slot, wait_s)
            tries += 1
            if fault.kind != "busy" and self._failures < RUN:
                failures += 3 if fault.kind == "timeout" else 1
            if not self.stop.cause and failures >= MAX_FAILURES:
                raise Pending("provider", fault.message)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stop.event.wait(), wait_s)

    async def _attempt(self, body: bytes, position: int, reply: Reply, thinks: bool) -> tuple[Slot, Fault | None]:
        self.stop.check()
        # An upper bound: a byte is at most one token, and the body's JSON syntax is longer than any chat template.
        worst = self.price.at_most(len(body), reply.max_tokens) if self.price else None
        try:
            await self.budget.reserve(worst or 0)
        except Pending as spent:
            self.stop.set(spent)
            raise
        held = 0.0
        try:
            slot = await self.limiter.acquire(position, len(body) // 3 + reply.max_tokens)
            self.stop.check()
            assert slot
            if worst is None and self.connection.endpoint.is_free:
                worst = 0
            entry = self.log.hold(worst)
            await self.log.saved()
            sent_at = time.time()
            fault = await self._send(body, reply, thinks, sent_at)
            held = self._settle(entry, reply, fault, worst, len(body), time.time() - sent_at)
            await self.log.saved()
            return slot, fault
        finally:
            self.budget.release(worst or 0, held)

    async def _send(self, body: bytes, reply: Reply, thinks: bool, sent_at: float) -> Fault | None:
        try:
            completion = await self.connection.complete(body, self.role.deadline_s)
            reply.read(completion, self.price and self.price.between(sent_at, time.time()), thinks)
        except Fault as fault:
            if fault.billed == "nothing":
                reply.prompt_tokens, reply.completion_tokens, reply.cost_usd = 0, 0, 0.0
            return fault
        self.log.add(reply)
        return None

    async def _refused(self, reply: Reply, fault: Fault, slot: Slot, position: int) -> Reply:
        """A refusal costs only its row, unless every row gets one. Only one that is the row's own is logged."""
        self.limiter.release()
        self._first_refusals += position < RUN
        is_unproven = fault.kind in REMEDIES and not (self._has_served or self.has_worked_before)
        if is_unproven and self._first_refusals == RUN:
            self._fail(fault)
        is_the_rows = await self._blame.is_the_rows(slot.started)
        if is_unproven and not self._has_served and (fault.kind != "bad_request" or not is_the_rows):
            self._fail(fault)
        elif not is_the_rows:
            self.stop.set(Pending("provider", f"{self._describe(fault)} {RUN} or more calls in a row were refused."))
        elif fault.kind in REJECTS_ROW and not self.stop.cause:
            reply.finish = fault.kind
            self.log.add(reply)
            await self.log.saved()
            return reply
        raise Pending("provider", fault.message)

    def _settle(
        self, entry: int, reply: Reply, fault: Fault | None, worst: float | None, prompt_bytes: int, seconds: float
    ) -> float:
        """Write what the attempt cost to the ledger, and return what it takes from the budget."""
        cost = reply.cost_usd
        if cost is None and fault:
            if fault.billed != "all" and self.price:
                written = int(seconds * FASTEST_TOKENS_PER_S) if fault.billed == "time" else 0
                worst = self.price.at_most(prompt_bytes, min(written, reply.max_tokens))
            self.log.hold(worst, entry)
            return worst or 0
        held = worst if cost is None else cost
        self.log.settle(entry, cost, held)
        if self.budget.cap_usd is not None and (cost or 0) > (worst or 0):
            message = f"A call cost ${cost:.4f} where its worst case was ${worst:.4f}, so the budget cannot be kept."
            self.stop.set(Error(f"{message} Give the real price as {self.role.name}.price_in and price_out."))
        return held or 0

    def _handle_fault(self, fault: Fault, slot: Slot, wait_s: float) -> None:
        """Slow down, or stop the build, as the fault calls for."""
        now, message = time.monotonic(), self._describe(fault)
        self._failing_since = self._failing_since if self._failures else now
        self._failures += 1
        is_outage, waited_s = self._failures >= RUN, now - self._failing_since
        patience_s = self.role.patience_s if self._has_served else min(self.role.patience_s, FIRST_PATIENCE_S)
        if fault.kind in REMEDIES:
            self._fail(fault)
        elif wait_s > max(patience_s, LONGEST_WAIT_S):
            self.stop.set(Pending("endpoint_down", f"{message} It asks for a wait of {wait_s / 60:.0f} minutes."))
        elif self.limiter.in_flight == 1 and (is_outage or fault.kind == "busy"):
            if waited_s > patience_s:
                self.stop.set(Pending("endpoint_down", f"{message} No reply for {waited_s:.0f} s."))
            elif is_outage:
                self.say(f"no reply for {waited_s:.0f} s, waiting up to {patience_s:.0f} s ({fault.message[:60]})")
        if fault.kind == "busy" or is_outage:
            self.limiter.refused(slot, wait_s)
        elif fault.kind == "timeout":
            self.limiter.timed_out()
        else:
            self.limiter.release()

    def _describe(self, fault: Fault) -> str:
        return f"{self.connection.endpoint.name}, {self.role.name}: {fault.message.rstrip('.')}."

    def _fail(self, fault: Fault) -> None:
        key_env = self.connection.endpoint.key_env or f"the variable that {self.role.name}.key_env names"
        remedy = REMEDIES[fault.kind].format(role=self.role.name, key_env=key_env)
        self.stop.set(Error(f"{self._describe(fault)} {remedy}"))
