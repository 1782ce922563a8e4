"""What every call of every recipe is checked for. A reviewer can overrule each of these checks."""

from collections.abc import Iterator
from typing import Any

from ..core import Rejected, Row, Settings
from ..core.layout import hash_texts
from ..llm.reply import Reply
from ..llm.request import Request
from ..text.private import find_private
from ..text.replies import find_markup_fault, find_reply_fault, mend_trace
from .reviews import Reviews


def find_private_in(row: Row, value: Any, settings: Settings) -> Rejected | None:
    """Look for private data in any JSON value, unless a reviewer has already let this row's through.

    What the user put in the settings, such as a contact address in the persona, is theirs to publish.
    """
    if not settings.check_private_data or any(each.get("reason") == "private_data" for each in row["decisions"]):
        return None
    text = "\n".join(_strings(value))
    return find_private(text) and find_private(text, known="\n".join(_strings(dict(settings))))


class CallChecks:
    """One row's checks in one step. `decisions` gains those of reviewers' decisions that it applies."""

    def __init__(self, row: Row, settings: Settings, reviews: Reviews) -> None:
        self.decisions, self._settings, self._reviews = list(row["decisions"]), settings, reviews

    def before_sending(self, request: Request) -> Rejected | None:
        said = _said(request)
        fault = find_private_in({"decisions": self.decisions}, said, self._settings)
        return self.unless_overruled(fault, message=said)

    def private_data(self, request: Request, reply: Reply) -> Rejected | None:
        if not self._settings.check_private_data:
            return None
        text = f"{reply.text}\n{reply.trace}"
        fault = find_private(text) and find_private(text, known="\n".join(_strings(request.turns)))
        return self.unless_overruled(fault, reply=reply.text, reply_trace=reply.trace)

    def mend_trace(self, trace: str) -> str:
        return mend_trace(trace) if self._settings.check_replies else trace

    def content(self, request: Request, reply: Reply) -> Rejected | None:
        if not self._settings.check_replies:
            return None
        said, trace = _said(request), reply.trace if request.effort else ""  # a trace not asked for is not released
        if request.schema:
            return self.unless_overruled(find_markup_fault("\n".join(_strings(reply.json())), said), reply=reply.text)
        instructions = "\n".join(_strings([turn["content"] for turn in request.turns if turn["role"] == "system"]))
        fault = find_reply_fault(reply.text, trace, question=said, instructions=instructions, model=reply.model)
        return self.unless_overruled(fault, reply=reply.text, reply_trace=trace)

    def unless_overruled(self, fault: Rejected | None, **texts: str) -> Rejected | None:
        if not fault:
            return None
        text_hash = hash_texts(texts | {"reason": fault.reason})
        if not (decision := self._reviews.approval(text_hash, fault.reason)):
            return Rejected(fault.reason, fault.detail, texts | {"text_hash": text_hash})
        self.decisions += [decision] * (decision not in self.decisions)
        return None


def _said(request: Request) -> str:
    return "\n".join(_strings([turn["content"] for turn in request.turns if turn["role"] == "user"]))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)
