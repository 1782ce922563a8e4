"""Stop a build's spending: calls in flight finish, and no new call starts."""

import asyncio
from collections.abc import Callable

from ..core import Error, Pending


class Stop:
    def __init__(self) -> None:
        self.cause: Error | Pending | None = None  # an Error fails the build; with Pending it can simply go on later
        self.event = asyncio.Event()
        self.listeners: list[Callable[[], None]] = []

    def set(self, cause: Error | Pending) -> None:
        if not self.cause:
            self.cause = cause
            self.event.set()
            for listener in self.listeners:
                listener()

    def check(self) -> None:
        if self.cause:
            raise Pending(self.cause.reason if isinstance(self.cause, Pending) else "stopped")
