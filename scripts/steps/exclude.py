"""Decontamination: reject questions that overlap an evaluation set, before they are paid for."""

from collections.abc import Iterator
from typing import Any

from ..core import Outcome, Recipe, Rejected, Row, Settings, Step, UsageError
from ..sources.questions import read_questions
from ..sources.rows import read_rows
from ..sources.source import Source, is_hub_id, open_source
from ..text.overlap import Overlap


def open_exclusion(spec: str, language: str) -> Source:
    """A path, or a Hub id as `owner/name`, `owner/name:split` or `owner/name:config:split`."""
    name, *parts = spec.split(":")
    if not is_hub_id(name):
        return open_source([spec], language=language)
    return open_source([name], config=parts[0] if len(parts) > 1 else None, split=parts[-1] if parts else "all")


def exclude_step(recipe: Recipe[Any], settings: Settings, sources: list[Source]) -> Step[Any]:
    known = [(source.name, *question) for source in sources for question in _questions(recipe, source)]
    if not recipe.read and not settings.read_as_is:  # also as a build reads them: with choices, without a template
        read = ((source.name, *row) for source in sources for row in enumerate(read_questions(source)))
        known += [(name, at, row["question"]) for name, at, row in read if not isinstance(row, Rejected)]
    overlap = Overlap([text for _, _, text in known], settings.exclude_overlap)

    def exclude(row: Row, _: Settings) -> Outcome:
        question = recipe.question(row)
        forms = dict.fromkeys((question, question.partition("\n\nA. ")[0]))  # with and without its choices
        at = next((at for form in forms for at in overlap.matches(form)), None)
        return None if at is None else Rejected("contaminated", f"Overlaps row {known[at][1]} of {known[at][0]}.")

    return Step("exclude", exclude)


def _questions(recipe: Recipe[Any], source: Source) -> Iterator[tuple[int, str]]:
    """Every question must be read, or its copies would pass. An evaluation set may well come without its keys."""
    try:
        rows = [
            row if isinstance(row, Rejected) else recipe.question(row)
            for row in read_rows(recipe, source, recipe.settings(read_as_is=True))
        ]
    except UsageError:
        rows = []
    if not rows or any(isinstance(row, Rejected) for row in rows):
        read = read_questions(source, remedy='Its questions belong in a column "question"', as_is=True)
        rows = [row if isinstance(row, Rejected) else row["question"] for row in read]
    for at, row in enumerate(rows or [Rejected("unreadable", f"{source.name} holds no rows.")]):
        if isinstance(row, Rejected):
            raise UsageError(f"The evaluation set cannot be read whole. {row.detail}")
        yield at, row
