"""Tell an error that one row caused from one that the account or the settings cause for every row.

The wording cannot settle it. An error is the row's own if a call sent after it succeeds, or if there are few of them.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

RUN = 10  # errors with no success between that mean the endpoint is at fault, not the rows


class Blame:
    def __init__(self) -> None:
        self._requests = 0  # that are open, including those that wait for a verdict
        self._waiting: list[tuple[float, asyncio.Future[bool]]] = []

    @contextmanager
    def request(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            self._judge_if_idle()

    def served(self, sent_at: float) -> None:
        if self._waiting:
            self._tell([verdict for at, verdict in self._waiting if at <= sent_at], True)

    async def is_the_rows(self, sent_at: float) -> bool:
        """Wait until a later call succeeds, or until no call is left that could."""
        self._waiting.append((sent_at, verdict := asyncio.Future[bool]()))
        await asyncio.sleep(0)  # the next row takes this one's slot first
        self._judge_if_idle()
        return await verdict

    def _judge_if_idle(self) -> None:
        if self._waiting and len(self._waiting) == self._requests:
            self._tell([verdict for _, verdict in self._waiting], len(self._waiting) < RUN)

    def _tell(self, verdicts: list[asyncio.Future[bool]], is_the_rows: bool) -> None:
        for verdict in verdicts:
            if not verdict.done():
                verdict.set_result(is_the_rows)
        self._waiting = [each for each in self._waiting if not each[1].done()]
