"""OpenAI batch files: requests out, results back into the call log."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from ..core.role import public_name
from .dialects import Dialect, spell
from .faults import REJECTS_ROW, Fault, classify
from .log import CallLog, read_entries
from .prices import Price
from .reply import Reply
from .request import Request

MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000  # OpenAI's limits for one file, which also holds one model only


class BatchFiles:
    """Writes `ROLE-N.jsonl` files, in place of those from the build before."""

    def __init__(self, folder: Path, log: CallLog) -> None:
        self.paths: list[Path] = []
        self._folder, self._log = folder, log
        self._files: dict[str, BinaryIO] = {}
        self._counts: Counter[str] = Counter()
        self._written: set[str] = set()
        for path in folder.glob("*-requests-*.jsonl"):
            path.unlink()

    def add(self, request: Request, key: str, dialect: Dialect) -> None:
        role, name = request.role, request.role.name
        custom_id = f"{key}-{role.max_tokens}"
        if custom_id in self._written:
            return
        self._written.add(custom_id)
        body, sent = spell(request, dialect)
        blank = Reply(key, role.max_tokens, public_name(role.model), "batch", sent)
        price = None if role.price_in is None else [role.price_in, role.price_out]
        self._log.expect(custom_id, {"reply": asdict(blank), "price": price, "thinks": bool(request.effort)})
        fields = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
        line = orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)
        file = self._files.get(name)
        if not file or self._counts[name] == MAX_REQUESTS or file.tell() + len(line) > MAX_BYTES:
            if file:
                file.close()
            self._folder.mkdir(exist_ok=True)
            self.paths.append(self._folder / f"{name}-requests-{len(self.paths) + 1}.jsonl")
            file = self._files[name] = self.paths[-1].open("wb")
            self._counts[name] = 0
        file.write(line)
        self._counts[name] += 1

    def close(self) -> None:
        for file in self._files.values():
            file.close()
        self._log.save()


@dataclass
class Imported:
    added: int = 0
    known: int = 0
    failures: list[str] = field(default_factory=list)


def import_results(results: Iterable[tuple[str, dict[str, Any]]], log: CallLog) -> Imported:
    """Log each `(place in the file, result)`. A failed one is left out, so the next build asks for it again."""
    imported = Imported()
    for where, result in results:
        expected = log.expected(str(result.get("custom_id")))
        if not expected or not ("response" in result or "error" in result):
            imported.failures.append(f"{where}: not the result of a request from this folder.")
            continue
        reply = Reply(**expected["reply"])
        if read_entries(log.entries(reply.key), reply.max_tokens)[1]:
            imported.known += 1
            continue
        try:
            _read_result(result, reply, expected)
        except Fault as fault:
            if fault.kind not in REJECTS_ROW:
                imported.failures.append(f"{where}: {fault.message}")
                continue
            reply.finish = fault.kind
        log.add(reply)
        log.settle(None, reply.cost_usd, reply.cost_usd or 0)
        imported.added += 1
    log.save()
    return imported


def _read_result(result: dict[str, Any], reply: Reply, expected: dict[str, Any]) -> None:
    response = result["response"] if isinstance(result.get("response"), dict) else {}
    status, body = response.get("status_code", 200), response.get("body")
    if result.get("error") or status != 200:
        error = result.get("error") or (body.get("error", body) if isinstance(body, dict) else body)
        raise classify(status if isinstance(status, int) and status >= 400 else 500, error, {})
    reply.read(body, expected["price"] and Price(*expected["price"]), expected.get("thinks", True))
