"""A PDF's lines, in reading order."""

from pathlib import Path

import pypdfium2

from ..record import tidy
from .line import Line


def read_pdf(path: Path) -> list[Line]:
    lines = []
    with pypdfium2.PdfDocument(path) as document:
        for number, page in enumerate(document, 1):
            text = tidy(page.get_textpage().get_text_range()).replace("\ufffe", "-\n").replace("\x02", "-\n")
            lines += [
                Line(part.strip(), number, is_wrapped=len(part) > 50) for part in text.split("\n") if part.strip()
            ]
            page.close()
    return lines
