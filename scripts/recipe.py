"""What a recipe is: a reader, a list of steps and the layout of its release."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

from .errors import Rejected, UsageError
from .llm.chat import LLM
from .release.layout import Layout, Row
from .settings import S
from .sources.questions import read_questions
from .sources.source import Source

Outcome = Row | Rejected | None  # fields to add to the row, the reason to reject it, or no change


@dataclass(frozen=True)
class Step(Generic[S]):
    """One `datasets.map`. `run` is `def run(row, settings)`, or `async def run(row, llm, settings)` to ask a model.

    Rows come in the order of their content hashes, after any that `first` ranks lower. The last step returns
    `rows`, the finished rows that this source row becomes.
    """

    name: str
    run: Callable[[Row, S], Outcome] | Callable[[Row, LLM, S], Awaitable[Outcome]]
    first: Callable[[Row], int] | None = None

    @property
    def asks_model(self) -> bool:
        return inspect.iscoroutinefunction(self.run)


@dataclass(frozen=True)
class Recipe(Generic[S]):
    name: str
    settings: type[S]
    steps: Callable[[S], list[Step[S]]]  # called for each pass over the rows, so a step may keep state
    layout: Layout
    read: Callable[[Source, S], Iterable[Row | Rejected]] = lambda source, settings: read_questions(
        source, settings.column
    )
    text: Callable[[Row], str] = lambda row: row["question"]  # all the content of a row as read
    # What is compared with evaluation sets and across splits.
    question: Callable[[Row], str] = lambda row: row["question"]
    check_correction: Callable[[Row, list[str], S], list[str]] = lambda row, edited, settings: []
    default_source: str | None = None
    default_terms: dict[str, Any] | None = None  # the licence and credit that go with the default source

    def read_rows(self, source: Source, settings: S) -> Iterator[Row | Rejected]:
        """Every row of the source, or an error if none can be read."""
        unreadable: list[Rejected] = []
        rows = iter(self.read(source, settings))
        for row in rows:
            if not isinstance(row, Rejected):
                yield from unreadable
                yield row
                yield from rows
                return
            unreadable.append(row)
        raise UsageError(unreadable[0].detail if unreadable else f"{source.name} holds no rows.")
