"""Find a recipe by name."""

import importlib
from typing import Any

from .errors import UsageError
from .recipe import Recipe

BUILT_IN = {"knowledge-qa": ".knowledge_qa", "medical-sba": ".medical_sba"}


def find_recipe(recipe: str | Recipe[Any]) -> Recipe[Any]:
    if isinstance(recipe, Recipe):
        return recipe
    name = recipe.lower().replace("_", "-")
    if name not in BUILT_IN:
        raise UsageError(f'The recipe "{recipe}" is not installed. The built-in ones are {", ".join(BUILT_IN)}.')
    found: Recipe[Any] = importlib.import_module(BUILT_IN[name], __package__).RECIPE
    return found
