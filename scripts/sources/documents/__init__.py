"""PDF, Word, Markdown, GIFT and plain text, read into lines."""

from itertools import pairwise

from ..decode import TextFile
from ..record import tidy
from .gift import is_gift, read_gift
from .line import SCANNED, Line
from .page_headers import strip_page_headers
from .pdf import read_pdf
from .plain import read_plain

__all__ = ["DOCUMENTS", "SCANNED", "Line", "read_lines"]

MARKDOWN = (".md", ".markdown")
DOCUMENTS = (".txt", *MARKDOWN, ".pdf", ".docx", ".gift")


def read_lines(file: TextFile) -> list[Line]:
    """Every line of a document that is not blank, in reading order."""
    if file.suffix == ".pdf":
        lines = strip_page_headers(read_pdf(file.path))
        for line, after in pairwise(lines):
            if after.fault == SCANNED:  # an answer after that page may be another question's
                line.fault = line.fault or "it may go on over the next page, which is scanned"
        return lines
    if file.suffix == ".docx":
        from .word import read_word

        return read_word(file.path)
    text = tidy(file.text())
    if file.suffix in MARKDOWN:
        from .markdown import read_markdown

        lines = read_markdown(text)
    elif file.suffix == ".gift" or is_gift(text):
        return read_gift(text)
    else:
        lines = read_plain(text)
    return strip_page_headers(lines) if "\f" in text else lines
