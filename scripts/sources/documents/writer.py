"""Builds lines from the pieces of styled text that Word and HTML are made of."""

from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from ..record import tidy
from .line import Line

Script = Literal["", "sup", "sub"]
STRUCK_OUT = "some of its text is struck out"
_SCRIPTS = {
    "sup": dict(zip("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ", strict=True)),
    "sub": dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True)),
}
_LEVEL_WITH_TEXT = ("", "st", "nd", "rd", "th", "®", "™", "©", "°", "º", "*", "†", "‡", "′", "'", ".", ",")


class Piece(NamedTuple):
    text: str
    is_marked: bool
    script: Script


class LineWriter:
    """`line` holds the fields of the line being written. Its text comes from the pieces."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.line = Line("")
        self.pieces: list[Piece] = []

    def write(self, text: str, is_marked: bool = False, script: Script = "") -> None:
        if text := text if self.pieces else text.lstrip():
            self.pieces.append(Piece(text, is_marked, script))

    def end_line(self) -> None:
        """A picture or a fault on a line without text goes to the line before."""
        line = self.line
        text, marked = _join(self.pieces)
        self.pieces = []
        if text:
            self.lines.append(replace(line, text=text, marked=marked))
            line.after_gap = False
        elif self.lines:
            self.lines[-1].has_picture |= line.has_picture
            self.lines[-1].fault = self.lines[-1].fault or line.fault
        else:
            return
        line.has_picture, line.fault = False, ""


def in_script(text: str, script: Script) -> str:
    """An exponent or index in Unicode where it has the characters, and as `^(…)` or `_(…)` where not."""
    core = text.strip()
    if not script or core in _LEVEL_WITH_TEXT:
        return text
    if all(character in _SCRIPTS[script] for character in core):
        return text.replace(core, "".join(_SCRIPTS[script][character] for character in core))
    return text.replace(core, f"{'^' if script == 'sup' else '_'}({core})")


def _join(pieces: list[Piece]) -> tuple[str, tuple[tuple[int, int], ...]]:
    parts, marked, size = [], [], 0
    for is_marked, stretch in groupby(pieces, lambda piece: piece.is_marked):
        runs = groupby(stretch, lambda piece: piece.script)
        text = tidy("".join(in_script("".join(piece.text for piece in run), script) for script, run in runs))
        text = text if size else text.lstrip()
        if is_marked and text.strip():
            marked.append((size + len(text) - len(text.lstrip()), size + len(text.rstrip())))
        parts.append(text)
        size += len(text)
    return "".join(parts).rstrip(), tuple(marked)
