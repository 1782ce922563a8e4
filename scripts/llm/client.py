"""Answer requests from the call log, and fill the log from the endpoints when it has no answer."""

import asyncio
import resource
import sqlite3
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import uvloop

from ..errors import Error, Pending, UsageError
from .batch import BatchFiles
from .budget import Budget
from .endpoint import Endpoint
from .limiter import Limiter
from .local import LocalServer
from .log import CallLog
from .prices import find_price
from .reply import Reply
from .request import Request, Role
from .stop import Stop

if TYPE_CHECKING:
    from .connection import Connection
    from .lane import Lane

T = TypeVar("T")


@dataclass(frozen=True)
class Access:
    """Where each role's calls go, and how much the folder may have spent in all. No endpoints means replay only."""

    endpoints: dict[str, Endpoint]
    cap_usd: float | None = None


class Client:
    """Lives on one event loop in a thread of its own, because `datasets.map` stops its loop while it writes."""

    def __init__(self, roles: dict[str, Role], access: Access, log: CallLog, folder: Path) -> None:
        self.roles, self.log, self.stop = roles, log, Stop()
        self.budget = Budget(access.cap_usd, log.spend().held_usd)
        self.may_ask = bool(access.endpoints)
        self.endpoints, self._folder = access.endpoints, folder
        self._names = {id(role): name for name, role in roles.items()}
        uses_batch = any(endpoint.url == "batch" for endpoint in access.endpoints.values())
        self.batch = BatchFiles(folder / "batch", log) if uses_batch else None
        self._connections: dict[tuple[str, str, str], Connection] = {}
        self._server: LocalServer | None = None
        self._lanes: dict[str, Lane] = {}
        self._connecting: asyncio.Task[None] | None = None
        self._asking: dict[str, asyncio.Event] = {}
        self.loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="rowsmith-calls", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def name_of(self, role: Role) -> str:
        return self._names[id(role)]

    async def replies(self, request: Request) -> list[Reply]:
        """The request's reply, after any that were paid for under a lower token cap."""
        key = request.key()
        while asking := self._asking.get(key):  # another row has the same request in flight
            await asking.wait()
        asking = self._asking[key] = asyncio.Event()
        try:
            replies, is_answered = await self.log.find(key, request.role.max_tokens)
            if is_answered:
                return replies
            if not self.may_ask:
                self.stop.check()
                raise Pending("no_reply")
            return [*replies, await self._ask(request, key)]
        except sqlite3.Error as error:
            self.stop.set(Error(f"The call log cannot be written ({error}). Make room on its disk and build again."))
            raise Pending("stopped") from None
        finally:
            del self._asking[key]
            asking.set()

    def close(self) -> None:
        self.submit(self._hang_up()).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
        if self._server:
            self._server.close()
        if self.batch:
            self.batch.close()

    async def _ask(self, request: Request, key: str) -> Reply:
        name = self.name_of(request.role)
        if self.batch and self.endpoints[name].url == "batch":
            self.batch.add(name, request, key, self.endpoints[name].dialect)
            raise Pending("batch")
        self.stop.check()
        self._connecting = self._connecting or asyncio.create_task(self._connect())
        await self._connecting
        self.stop.check()
        return await self._lanes[name].fetch(request, key)

    async def _connect(self) -> None:
        """Check every role before the first call. A build that the log answers whole never gets here."""
        from .preflight import check_role

        live = {name: endpoint for name, endpoint in self.endpoints.items() if endpoint.url != "batch"}
        try:
            for name, endpoint in live.items():
                check_role(name, self.roles[name], endpoint)
            if self.budget.cap_usd is not None and (calls := self.log.spend().unbounded_calls):
                raise UsageError(
                    f"A budget cannot be enforced: {calls} earlier calls in this folder had no known price. "
                    "Go on with --budget none, or build in another folder."
                )
            spare_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0] % 2**31 - 48  # unlimited is -1
            sockets = max(1, spare_files // len(set(map(_address, live.values()))))
            for name, endpoint in live.items():
                self._lanes[name] = await self._open_lane(name, endpoint, sockets)
        except (Error, Pending) as cause:
            self.stop.set(cause)

    async def _open_lane(self, name: str, endpoint: Endpoint, sockets: int) -> "Lane":
        from .connection import Connection
        from .lane import Lane
        from .preflight import find_model, list_models

        role, url = self.roles[name], endpoint.url
        if url == "local":
            self._server = self._server or LocalServer(self._folder / "local-server.log")
            await self._server.ready()
            url, sockets = self._server.url, 1  # it generates one reply at a time
        address = _address(endpoint)
        connection = self._connections[address] = self._connections.get(address) or Connection(endpoint, url, sockets)
        started = time.monotonic()
        models = await list_models(connection)
        neighbours = [lane.limiter for lane in self._lanes.values() if lane.connection is connection]
        limiter = Limiter(role, min(role.max_concurrency, sockets), time.monotonic() - started, neighbours)
        price = find_price(role, endpoint.dialect, find_model(name, role, endpoint, models))
        if price is None and self.budget.cap_usd is not None:
            raise UsageError(
                f"The price of {role.model} is unknown, so spending cannot be capped. Give it in dollars per million "
                f"tokens (--set {name}.price_in=N --set {name}.price_out=N), or build with --budget none."
            )
        self.stop.listeners.append(limiter.close)
        return Lane(name, connection, price, limiter, self.budget, self.log, self.stop)

    async def _hang_up(self) -> None:
        self.stop.set(Pending("interrupted"))
        abandoned = asyncio.all_tasks() - {asyncio.current_task()}
        for task in abandoned:
            task.cancel()
        await asyncio.gather(*abandoned, return_exceptions=True)
        for connection in self._connections.values():
            await connection.close()


def _address(endpoint: Endpoint) -> tuple[str, str, str]:
    return endpoint.url, endpoint.dialect.name, endpoint.key
