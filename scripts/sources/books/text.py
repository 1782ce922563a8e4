"""Join a book's lines into text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .pieces import UNSPACED, Piece

_UNSPACED_WRAP = re.compile(f"(?:{UNSPACED}|[，、。]){UNSPACED}")
_HALF_WORD = re.compile(r"(\w+)-$")


@dataclass
class Text:
    pieces: list[Piece]
    is_typeset: bool  # as a PDF is, where gaps and cells are only estimated from positions

    @cached_property
    def width(self) -> int:
        """About how long a full line is."""
        lengths = sorted(len(piece.text) for piece in self.pieces)
        return lengths[len(lengths) * 9 // 10] if lengths else 0

    @cached_property
    def _words(self) -> set[str]:
        words = set(" ".join(piece.text for piece in self.pieces).lower().split())
        return {word.strip(".,;:()?") for word in words}

    def join(self, first: str, pieces: Sequence[Piece]) -> str:
        """Undo line wrapping, but keep the breaks of paragraphs, lists and tables of results."""
        parts, before, short = [first], self.width, min(self.width, 80) / 2
        for piece in pieces:
            if piece.kind == "note":
                continue
            last, text = parts[-1], piece.text
            if piece.after_gap and not self.is_typeset:
                before = 0
            if last[-1:] == "-" and text[0].isalnum() and (half := _HALF_WORD.search(last[-40:])):
                if (half[1] + text.split()[0].strip(".,;:()?")).lower() in self._words:
                    parts[-1] = last[:-1]
            elif not _UNSPACED_WRAP.fullmatch(last[-1:] + text[0]) or piece.kind != "text" or before < short:
                is_item = text[0] in "-•*|" or (piece.kind != "text" and last[-1:] in ".:")
                is_item = is_item or ("\t" in text and not self.is_typeset)
                parts.append("\n" if is_item or (before < short and not text[0].islower()) else " ")
            parts.append(text)
            before = len(text)
        return "".join(parts).strip().replace("\t", " " if self.is_typeset else " | ")

    def pages(self, start: int, stop: int) -> list[int]:
        return sorted({piece.line.page for piece in self.pieces[start:stop]} - {0})


def is_mid_sentence(pieces: list[Piece], at: int) -> bool:
    """Whether a line may open with a number only because a sentence wrapped just before it."""
    if not at or pieces[at].after_gap or pieces[at].style == "q" or pieces[at - 1].kind not in ("text", "number"):
        return False
    before = pieces[at - 1].text
    return len(before) > 50 and (word := before.rsplit(maxsplit=1)[-1]).isalpha() and word.islower()
