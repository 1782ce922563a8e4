"""What a step sees of the models: `await llm.chat(...)` gives a good reply or ends the row."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from ..core import Pending, Rejected, Role, Schema
from ..core.usage import USAGE
from .reply import Reply
from .request import Request

if TYPE_CHECKING:
    from .client import Client

Check = Callable[[Reply], Rejected | None]


class Checks(Protocol):
    """What every call is checked for, whatever its recipe."""

    def before_sending(self, request: Request) -> Rejected | None: ...
    def private_data(self, request: Request, reply: Reply) -> Rejected | None: ...
    def mend_trace(self, trace: str) -> str: ...
    def content(self, request: Request, reply: Reply) -> Rejected | None: ...


class LLM:
    """One row's access to the models, for one step."""

    def __init__(self, client: "Client", earlier: list[dict[str, Any]], checks: Checks, may_ask: bool) -> None:
        self._client, self._earlier, self._checks, self._may_ask = client, earlier, checks, may_ask
        self._used_keys = {call["key"] for call in earlier}
        self._chats: list[tuple[asyncio.Task[Reply | Exception], list[dict[str, Any]]]] = []

    async def chat(
        self,
        role: Role,
        *,
        system: str | None = None,
        messages: Sequence[dict[str, Any]] = (),
        user: str | None = None,
        effort: str = "medium",
        schema: Schema | None = None,
        check: Check = lambda reply: None,
        mend: Callable[[str], str] | None = None,
        default_checks: bool = True,
        sample: int | None = None,
        critiques: Sequence[str] = (),
    ) -> Reply:
        """Ask until a reply is whole, fits `schema` and passes `check`, at most `role.attempts` times.

        `mend` puts right what is certain in a reply's text before it is checked. The log keeps it as it came.
        `default_checks=False` lets through refusals and the like, for a recipe that wants bad replies.
        Each `sample` number is an independent reply. Without one, a row that repeats a call gets the next number.
        `critiques` are a judge's objections to earlier drafts; each one more makes this a new request.
        Faults are told to the model only with a schema: free text, and its trace, would go on to mention them.
        Raises Rejected when the content fails and Pending when the provider does. Steps let both pass.
        """
        turns = [{"role": "system", "content": system}, *messages, {"role": "user", "content": user}]
        turns = [{"role": turn["role"], "content": turn["content"]} for turn in turns if turn["content"] is not None]
        asked, definition = None if role.reasoning == "off" else effort, schema.definition if schema else None
        complaint = "\n".join(critiques) if schema else ""
        request = Request(role, turns, asked, definition, 100 * len(critiques) + 1, complaint, sample or 0)
        while (key := request.key()) in self._used_keys and sample is None:
            request = replace(request, sample=request.sample + 1)
        self._used_keys.add(key)

        def accept(reply: Reply) -> Reply | Rejected:
            reply = replace(reply, text=mend(reply.text)) if mend else reply
            reply.trace = self._checks.mend_trace(reply.trace)
            fault = _find_basic_fault(reply, role, schema) or check(reply)
            return fault or (self._checks.content(request, reply) if default_checks else None) or reply

        calls: list[dict[str, Any]] = []
        self._chats.append((chat := asyncio.create_task(self._chat(request, key, accept, calls)), calls))
        # Replies are handed over in the order of asking, so a step that gathers calls runs the same way from the log.
        for earlier, _ in self._chats.copy():
            await asyncio.shield(earlier)
        if isinstance(outcome := chat.result(), Exception):
            raise outcome
        return outcome

    async def finish(self) -> tuple[list[dict[str, Any]], Pending | None]:
        """Wait for calls still in flight. Return every call of the row, and why it is pending if one had no reply."""
        self._may_ask, calls, pending = False, list(self._earlier), None
        for chat, made in self._chats.copy():
            if isinstance(outcome := await chat, Pending):
                pending = pending or outcome
            calls += [call for call in made if all(call["key"] != other["key"] for other in calls)]
        return calls, pending

    async def _chat(
        self, request: Request, key: str, accept: Callable[[Reply], Reply | Rejected], calls: list[dict[str, Any]]
    ) -> Reply | Exception:
        role, critique, last = request.role, request.complaint, request.attempt + request.role.attempts - 1
        try:
            if fault := self._checks.before_sending(request):
                return fault
            while True:
                replies = await self._client.replies(request, key, self._may_ask)
                calls += [_describe(role, reply) for reply in replies]
                for reply in replies:  # no second attempt, because a kept row's earlier attempts are published too
                    if fault := self._checks.private_data(request, reply):
                        return fault
                if (reply := replies[-1]).finish != "stop":  # the same request would fail the same way
                    return Rejected(reply.finish, f"{reply.model}, max_tokens {reply.max_tokens}")
                outcome = accept(reply)
                if isinstance(outcome, Reply) or request.attempt == last:
                    return outcome
                complaint = f"{critique}\n{outcome.reason}. {outcome.detail[:500]}".strip() if request.schema else ""
                request = replace(request, attempt=request.attempt + 1, complaint=complaint)
                key = request.key()
        except Exception as error:
            return error


def _describe(role: Role, reply: Reply) -> dict[str, Any]:
    call = {"role": role.name or "other", "key": reply.key, "model": reply.model, "host": reply.host}
    return call | {"sent": reply.sent} | {name: getattr(reply, name) for name in USAGE}


def _find_basic_fault(reply: Reply, role: Role, schema: Schema | None) -> Rejected | None:
    if not reply.text:
        return Rejected("empty_reply", "The reply has no content.")
    if reply.text == reply.trace:
        return Rejected("trace_as_answer", "The reply only repeats its reasoning.")
    if role.reasoning == "required" and not reply.trace:
        return Rejected("no_trace", "The reply came without a reasoning trace.")
    if schema:
        try:
            faults = schema.faults(reply.json())
        except ValueError as error:
            faults = [f"not a JSON object: {error}"]
        if faults:
            return Rejected("invalid_json", "; ".join(faults))
    return None
