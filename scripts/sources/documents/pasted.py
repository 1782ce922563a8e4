"""Markdown that was pasted into a Word document or a PDF as it was typed, with its asterisks and hashes."""

import re
from dataclasses import replace

from .line import Line
from .plain import is_markdown

_BOLD = re.compile(r"(?<![\w*])(\*\*)[^\s*][^*]{0,500}(?<! )(\*\*)(?!\*)")
_HEADING = re.compile(r"(#{2,6}) +(?=\S)")


def without_markup(lines: list[Line]) -> list[Line]:
    if not is_markdown("\n".join(line.text for line in lines if not line.text.startswith("#")) + "\n"):
        return lines
    return [_read(line) for line in lines if line.text != "---" or line.has_picture or line.fault]


def _read(line: Line) -> Line:
    bold = list(_BOLD.finditer(line.text))
    cut = {at for found in bold for group in (1, 2) for at in range(*found.span(group))}
    if heading := _HEADING.match(line.text):
        cut.update(range(heading.end()))
    if not cut:
        return line
    text, places = [], [0]
    for at, character in enumerate(line.text):
        if at not in cut:
            text.append(character)
        places.append(len(text))
    spans = sorted([*line.marked, *(found.span() for found in bold)])
    marked: list[tuple[int, int]] = []
    for start, stop in spans:
        first = max(places[start], marked[-1][1] if marked else 0)
        if first < places[stop]:
            marked.append((first, places[stop]))
    return replace(line, text="".join(text), marked=tuple(marked), heading=len(heading[1]) if heading else line.heading)
