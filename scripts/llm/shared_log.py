"""One call log, written by workers on other machines.

A worker waits for the log server's answer before it sends a call and after it gets the reply, just as a single process
waits for its disk. So a lost worker loses only the calls that it had in flight, and those stay in the ledger.
"""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

from .log import CallLog, Spend, read_entries
from .reply import Reply

Operation = tuple[Any, ...]
Send = Callable[[list[Operation]], Awaitable[dict[str, list[bytes]]]]


class LogServer:
    """Runs beside the log. It carries out workers' operations, and shares out what is left of the budget."""

    def __init__(self, log: CallLog, left_usd: float | None, workers: int) -> None:
        self._log, self._workers = log, workers
        self._share_usd = None if left_usd is None else left_usd / workers
        self._joined: dict[str, bool] = {}
        self._held_usd: defaultdict[str, float] = defaultdict(float)
        self._open: dict[tuple[str, int], tuple[int, float]] = {}

    def join(self, worker: str) -> float | None:
        """What a worker may spend. One that was restarted gets what remains of its own share."""
        has_share = self._joined.setdefault(worker, len(self._joined) < self._workers)
        self._open = {call: held for call, held in self._open.items() if call[0] != worker}
        return self._share_usd and (self._share_usd - self._held_usd[worker]) * has_share

    def carry_out(self, worker: str, operations: list[Operation]) -> dict[str, list[bytes]]:
        found = {}
        for name, *values in operations:
            if name == "find":
                found[values[0]] = self._log.entries(values[0])
            elif name == "add":
                self._log.add(values[0])
            else:
                self._enter(worker, name, *values)
        self._log.save()
        return found

    def _enter(self, worker: str, name: str, call: int, held_usd: float | None, billed_usd: float | None) -> None:
        entry, before_usd = self._open.pop((worker, call), (None, 0.0))
        self._held_usd[worker] += (held_usd or 0) - before_usd
        if name == "settle":
            self._log.settle(entry, billed_usd, held_usd)
        else:
            self._open[worker, call] = self._log.hold(held_usd, entry), held_usd or 0


class RemoteLog(CallLog):
    """A worker's side. Operations from one turn of the event loop travel together."""

    def __init__(self, send: Send, unbounded_calls: int) -> None:
        self._send, self._spend, self._calls = send, Spend(0, 0, 0, unbounded_calls), itertools.count(1)
        self._operations: list[Operation] = []
        self._sending: asyncio.Task[dict[str, list[bytes]]] | None = None

    async def find(self, key: str, max_tokens: int) -> tuple[list[Reply], bool]:
        self._operations.append(("find", key))
        return read_entries((await self._sent())[key], max_tokens)

    def add(self, reply: Reply) -> None:
        self._operations.append(("add", reply))

    def hold(self, worst_usd: float | None, entry: int | None = None) -> int:
        entry = entry or next(self._calls)
        self._operations.append(("hold", entry, worst_usd, None))
        return entry

    def settle(self, entry: int | None, billed_usd: float | None, held_usd: float | None) -> None:
        self._operations.append(("settle", entry, held_usd, billed_usd))

    def spend(self) -> Spend:
        return self._spend

    async def saved(self) -> None:
        await self._sent()

    def _sent(self) -> "asyncio.Task[dict[str, list[bytes]]]":
        self._sending = self._sending or asyncio.create_task(self._flush())
        return self._sending

    async def _flush(self) -> dict[str, list[bytes]]:
        operations, self._operations, self._sending = self._operations, [], None
        return await self._send(operations)
