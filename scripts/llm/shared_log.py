"""One call log, written by workers on other machines.

A worker waits for the log server before it sends a call and after it gets the reply, just as a single process waits
for its disk. So a lost worker loses only the calls that it had in flight, and those stay in the ledger.
"""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from .log import CHECKPOINT_S, CallLog, Spend, read_entries
from .reply import Reply

Operation = tuple[Any, ...]  # the name of a CallLog method, and its arguments


class LogServer:
    """Runs beside the log. It carries out workers' operations, and divides what is left of the budget among them."""

    def open(self, path: Path, left_usd: float | None, workers: int, job: Any) -> None:
        self._log, self._workers, self._job, self._is_halted = CallLog(path), workers, job, False
        self._share_usd, self._held_usd = left_usd and left_usd / workers, dict[str, dict[int, float]]()
        self._checkpoint_due = 0.0

    def join(self, worker: str) -> tuple[Any, float | None, Spend]:
        """The job, and what the worker may spend. One that was restarted gets what remains of its own share."""
        held_usd = sum(self._held_usd.setdefault(worker, {}).values())
        has_share = list(self._held_usd).index(worker) < self._workers
        return self._job, self._share_usd and (self._share_usd - held_usd) * has_share, self._log.spend()

    def carry_out(self, worker: str, operations: list[Operation]) -> tuple[list[Any], bool]:
        results = [getattr(self._log, name)(*values) for name, *values in operations]
        self._held_usd[worker] |= {values[0]: values[2] or 0 for name, *values in operations if name == "enter"}
        self._log.save()
        if time.monotonic() >= self._checkpoint_due:
            self._checkpoint_due = time.monotonic() + CHECKPOINT_S
            self._log.checkpoint()
        return results, self._is_halted

    def halt(self) -> None:
        self._is_halted = True


class RemoteLog(CallLog):
    """A worker's side. Operations from one turn of the event loop travel together."""

    def __init__(self, send: Callable[[list[Operation]], Awaitable[list[Any]]], spend: Spend) -> None:
        self._send, self._spend, self._operations = send, Spend(0, 0, 0, spend.unbounded_calls), list[Operation]()
        self._sending: asyncio.Task[list[Any]] | None = None

    async def find(self, key: str, max_tokens: int) -> tuple[list[Reply], bool]:
        at = len(self._operations)
        self._operations.append(("entries", key))
        return read_entries((await self.saved())[at], max_tokens)

    def add(self, reply: Reply) -> None:
        self._operations.append(("add", reply))

    def enter(self, entry: int | None, billed_usd: float | None, held_usd: float | None, is_settled: bool) -> int:
        entry = entry or secrets.randbits(62)  # so that workers need not agree on numbers
        self._operations.append(("enter", entry, billed_usd, held_usd, is_settled))
        return entry

    def spend(self) -> Spend:
        return self._spend

    def checkpoint(self) -> None:
        """The file is the log server's to look after."""

    async def saved(self) -> Any:
        self._sending = self._sending or asyncio.create_task(self._flush())
        return await self._sending

    async def _flush(self) -> list[Any]:
        operations, self._operations, self._sending = self._operations, [], None
        return await self._send(operations)
