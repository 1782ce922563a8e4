"""Check the key and the models before the first paid call."""

import asyncio
import difflib
from typing import Any

from ..core import Error, Pending, Role, UsageError
from .connection import Connection
from .endpoint import Endpoint
from .faults import REMEDIES, Fault


def check_role(role: Role, endpoint: Endpoint) -> None:
    """The checks that need no network."""
    if endpoint.lacks_key:
        raise UsageError(f"{endpoint.key_env} is not set. Export your {endpoint.dialect.name} key under that name.")
    if role.reasoning == "required" and not endpoint.dialect.traces:
        raise UsageError(
            f"{endpoint.dialect.name} returns no reasoning traces, and this build needs them. Choose another "
            f"endpoint, or build without traces: --set {role.name}.reasoning=optional"
        )


async def list_models(connection: Connection) -> dict[str, Any]:
    """The endpoint's models by id; empty where it keeps no list."""
    endpoint = connection.endpoint
    if endpoint.kind == "local":  # it lists what is cached, and loads any other model when asked
        return {}
    if endpoint.dialect.key_route:
        await _get(connection, endpoint.dialect.key_route)
    listing = await _get(connection, "/models")
    models = listing.get("data") if isinstance(listing, dict) else listing
    models = models if isinstance(models, list) else []
    return {str(model["id"]): model for model in models if isinstance(model, dict) and "id" in model}


def find_model(role: Role, endpoint: Endpoint, models: dict[str, Any]) -> dict[str, Any]:
    # Routers take a suffix such as :cheapest, and Ollama adds :latest.
    for spelling in (role.model, role.model.rpartition(":")[0], f"{role.model}:latest"):
        if spelling in models:
            return dict(models[spelling])
    if not models:
        return {}
    nearest = difflib.get_close_matches(role.model, models, n=8, cutoff=0)
    raise Error(
        f"{endpoint.name} does not offer {role.model}. Name another model with --set {role.name}.model=NAME. "
        f"The nearest on offer: {', '.join(nearest)}."
    )


async def _get(connection: Connection, route: str) -> Any:
    endpoint, failure = connection.endpoint, ""
    for wait_s in (0, 0.25, 0.5, 1, 2):
        await asyncio.sleep(wait_s)
        try:
            return await connection.get(route)
        except Fault as fault:
            failure = f"{endpoint.name}: {fault.message.rstrip('.')}."
            if fault.kind in ("bad_key", "no_credit"):
                remedy = REMEDIES[fault.kind].format(key_env=endpoint.key_env or "the variable that key_env names")
                raise Error(f"{failure} {remedy}") from None
            if fault.kind not in ("busy", "transient", "timeout"):
                return None  # a server need not have this route
    raise Pending("endpoint_down", failure)
