"""Get one role's requests answered by a live endpoint: reserve, wait for a slot, send, log, and retry."""

import asyncio
import itertools
import random
import time
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from ..core import Error, Pending, Role
from ..core.role import public_name
from .budget import Budget
from .connection import Connection
from .dialects import spell
from .faults import REJECTS_ROW, REMEDIES, Fault
from .limiter import Limiter, Slot
from .log import CallLog
from .prices import Price
from .reply import Reply
from .request import Request
from .stop import Stop

MAX_FAILURES = 8  # failed attempts before a row is left pending; a time-out counts as three
OUTAGE_FAILURES = 10  # failures in a row that mean the endpoint is at fault, not the rows
LONGEST_WAIT_S = 900


@dataclass
class Sender:
    role: Role
    connection: Connection
    price: Price | None
    limiter: Limiter
    budget: Budget
    log: CallLog
    stop: Stop
    _queue_order: "itertools.count[int]" = field(default_factory=itertools.count)
    _has_served: bool = False
    _failures: int = 0
    _failing_since: float = 0

    async def fetch(self, request: Request, key: str) -> Reply:
        """Return the reply once it is in the log; raise Pending if it cannot be had."""
        role, dialect = request.role, self.connection.endpoint.dialect
        fields, sent = spell(request, dialect)
        if dialect.takes_max_price and self.price:
            fields["provider"] = {"max_price": self.price.ceiling()}
        body, position, tries, failures = orjson.dumps(fields), next(self._queue_order), 0, 0
        while True:
            reply = Reply(key, role.max_tokens, public_name(role.model), dialect.name, sent)
            slot, fault = await self._attempt(body, position, reply, bool(request.effort))
            if not fault:
                self._has_served, self._failures = True, 0
                self.limiter.served(slot, (reply.prompt_tokens or 0) + (reply.completion_tokens or 0))
                return reply
            wait_s = fault.wait_s or min(0.25 * 2 ** min(tries, 5), 8) * random.uniform(0.5, 1)
            self._handle_fault(fault, slot, wait_s)
            tries += 1
            if fault.kind != "busy" and self._failures < OUTAGE_FAILURES:
                failures += 3 if fault.kind == "timeout" else 1
            if not self.stop.cause and (failures >= MAX_FAILURES or fault.kind == "bad_request"):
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
            fault = await self._send(body, reply, thinks)
            held = self._settle(entry, reply, fault, worst, len(body))
            await self.log.saved()
            return slot, fault
        finally:
            self.budget.release(worst or 0, held)

    async def _send(self, body: bytes, reply: Reply, thinks: bool) -> Fault | None:
        try:
            reply.read(await self.connection.complete(body, self.role.deadline_s), self.price, thinks)
        except Fault as fault:
            if fault.billed == "nothing":
                reply.prompt_tokens, reply.completion_tokens, reply.cost_usd = 0, 0, 0.0
            if fault.kind not in REJECTS_ROW:
                return fault
            reply.finish = fault.kind
        self.log.add(reply)
        return None

    def _settle(self, entry: int, reply: Reply, fault: Fault | None, worst: float | None, prompt_bytes: int) -> float:
        """Write what the attempt cost to the ledger, and return what it takes from the budget."""
        cost = reply.cost_usd
        if cost is None and fault:
            if fault.billed == "prompt" and self.price:
                worst = self.price.at_most(prompt_bytes, 0)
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
        now, endpoint = time.monotonic(), self.connection.endpoint
        self._failing_since = self._failing_since if self._failures else now
        self._failures += 1
        is_outage, is_overdue = self._failures >= OUTAGE_FAILURES, now - self._failing_since > self.role.patience_s
        message = f"{endpoint.name}, {self.role.name}: {fault.message.rstrip('.')}."
        if fault.kind in REMEDIES and (fault.kind != "bad_request" or (is_outage and not self._has_served)):
            key_env = endpoint.key_env or f"the variable that {self.role.name}.key_env names"
            self.stop.set(Error(f"{message} {REMEDIES[fault.kind].format(role=self.role.name, key_env=key_env)}"))
        elif wait_s > LONGEST_WAIT_S:
            self.stop.set(Pending("endpoint_down", f"{message} It asks for a wait of {wait_s / 60:.0f} minutes."))
        elif is_overdue and self.limiter.in_flight == 1 and (is_outage or fault.kind == "busy"):
            self.stop.set(Pending("endpoint_down", f"{message} No reply for {now - self._failing_since:.0f} s."))
        if fault.kind == "busy" or is_outage:
            self.limiter.refused(slot, wait_s)
        elif fault.kind == "timeout":
            self.limiter.timed_out()
        else:
            self.limiter.release()
