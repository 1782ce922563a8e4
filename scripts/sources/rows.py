"""Read a source with a recipe's reader."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..core import Recipe, Rejected, Row, Settings, UsageError
from .questions import read_questions
from .source import Source

LEFT_OVER = "unmatched_answer"  # the reason code of an answer that belongs to no question
MUCH_UNREAD = 0.1


@dataclass
class Account:
    """How many of a source's questions were read, and why the others were not."""

    read: int = 0
    named: Counter[str] = field(default_factory=Counter)
    left_over: int = 0

    def count(self, rows: Iterable[Row | Rejected]) -> Iterator[Row | Rejected]:
        for row in rows:
            if not isinstance(row, Rejected):
                self.read += 1
            elif row.reason == LEFT_OVER:
                self.left_over += 1
            else:
                self.named[row.reason] += 1
            yield row

    @property
    def is_much_unread(self) -> bool:
        return max(self.named.total(), self.left_over) > MUCH_UNREAD * (self.read + self.named.total())

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.named.most_common())
        return (
            f"Questions found: {self.read + self.named.total():,}. Read: {self.read:,}. "
            f"Not read: {self.named.total():,}{f' ({reasons})' if reasons else ''}. Keys left over: {self.left_over:,}."
        )


def read_rows(recipe: Recipe[Any], source: Source, settings: Settings) -> Iterator[Row | Rejected]:
    """Every row of the source, or an error if none can be read."""
    account, unreadable = Account(), list[Rejected]()
    if recipe.read:
        rows = iter(recipe.read(source, settings))
    else:
        rows = read_questions(source, settings.column, as_is=settings.read_as_is)
    for row in account.count(rows):
        if not isinstance(row, Rejected):
            yield from unreadable
            yield row
            yield from rows
            return
        unreadable.append(row)
    if len(unreadable) > 1:
        firsts = {row.reason: row.detail for row in reversed(unreadable)}
        examples = "\n".join(reversed(firsts.values()))
        raise UsageError(f"Nothing in {source.name} could be read. {account} The first of each kind:\n{examples}")
    raise UsageError(unreadable[0].detail if unreadable else f"{source.name} holds no rows.")
