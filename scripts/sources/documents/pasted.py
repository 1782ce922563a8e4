"""What pasting leaves in a Word document or a PDF: Markdown's signs, and a list's numbers before typed ones."""

import re
from dataclasses import replace
from itertools import pairwise

from .line import Line
from .plain import is_markdown

_BOLD = re.compile(r"(?<![\w*])(\*\*)[^\s*][^*]{0,500}(?<! )(\*\*)(?!\*)")
_HEADING = re.compile(r"(#{2,6}) +(?=\S)")
_TWO_NUMBERS = re.compile(r"(\d{1,4}[.)]\s+)(?:Q(?:uestion)? ?)?(\d{1,4})[.):]\s+\S")


def without_markup(lines: list[Line]) -> list[Line]:
    return _numbered_once(_without_markdown(lines))


def _numbered_once(lines: list[Line]) -> list[Line]:
    """`11. 1. Which…` has a list's number and a typed one, if the typed ones count up as questions do."""
    found = {at: both for at, line in enumerate(lines) if (both := _TWO_NUMBERS.match(line.text))}
    steps = sum(int(after[2]) == int(before[2]) + 1 for before, after in pairwise(found.values()))
    if steps < max(4, 0.75 * len(found)):
        return lines
    return [_cut(line, set(range(found[at].end(1)))) if at in found else line for at, line in enumerate(lines)]


def _without_markdown(lines: list[Line]) -> list[Line]:
    if not is_markdown("\n".join(line.text for line in lines if not line.text.startswith("#")) + "\n"):
        return lines
    return [_read(line) for line in lines if line.text != "---" or line.has_picture or line.fault]


def _read(line: Line) -> Line:
    bold = list(_BOLD.finditer(line.text))
    cut = {at for found in bold for group in (1, 2) for at in range(*found.span(group))}
    if heading := _HEADING.match(line.text):
        cut.update(range(heading.end()))
        line = replace(line, heading=len(heading[1]))
    return _cut(replace(line, marked=(*line.marked, *(found.span() for found in bold))), cut) if cut else line


def _cut(line: Line, cut: set[int]) -> Line:
    """The line without the characters at these places."""
    text, places = [], [0]
    for at, character in enumerate(line.text):
        if at not in cut:
            text.append(character)
        places.append(len(text))
    marked: list[tuple[int, int]] = []
    for start, stop in sorted(line.marked):
        first = max(places[start], marked[-1][1] if marked else 0)
        if first < places[stop]:
            marked.append((first, places[stop]))
    return replace(line, text="".join(text), marked=tuple(marked))
