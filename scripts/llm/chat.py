"""What a step sees of the models: `await llm.chat(...)` gives a good reply or ends the row."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ..errors import Rejected
from ..schema import Schema
from .reply import Reply
from .request import Request, Role
from .usage import USAGE

if TYPE_CHECKING:
    from .client import Client


class LLM:
    """One row's access to the models. `calls` lists every reply that the row rests on, with its usage."""

    def __init__(self, client: "Client", calls: list[dict[str, Any]]) -> None:
        self._client, self.calls = client, calls

    async def chat(
        self,
        role: Role,
        *,
        system: str,
        user: str,
        effort: str = "medium",
        schema: Schema | None = None,
        check: Callable[[Reply], Rejected | None] = lambda reply: None,
        critiques: Sequence[str] = (),
    ) -> Reply:
        """Ask until a reply is whole, fits `schema` and passes `check`, at most `role.attempts` times.

        `critiques` are a judge's objections to earlier drafts; each one more makes this a new request.
        Faults are told to the model only with a schema: free text, and its trace, would go on to mention them.
        Raises Rejected when the content fails and Pending when the provider does. Steps let both pass.
        """
        asked = None if role.reasoning == "off" else effort
        first = 100 * len(critiques) + 1
        complaint, attempt = "\n".join(critiques), first
        while True:
            request = Request(
                role, system, user, asked, schema.definition if schema else None, attempt, complaint if schema else ""
            )
            replies = await self._client.replies(request)
            if all(call["key"] != replies[0].key for call in self.calls):  # asked twice is still paid once
                self.calls += [self._describe(role, reply) for reply in replies]
            reply = replies[-1]
            if reply.finish != "stop":  # the same request would fail the same way
                raise Rejected(reply.finish, f"{reply.model}, max_tokens {reply.max_tokens}")
            fault = _find_fault(reply, role, schema) or check(reply)
            if not fault:
                return reply
            if attempt - first + 1 == role.attempts:
                raise fault
            complaint, attempt = "\n".join([*critiques, f"{fault.reason}. {fault.detail}"[:500]]), attempt + 1

    def _describe(self, role: Role, reply: Reply) -> dict[str, Any]:
        call = {"role": self._client.name_of(role), "key": reply.key, "model": reply.model, "host": reply.host}
        return call | {"sent": reply.sent} | {name: getattr(reply, name) for name in USAGE}


def _find_fault(reply: Reply, role: Role, schema: Schema | None) -> Rejected | None:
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
