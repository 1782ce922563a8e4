"""Find a recipe by name."""

import importlib
import runpy
from pathlib import Path
from typing import Any

from .core import Recipe, UsageError
from .release.manifest import read_manifest

BUILT_IN = {"knowledge-qa": ".knowledge_qa", "medical-sba": ".medical_sba"}


def find_recipe(recipe: str | Recipe[Any]) -> Recipe[Any]:
    """A built-in recipe by name, or the RECIPE that a Python file defines."""
    if isinstance(recipe, Recipe):
        return recipe
    if not recipe.endswith(".py"):
        return _built_in(recipe)
    found = runpy.run_path(recipe).get("RECIPE") if Path(recipe).is_file() else None
    if not isinstance(found, Recipe):
        raise UsageError(f"{recipe}: no such file, or it does not define RECIPE = rowsmith.Recipe(...).")
    return found


def recipe_of(release: Path, given: str | Recipe[Any] | None) -> Recipe[Any]:
    """The recipe that made a release. The manifest may be untrusted, so its recipe name is never run as a file."""
    manifest = read_manifest(release)
    name = manifest.recipe
    recipe = find_recipe(given) if given else _built_in(name)
    if recipe.name != name:
        raise UsageError(f'The release was made by the recipe "{name}", not "{recipe.name}".')
    return recipe.for_recorded(manifest.settings)


def _built_in(name: str) -> Recipe[Any]:
    module = BUILT_IN.get(name.lower().replace("_", "-"))
    if not module:
        raise UsageError(
            f'The recipe "{name}" is not installed. The built-in ones are {" and ".join(BUILT_IN)}; '
            "give any other as its .py file."
        )
    recipe: Recipe[Any] = importlib.import_module(module, __package__).RECIPE
    return recipe
