"""The call log: every reply, and a ledger of what was spent."""

import asyncio
import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson
from pydantic import TypeAdapter

from ..core import Error
from ..core.role import public_name
from .reply import Reply

LOG, FORMAT = "calls.sqlite", 1
CHECKPOINT_S = 2  # how far the file itself may be behind its write-ahead log
_PATH_SIGN = re.compile(rb"\\|:/")
_TABLES = f"""
BEGIN;
CREATE TABLE replies (key TEXT NOT NULL, finish TEXT NOT NULL, reply BLOB NOT NULL);
CREATE INDEX replies_by_key ON replies (key);
-- billed is null when unknown. held is what counts against a budget, and is null when nothing bounds it.
CREATE TABLE spend (id INTEGER PRIMARY KEY, billed REAL, held REAL, settled INTEGER NOT NULL);
CREATE TABLE batch (custom_id TEXT PRIMARY KEY, request BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Spend:
    billed_usd: float | None  # None if any call's cost is unknown
    unsettled_usd: float  # the worst case of calls whose bill never arrived
    held_usd: float  # what counts against a budget
    unbounded_calls: int


class CallLog:
    """Writes gather in one transaction; `save` or `await saved()` makes them survive a kill."""

    def __init__(self, path: Path | None = None) -> None:
        self._db = sqlite3.connect(path or "", check_same_thread=False)  # "" is a temporary file
        self._saving: asyncio.Future[None] | None = None
        self._checkpoint_due = 0.0
        try:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise Error(f"{path} has format {version}, which is newer than this rowsmith reads. Upgrade rowsmith.")
            self._db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=8000")
            if not version:
                self._db.executescript(_TABLES)
        except sqlite3.DatabaseError as error:
            raise Error(f"{path} cannot be opened as a call log ({error}). It has been left as it is.") from None

    @classmethod
    def of_replies(cls, path: Path) -> Self:
        """A temporary log of the replies in a JSON Lines file, which were paid for elsewhere."""
        log = cls()
        with path.open("rb") as lines:
            try:
                for reply in map(TypeAdapter(Reply).validate_json, lines):
                    log.add(reply)
                    log.settle(None, reply.cost_usd, reply.cost_usd or 0)
            except ValueError as error:
                raise Error(f"{path} is not a file of recorded replies: {error}") from None
        return log

    def entries(self, key: str) -> list[bytes]:
        rows = self._db.execute("SELECT reply FROM replies WHERE key = ? ORDER BY rowid", (key,))
        return [_with_public_model(entry) for (entry,) in rows]

    async def find(self, key: str, max_tokens: int) -> tuple[list[Reply], bool]:
        return read_entries(self.entries(key), max_tokens)

    def add(self, reply: Reply) -> None:
        self._db.execute("INSERT INTO replies VALUES (?, ?, ?)", (reply.key, reply.finish, orjson.dumps(reply)))

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM replies LIMIT 1").fetchone()

    def forget_overflows(self) -> None:
        """Context-length refusals cost nothing, and a server that refuses every row is about to be reconfigured."""
        self._db.execute("DELETE FROM replies WHERE finish = 'context_length'")
        self.save()

    def forget_refusals(self) -> None:
        """Let the requests that a provider refused be asked again. Replies that a model wrote stay."""
        rows = self._db.execute("SELECT rowid, reply FROM replies WHERE finish IN ('moderation', 'context_length')")
        refused = [(rowid,) for rowid, entry in rows if not orjson.loads(entry)["completion_tokens"]]
        self._db.executemany("DELETE FROM replies WHERE rowid = ?", refused)
        self.save()

    def hold(self, worst_usd: float | None, entry: int | None = None) -> int:
        """Enter a call's worst case in the ledger, or revise an entry, and return the entry."""
        return self.enter(entry, None, worst_usd, is_settled=False)

    def settle(self, entry: int | None, billed_usd: float | None, held_usd: float | None) -> None:
        self.enter(entry, billed_usd, held_usd, is_settled=True)

    def enter(self, entry: int | None, billed_usd: float | None, held_usd: float | None, is_settled: bool) -> int:
        values = entry, billed_usd, held_usd, is_settled
        return self._db.execute("REPLACE INTO spend VALUES (?, ?, ?, ?)", values).lastrowid or 0

    def spend(self) -> Spend:
        billed, unknown, unsettled, held, unbounded = self._db.execute(
            "SELECT total(billed), total(settled AND billed IS NULL), total(held * NOT settled), total(held),"
            " total(held IS NULL) FROM spend"
        ).fetchone()
        return Spend(None if unknown else round(billed, 10), round(unsettled, 10), held, int(unbounded))

    def expect(self, custom_id: str, request: dict[str, Any]) -> None:
        self._db.execute("REPLACE INTO batch VALUES (?, ?)", (custom_id, orjson.dumps(request)))

    def expected(self, custom_id: str) -> Any:
        row = self._db.execute("SELECT request FROM batch WHERE custom_id = ?", (custom_id,)).fetchone()
        return row and orjson.loads(row[0])

    def save(self) -> None:
        self._db.commit()

    def checkpoint(self) -> None:
        """Make the one file whole by itself. If that fails, nothing is lost: it is all in the write-ahead log."""
        with suppress(sqlite3.Error):
            self.save()
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    async def saved(self) -> None:
        """Save, sharing one commit among all the calls that got this far in the same turn of the event loop."""
        if self._saving:
            return await self._saving
        saving = self._saving = asyncio.Future[None]()
        try:
            await asyncio.sleep(0)
            self.save()
            saving.set_result(None)
            if (loop := saving.get_loop()).time() >= self._checkpoint_due:
                self._checkpoint_due = loop.time() + CHECKPOINT_S
                loop.call_at(self._checkpoint_due, self.checkpoint)
        except sqlite3.Error as error:
            saving.set_exception(error)
        finally:
            self._saving = None
        return await saving

    def close(self) -> None:
        self._db.close()


def _with_public_model(entry: bytes) -> bytes:
    """Version 0.1.0 logged a model's Windows path as it was."""
    if not _PATH_SIGN.search(entry, 0, entry.find(b'"host"')):
        return entry
    reply = orjson.loads(entry)
    name = public_name(reply["model"])
    return entry if name == reply["model"] else orjson.dumps(reply | {"model": name})


def read_entries(entries: list[bytes], max_tokens: int) -> tuple[list[Reply], bool]:
    """A request's replies, oldest first, and whether the last one stands under this token cap."""
    replies = [Reply(**orjson.loads(entry)) for entry in entries]
    if not replies:
        return [], False
    last = replies[-1]
    outgrown = last.finish == "truncated" and last.max_tokens < max_tokens
    may_fit_now = last.finish == "context_length" and last.max_tokens != max_tokens
    return replies, not (outgrown or may_fit_now)
