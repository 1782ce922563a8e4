"""Decide what a build is, from what was given and what was left out."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..errors import UsageError
from ..llm.endpoint import CHOICES, Endpoint, resolve
from ..paths import EXAMPLES
from ..recipe import Recipe, Step
from ..settings import Settings, load_settings, read_toml
from ..sources.source import Source
from .exclude import exclude_step, open_exclusion

SAMPLE_ROWS, SAMPLE_USD = 20, 1.0
Budget = float | Literal["none"] | None


@dataclass
class Plan:
    recipe: Recipe[Any]
    settings: Settings
    source: Source
    out: Path
    kind: Literal["live", "sample", "example", "reproduction"]
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    budget_usd: float | None = None
    replies: Path | None = None  # a given log, used in place of the folder's own
    original: Path | None = None  # the release being reproduced
    limit: int | None = None
    ray: str | None = None  # a cluster's address; empty for one on this machine
    until: str | None = None
    reject_pending: bool = False

    def __post_init__(self) -> None:
        self.settings.source_name = self.settings.source_name or self.source.name
        self.exclusions = [open_exclusion(spec, self.settings.language) for spec in self.settings.exclude]
        self._exclude = [exclude_step(self.recipe, self.settings, self.exclusions)] if self.exclusions else []

    def steps(self) -> list[Step[Any]]:
        """The recipe's steps, afresh, with decontamination after the first."""
        first, *rest = self.recipe.steps(self.settings)
        return [*self._exclude, first, *rest] if first.asks_model or not rest else [first, *self._exclude, *rest]


def plan_build(
    recipe: Recipe[Any],
    source: Sequence[str | Path],
    out: Path | None,
    endpoint: str | None,
    budget: Budget,
    layers: Sequence[Mapping[str, Any]],
    key: str | None,
) -> Plan:
    if not (budget in (None, "none") or (isinstance(budget, int | float) and 0 <= budget < math.inf)):
        raise UsageError('The budget is a number of dollars, or "none".')
    given = load_settings(recipe.settings, *layers)
    source, endpoint = source or given.source, endpoint or given.endpoint
    is_routed = all(role.endpoint for role in given.roles().values())  # true as well of a build that asks no model
    example = EXAMPLES / recipe.name
    if not source and not endpoint and not any(role.endpoint for role in given.roles().values()):
        settings = load_settings(recipe.settings, _example_settings(recipe), *layers)
        out = out or Path("build/example", recipe.name)
        replies = example / "replies.jsonl"
        return Plan(recipe, settings, settings.open_source(settings.source), out, "example", replies=replies)

    if not endpoint and not is_routed:
        if not os.environ.get("OPENROUTER_API_KEY"):
            raise UsageError(f"Say where replies come from. Set OPENROUTER_API_KEY, or give --endpoint: {CHOICES}.")
        endpoint = "openrouter"
    base: dict[str, Any] = {}
    if not source and (endpoint == "local" or not recipe.default_source):
        base = {key: value for key, value in _example_settings(recipe).items() if not isinstance(value, dict)}
        source = [base["source"]]
    elif recipe.default_source and list(source) in ([], [recipe.default_source]):
        base, source = dict(recipe.default_terms or {}), [recipe.default_source]
    endpoints = {name: resolve(role, endpoint or "", key) for name, role in given.roles().items()}
    base |= {f"{name}.model": given.local_model for name, found in endpoints.items() if found.url == "local"}
    settings = load_settings(recipe.settings, base, *layers)

    is_sample = budget is None and not all(found.is_free for found in endpoints.values())
    budget_usd = None if budget is None or budget == "none" else budget
    out = out or Path("build", recipe.name)
    kind: Literal["sample", "live"] = "sample" if is_sample else "live"
    return Plan(recipe, settings, settings.open_source(source), out, kind, endpoints, budget_usd)


def _example_settings(recipe: Recipe[Any]) -> dict[str, Any]:
    path = EXAMPLES / recipe.name / "settings.toml"
    if not path.is_file():
        raise UsageError(f"The recipe {recipe.name} has no bundled example. Give --source and --endpoint.")
    return read_toml(path, recipe.settings.path_keys)
