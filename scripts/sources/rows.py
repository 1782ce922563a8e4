"""Read a source with a recipe's reader."""

from collections.abc import Iterator
from typing import Any

from ..core import Recipe, Rejected, Row, Settings, UsageError
from .questions import read_questions
from .source import Source


def read_rows(recipe: Recipe[Any], source: Source, settings: Settings) -> Iterator[Row | Rejected]:
    """Every row of the source, or an error if none can be read."""
    unreadable: list[Rejected] = []
    if recipe.read:
        rows = iter(recipe.read(source, settings))
    else:
        rows = read_questions(source, settings.column, as_is=settings.read_as_is)
    for row in rows:
        if not isinstance(row, Rejected):
            yield from unreadable
            yield row
            yield from rows
            return
        unreadable.append(row)
    raise UsageError(unreadable[0].detail if unreadable else f"{source.name} holds no rows.")
