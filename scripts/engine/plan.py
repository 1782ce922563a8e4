"""Decide what a build is, from what was given and what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..core import AnyStep, Recipe, Settings, UsageError
from ..core.paths import EXAMPLES
from ..core.settings import load_settings
from ..sources.settings_file import read_toml
from ..sources.source import Source, open_rows, save_dataset
from ..steps.exclude import exclude_step, open_exclusion
from ..steps.session import Budget


@dataclass(frozen=True)
class Plan:
    recipe: Recipe[Any]
    settings: Settings
    source: Source
    out: Path
    replies: Path | None = None  # recorded replies, used in place of the folder's log
    original: Path | None = None  # the release being reproduced
    key: str | None = field(default=None, repr=False)
    budget: Budget = None
    limit: int | None = None
    ray: str | None = None  # a cluster's address; empty for one on this machine
    until: str | None = None
    reject_pending: bool = False

    @cached_property
    def exclusions(self) -> list[Source]:
        return [open_exclusion(spec, self.settings.language) for spec in self.settings.exclude]

    @cached_property
    def _exclude_step(self) -> list[AnyStep]:
        return [exclude_step(self.recipe, self.settings, self.exclusions)] if self.exclusions else []

    def steps(self, settings: Settings) -> list[AnyStep]:
        """The recipe's steps up to `until`, with decontamination before the first paid one."""
        first, *rest = self.recipe.steps(settings)
        is_early = first.asks_model or not rest
        steps = [*self._exclude_step, first, *rest] if is_early else [first, *self._exclude_step, *rest]
        names = ["read", *(step.name for step in steps)]
        if self.until not in (None, *names):
            raise UsageError(f'There is no step "{self.until}". This build has {", ".join(names)}.')
        return steps[: names.index(self.until)] if self.until else steps


def plan_build(
    recipe: Recipe[Any],
    source: Sequence[str | Path] | Dataset,
    out: Path | None,
    layers: Sequence[Mapping[str, Any]],
    **options: Any,
) -> Plan:
    given, base = load_settings(recipe.settings, *layers), dict[str, Any]()
    if isinstance(source, Dataset):
        base["source_name"] = source.info.dataset_name or "dataset"
        source = [save_dataset(source, (out or Path("build", recipe.name)) / "source")]
    source = source or given.source
    if not source and not given.endpoint and not any(role.endpoint for role in given.roles().values()):
        base, options["replies"] = _example_settings(recipe), EXAMPLES / recipe.name / "replies.jsonl"
        source, out = [base["source"]], out or Path("build/example", recipe.name)
    elif not source and (given.endpoint == "local" or not recipe.default_source):
        base = {key: value for key, value in _example_settings(recipe).items() if not isinstance(value, dict)}
        source = [base["source"]]
    elif recipe.default_source and list(source) in ([], [recipe.default_source]):
        base, source = dict(recipe.default_terms or {}), [recipe.default_source]
    opened = open_rows(source, given)
    settings = load_settings(recipe.settings, {"source_name": opened.name}, base, *layers)
    return Plan(recipe.for_settings(settings), settings, opened, out or Path("build", recipe.name), **options)


def _example_settings(recipe: Recipe[Any]) -> dict[str, Any]:
    path = EXAMPLES / recipe.name / "settings.toml"
    if not path.is_file():
        raise UsageError(f"The recipe {recipe.name} has no bundled example. Give --source and --endpoint.")
    return read_toml(path, recipe.settings.path_keys)
