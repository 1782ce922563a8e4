"""A PDF's lines, in reading order."""

from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ...core import UsageError
from ..record import tidy
from .line import SCANNED, Line
from .pdf_columns import add_cell, close_justified_gaps, find_columns
from .pdf_fonts import LIGATURES, UNREADABLE, with_bullet
from .pdf_marks import find_highlights, mark_pieces
from .pdf_pictures import Box, find_pictures
from .pdf_text import STACKED, UNMAPPED, PageText, Piece

MAX_PAGES = 50_000
LEAST_TEXT = 40  # characters; a scanned page may still have a stamp or a page number as text
LARGEST_BULLET, FEWEST_BULLETS = 24, 5  # points; and how many alike show that they are bullets

Placed = list[tuple[Piece, Line]]  # a column's lines, each with its place


class _Picture(NamedTuple):
    place: tuple[int, ...]  # its edges, in whole points
    page: int
    follows: int  # the index of the line that it is in or under
    is_crossed: bool  # by a line of text
    bullet: tuple[int, ...]  # its indent and size, if it may be a bullet


def read_pdf(path: Path) -> list[Line]:
    lines: list[Line] = []
    pictures: list[_Picture] = []
    without_text = 0
    try:
        with pypdfium2.PdfDocument(path) as document:
            if (count := len(document)) > MAX_PAGES:
                raise UsageError(f"{path.name} has {count:,} pages; the limit is {MAX_PAGES:,}. Split it.")
            for number, page in enumerate(document, 1):
                has_text = _read_page(page, number, lines, pictures)
                page.close()
                without_text += not has_text
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UsageError(f"{path.name} is encrypted. Save a copy without the password, and use that.") from None
        raise UsageError(f"{path.name} cannot be read as a PDF: {error} Download or export it again.") from None
    if not lines or without_text * 4 > count * 3:
        raise UsageError(
            f"{path.name} has next to no text layer; it looks scanned. Run OCR on it first (ocrmypdf does this)."
        )
    for picture in _without_decoration(pictures, count):
        lines[max(picture.follows, 0)].has_picture = True
    return lines


def _without_decoration(pictures: list[_Picture], pages: int) -> list[_Picture]:
    """A logo is in the same place on most pages. A watermark may be on fewer, but there the text runs over it."""
    seen_on: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
    for picture in pictures:
        seen_on[picture.place].add(picture.page)
    crossed = Counter(place for place, _ in {(p.place, p.page) for p in pictures if p.is_crossed})
    # A watermark's letters are drawn one by one, and those that no text crosses are on the same pages as the rest.
    watermarked = {frozenset(seen_on[place]) for place, count in crossed.items() if count >= max(3, pages / 20)}
    figures = {place for place, on in seen_on.items() if len(on) < max(3, pages * 0.6) and on not in watermarked}
    bullets = Counter(picture.bullet for picture in pictures if picture.bullet)
    return [picture for picture in pictures if picture.place in figures and bullets[picture.bullet] < FEWEST_BULLETS]


def _bullet_shape(box: Box, pieces: list[Piece]) -> tuple[int, ...]:
    """The indent and size of a small picture that opens a line of text. Empty for any other."""
    width, height = box.right - box.left, box.bottom - box.top
    if max(width, height) > LARGEST_BULLET:
        return ()
    row = [piece for piece in pieces if box.top < piece.baseline < box.bottom + 3]
    is_first = not any(piece.left < box.left - 2 and piece.right > box.left - LARGEST_BULLET for piece in row)
    has_text = any(piece.left < box.right + LARGEST_BULLET and piece.right > box.right + 20 for piece in row)
    return (round(box.left), round(width), round(height)) if is_first and has_text else ()


def _read_page(page: Any, number: int, lines: list[Line], pictures: list[_Picture]) -> bool:
    """Add a page's lines and pictures. Return whether it has text."""
    text_page = page.get_textpage()
    source = PageText(text_page)
    pieces = source.pieces()
    has_text = len(source.text.strip()) > LEAST_TEXT
    bounds = pdfium.FS_RECTF()
    pdfium.FPDF_GetPageBoundingBox(page.raw, bounds)
    top, bottom, width = -bounds.top, -bounds.bottom, bounds.right - bounds.left
    upright = [piece for piece in pieces if piece.is_upright]
    has_only_text = 3 < len(pieces) >= pdfium.FPDFPage_CountObjects(page.raw) and len(pieces) == text_page.count_rects()
    boxes, marks = ([], []) if has_only_text else find_pictures(page.raw)
    if marks := [*marks, *find_highlights(page.raw)]:
        mark_pieces(upright, marks, text_page)
    if len(upright) * 2 < len(pieces):  # a page on its side keeps PDFium's own order
        columns = [[piece] for piece in pieces]
    else:  # a slanted watermark goes first, where it is dropped with the headers
        columns = [[piece] for piece in pieces if not piece.is_upright] + find_columns(upright, top, bottom)
    placed = [_to_lines(column, number, width / len(columns)) for column in columns if column]
    margin = (bottom - top) / 10
    for box in boxes:
        if box.bottom > top + margin and box.top < bottom - margin and not _is_behind_text(box, upright):
            is_crossed = any(len(piece.text) > 20 for piece in _text_over(box, upright, 5))
            follows = len(lines) + _line_above(box, placed)
            pictures.append(_Picture(tuple(map(round, box)), number, follows, is_crossed, _bullet_shape(box, upright)))
    found = [line for column in placed for _, line in column]
    area = sum((box.right - box.left) * (box.bottom - box.top) for box in boxes)
    if not has_text and area > width * (bottom - top) / 2:
        found.insert(len(found) // 2, Line("[Scanned page]", number, after_gap=True, fault=SCANNED))  # clear of headers
    lines += found
    return has_text


def _to_lines(column: list[Piece], page: int, least_width: float) -> Placed:
    rows: list[Piece] = []
    for piece in column:
        if rows and abs(piece.y - rows[-1].y) <= piece.size / 3 and piece.left > rows[-1].left:
            add_cell(rows[-1], piece)
        else:
            if rows and abs(piece.y - rows[-1].y) < 0.7 * piece.size and _are_stacked(rows[-1], piece):
                piece.fault = STACKED
            rows.append(piece)
    close_justified_gaps(rows)
    left = min([row.left for row in rows])
    right = max(left + least_width / 2, *[row.right for row in rows])
    steps = sorted([after.y - row.y for row, after in pairwise(rows) if after.y > row.y])
    gap = 1.25 * steps[len(steps) // 4] if steps else 0
    placed, y = [], rows[0].y
    for row, after in zip(rows, [*rows[1:], None], strict=True):
        text, marked, fault = row.text.strip(), row.marked, row.fault
        if not (text.isascii() and text.isprintable()):
            text = with_bullet(_clean(row.text).strip())
            fault = fault or (UNMAPPED if UNREADABLE.search(text) else "")
        if not text:
            continue
        if marked and text != row.text:
            ends = [(_clean(row.text[:start]).lstrip(), _clean(row.text[:stop]).strip()) for start, stop in marked]
            marked = tuple((len(start), len(stop)) for start, stop in ends if len(start) < len(stop))
        letter = row.size / 2
        next_word = (after.text.find(" ") + 1 or len(after.text)) if after else 8
        is_wrapped = row.right + (next_word + 2) * letter > right and "\t" not in text
        is_apart = row.y - y > gap or row.y - y > 2.8 * row.size
        line = Line(text, page, 0, is_apart, is_wrapped, 0, (row.left - left) / letter, marked, False, fault)
        placed.append((row, line))
        y = row.y
    return placed


def _are_stacked(row: Piece, piece: Piece) -> bool:
    """Whether text half a line off a row touches it, as the levels of a fraction do."""
    is_touching = piece.left < row.right + piece.size and row.left < piece.right + piece.size
    return is_touching and ("\t" not in row.text or len(piece.text) + len(row.text) < 25)


def _clean(text: str) -> str:
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium gives rare signs in halves
    return tidy(whole).translate(LIGATURES)


def _is_behind_text(box: Box, pieces: list[Piece]) -> bool:
    """Whether a picture is a watermark, a background, or the scan under a layer of recognised text."""
    return box.bottom - box.top >= 60 and sum(len(piece.text) > 30 for piece in _text_over(box, pieces, 20)) > 3


def _text_over(box: Box, pieces: list[Piece], inset: float) -> list[Piece]:
    left, right = box.left + inset, box.right - inset
    return [piece for piece in pieces if box.top < piece.y < box.bottom and piece.left < right and piece.right > left]


def _line_above(box: Box, columns: list[Placed]) -> int:
    """The index among the page's lines of the one that a picture is in or under; -1 if it comes before them all."""
    x, y = (box.left + box.right) / 2, max((box.top + box.bottom) / 2, box.top + 12)
    found, start = -1, 0
    for column in filter(None, columns):
        if min([row.left for row, _ in column]) < x or not start:
            above = [at for at, (row, _) in enumerate(column) if row.y <= y]
            is_beside = start and found >= 0 and _starts_beside(column, columns)
            found = start + above[-1] if above else start - 1 if is_beside else found
        start += len(column)
    return found


def _starts_beside(column: Placed, columns: list[Placed]) -> bool:
    """Whether a column starts higher than the one before it ends, so that a picture at its top follows that one."""
    return any(after is column and before and before[-1][0].y > after[0][0].y for before, after in pairwise(columns))
