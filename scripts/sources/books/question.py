"""A question of a book, whether or not it could be read."""

import re
from dataclasses import dataclass, field

from .pieces import HEADINGS, Piece


@dataclass(eq=False)
class Chapter:
    """A stretch of questions in which no number comes twice."""

    title: str = ""
    label: str = ""

    @property
    def name(self) -> str:
        return self.title or self.label

    def is_named_by(self, piece: Piece) -> bool:
        if self.label and piece.label:
            return self.label == piece.label
        return bool(self.title) and _bare(self.title) == _bare(piece.rest if piece.kind in HEADINGS else piece.text)


@dataclass(eq=False)
class Question:
    number: int  # 0 if it has none
    start: int  # its first piece, and the piece after its last option
    stop: int
    stem: str = ""
    options: list[str] = field(default_factory=list)
    option_pieces: list[Piece] = field(default_factory=list)  # the first piece of each option
    chapter: Chapter = field(default_factory=Chapter)
    begin: int = 0  # where the text before it ends: at its heading, its shared case or its own start
    pages: list[int] = field(default_factory=list)
    line: int = 0
    key: int | None = None  # from 0
    explanation: str = ""
    fault: tuple[str, str] | None = None  # a reason code, and the cause in words

    def refuse(self, reason: str, cause: str) -> None:
        self.fault = self.fault or (reason, cause)

    def check_lines(self, pieces: list[Piece]) -> None:
        """Refuse it if these lines of it hold a picture, or text that cannot be trusted."""
        for piece in pieces:
            if piece.line.fault:
                self.refuse("unreadable", piece.line.fault)
            if piece.line.has_picture:
                self.refuse("needs_figure", "it has a picture")


def _bare(title: str) -> str:
    return re.sub(r"^\d+|\W", "", title.casefold())
