"""What a recipe is: a reader, a list of steps and the layout of its release."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, Self

from .errors import Rejected
from .layout import Layout
from .row import Outcome, Row
from .settings import S, load_settings, recorded_settings

if TYPE_CHECKING:
    from datasets import Dataset


@dataclass(frozen=True, eq=False)
class Step(Generic[S]):
    """One `datasets.map` of `def run(row, settings)`, or of `async def run(row, llm, settings)` to ask a model."""

    name: str
    run: Callable[[Row, S], Outcome] | Callable[[Row, Any, S], Awaitable[Outcome]]
    first: Callable[[Row], int] | None = None  # rows that it ranks lower start earlier
    features: Mapping[str, Any] = field(default_factory=dict)  # the columns that it adds; others are inferred
    input_columns: Sequence[str] | None = None  # by default, all of them
    is_stateless: bool = False  # a plain step may then run on each batch as soon as the step before has finished it

    @property
    def asks_model(self) -> bool:
        return inspect.iscoroutinefunction(self.run)

    def __call__(self, rows: "Dataset", session: Any) -> "Dataset":
        return session.map(rows, self)


@dataclass(frozen=True)
class DatasetStep:
    """A step written as `run(rows, session)`, because it works on the whole dataset or has something to set up."""

    name: str
    run: Callable[["Dataset", Any], "Dataset"]
    asks_model: bool = False

    def __call__(self, rows: "Dataset", session: Any) -> "Dataset":
        return self.run(rows, session)


AnyStep = Step[Any] | DatasetStep


@dataclass(frozen=True)
class Recipe(Generic[S]):
    name: str
    settings: type[S]
    steps: Callable[[S], Sequence[AnyStep]]
    layout: Layout
    read: Callable[[Any, S], Iterable[Row | Rejected]] | None = None  # takes a Source; by default, finds questions
    text: Callable[[Row], str] = lambda row: row["question"]  # all the content of a row as read, for its row_id
    question: Callable[[Row], str] = lambda row: row["question"]  # compared with evaluation sets and across splits
    check_correction: Callable[[Row, list[str], S], list[str]] = lambda row, edited, settings: []
    screens_private_data: bool = False  # if its steps check every source text that they release, none is read twice
    default_source: str | None = None
    default_terms: dict[str, Any] | None = None  # the licence and credit that go with the default source
    layout_for: Callable[[S], Layout] | None = None  # where the settings decide the layout; `layout` is the default
    settings_shown_by: Callable[[Row], Row] = lambda row: {}  # those settings, from a row that has no manifest
    audit: Callable[[Iterable[Row], int, Any], "Dataset"] | None = None  # takes released rows, a size and a Session
    audited_settings: Sequence[str] = ()  # those that decide what the audited filter holds

    def for_settings(self, settings: S) -> Self:
        """The recipe with the layout that these settings call for."""
        return replace(self, layout=self.layout_for(settings)) if self.layout_for else self

    def for_recorded(self, values: Mapping[str, Any]) -> Self:
        """The same, for settings as a manifest records them."""
        if not self.layout_for:
            return self
        return self.for_settings(load_settings(self.settings, recorded_settings(self.settings, values)))

    def for_row(self, row: Row) -> Self:
        """The same, for a finished row that came without its manifest."""
        return self.for_settings(load_settings(self.settings, self.settings_shown_by(row))) if self.layout_for else self
