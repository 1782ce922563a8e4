"""Answer requests from the call log, and fill the log from the endpoints when it has no answer."""

import asyncio
import resource
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import uvloop

from ..core import Error, Pending, Role, UsageError
from . import signals
from .batch import BatchFiles
from .budget import Budget
from .endpoint import Endpoint, Endpoints
from .limiter import Limiter
from .local import LocalServer
from .log import CallLog
from .prices import find_price
from .reply import Reply
from .request import Request
from .stop import Stop

if TYPE_CHECKING:
    from .connection import Connection
    from .sender import Sender

T = TypeVar("T")


class Client:
    """Lives on one event loop in a thread of its own, because `datasets.map` stops its loop while it writes."""

    def __init__(self, endpoints: Endpoints, cap_usd: float | None, log: CallLog, folder: Path) -> None:
        self.endpoints, self.log, self.stop, self._folder = endpoints, log, Stop(), folder
        self.budget = Budget(cap_usd, log.spend().held_usd)
        self.batch = BatchFiles(folder / "batch", log) if "batch" in endpoints.kinds else None
        self._connections: dict[Endpoint, Connection] = {}
        self.say: Callable[[str], None] = lambda text: None  # shows news on the progress line
        self._server: LocalServer | None = None
        self._senders: dict[tuple[str, str, Endpoint], Sender] = {}
        self._connecting, self._asking = asyncio.Lock(), dict[str, asyncio.Event]()
        self._has_worked: set[tuple[str, str]] = set()  # roles and models with a good reply in the log
        self._submitting, self._is_closed = threading.Lock(), False
        self.signals: list[int] = []  # that told the program to end while calls were in flight
        self.loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="rowsmith-calls", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._submitting:
            if self._is_closed:  # work that another thread hands in now would never end
                work.close()
                raise Error("The session is closed.")
            return asyncio.run_coroutine_threadsafe(work, self.loop)

    def wait_for(self, work: Callable[[], T]) -> T:
        """Run blocking work that makes calls. A first Ctrl-C lets the calls in flight finish, and a second does not.

        It gets a thread, because an async `map` cannot run in one whose event loop is running, as Jupyter's is.
        """
        thread = ThreadPoolExecutor(1)
        running = thread.submit(work)
        thread.shutdown(wait=False)
        with signals.as_interrupts(self.signals):
            try:
                return running.result()
            except KeyboardInterrupt:
                self.loop.call_soon_threadsafe(self.stop.set, Pending("interrupted", "Interrupted."))
                print("\nWaiting for the calls in flight. Press Ctrl-C again to abandon them.", file=sys.stderr)
                return running.result()
            finally:
                if self._senders and not self._is_closed:
                    self.submit(self._checkpoint()).result()

    async def replies(self, request: Request, key: str, may_ask: bool) -> list[Reply]:
        """The request's reply, after any that were paid for under a lower token cap."""
        while asking := self._asking.get(key):  # another row has the same request in flight
            await asking.wait()
        asking = self._asking[key] = asyncio.Event()
        try:
            replies, is_answered = await self.log.find(key, request.role.max_tokens)
            if not replies and (former_key := request.former_key()):
                replies, is_answered = await self.log.find(former_key, request.role.max_tokens)
                for reply in replies:
                    reply.key = key
                    self.log.add(reply)
            if is_answered:
                if replies[-1].finish == "stop":
                    self._has_worked.add((request.role.name, request.role.model))
                return replies
            self.stop.check()
            if not may_ask:
                raise Pending("no_reply")
            return [*replies, await self._ask(request, key)]
        except sqlite3.Error as error:
            self.stop.set(Error(f"The call log cannot be written ({error}). Make room on its disk and build again."))
            raise Pending("stopped") from None
        finally:
            del self._asking[key]
            asking.set()

    def longest_replies_usd(self) -> dict[str, float]:
        """What a reply that runs to the token cap costs, for each role that is connected."""
        senders = list(self._senders.values())
        return {each.role.name: each.price.of(0, each.role.max_tokens) for each in senders if each.price}

    def close(self) -> None:
        with self._submitting:
            self._is_closed = True
        asyncio.run_coroutine_threadsafe(self._hang_up(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
        if self._server:
            self._server.close()
        if self.batch:
            self.batch.close()

    async def _ask(self, request: Request, key: str) -> Reply:
        role, endpoint = request.role, self.endpoints.of(request.role)
        if self.batch and endpoint.kind == "batch":
            self.batch.add(request, key, endpoint.dialect)
            raise Pending("batch")
        if (role.name, role.model, endpoint) not in self._senders or self._connecting.locked():
            async with self._connecting:
                await self._connect([*self.endpoints.roles, role])
        self.stop.check()
        sender = self._senders[role.name, role.model, endpoint]
        sender.has_worked_before = sender.has_worked_before or (role.name, role.model) in self._has_worked
        return await sender.fetch(request, key)

    async def _connect(self, roles: list[Role]) -> None:
        """Check every role before the first call. A build that the log answers whole never gets here."""
        from .preflight import check_role

        self.stop.check()
        try:
            live = [(role, found) for role in roles if (found := self.endpoints.of(role)).kind != "batch"]
            for role, endpoint in live:
                check_role(role, endpoint)
            spare_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0] % 2**31 - 48  # unlimited is -1
            sockets = max(1, spare_files // len({endpoint for _, endpoint in live}))
            for role, endpoint in live:
                if (role.name, role.model, endpoint) not in self._senders:
                    self._senders[role.name, role.model, endpoint] = await self._new_sender(role, endpoint, sockets)
        except (Error, Pending) as cause:
            self.stop.set(cause)

    async def _new_sender(self, role: Role, endpoint: Endpoint, sockets: int) -> "Sender":
        from .connection import Connection
        from .preflight import find_model, list_models
        from .sender import Sender

        if self.budget.cap_usd is not None and (calls := self.log.spend().unbounded_calls):
            raise UsageError(
                f"A budget cannot be enforced: {calls} earlier calls in this folder had no known price. "
                "Go on with --budget none, or build in another folder."
            )
        url = endpoint.url
        if endpoint.kind == "local":
            self._server = self._server or LocalServer(self._folder / "local-server.log")
            await self._server.ready()
            url, sockets = self._server.url, 1  # it generates one reply at a time
        connection = self._connections[endpoint] = self._connections.get(endpoint) or Connection(endpoint, url, sockets)
        started = time.monotonic()
        models = await list_models(connection)
        limiter = Limiter(role, min(role.max_concurrency, sockets), time.monotonic() - started)
        price = find_price(role, endpoint.dialect, find_model(role, endpoint, models))
        if price is None and self.budget.cap_usd is not None:
            raise UsageError(
                f"The price of {role.model} is unknown, so spending cannot be capped. Give it in dollars per million "
                f"tokens (--set {role.name}.price_in=N --set {role.name}.price_out=N), or build with --budget none."
            )
        self.stop.listeners.append(limiter.close)
        return Sender(role, connection, price, limiter, self.budget, self.log, self.stop, lambda text: self.say(text))

    async def _checkpoint(self) -> None:
        self.log.checkpoint()

    async def _hang_up(self) -> None:
        self.stop.set(Pending("interrupted"))
        abandoned = asyncio.all_tasks() - {asyncio.current_task()}
        for task in abandoned:
            task.cancel()
        await asyncio.gather(*abandoned, return_exceptions=True)
        for connection in self._connections.values():
            await connection.close()
