"""Plain text. Form feeds divide it into pages, as `pdftotext` leaves them."""

import re
from itertools import pairwise

from .line import Line

MIN_WIDTH = 50  # characters; nobody wraps text narrower than this
_MARKUP = re.compile(r"^#{2,6} \S|(?<![\w*])\*\*[^\s*][^*\n]{0,500}(?<! )\*\*(?![\w*])", re.MULTILINE)


def is_markdown(text: str) -> bool:
    """Whether headings and bold run through the text, as they do in what is copied from a chat model."""
    return len(_MARKUP.findall(text)) >= max(2, text.count("\n") / 50)


def read_plain(text: str) -> list[Line]:
    lines = []
    page, after_gap = int("\f" in text), False
    for number, row in enumerate(text.split("\n"), 1):
        for index, part in enumerate(row.split("\f")):
            page += index > 0
            if part.strip():
                lines.append(Line(part.strip(), page, number, after_gap, indent=indent_of(part)))
        after_gap = not row.strip()
    mark_wrapped(lines)
    return lines


def indent_of(row: str) -> int:
    row = row.expandtabs(4)
    return len(row) - len(row.lstrip())


def mark_wrapped(lines: list[Line]) -> None:
    """A line was wrapped if the next line's first word would have brought it to about the length of a full line."""
    lengths = sorted(len(line.text) for line in lines)
    width = max(MIN_WIDTH, lengths[len(lengths) * 9 // 10]) if lines else 0
    for line, following in pairwise(lines):
        if not following.after_gap and not line.heading and following.number != line.number:
            line.is_wrapped = len(line.text) + 1 + len(following.text.split(maxsplit=1)[0]) >= 0.85 * width
