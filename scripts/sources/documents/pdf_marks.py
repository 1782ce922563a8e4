"""Find the text on a PDF page that is highlighted, shaded or underlined, by an annotation or by a shape."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from .pdf_pictures import THIN, Box
from .pdf_text import Piece, add_mark

TALLEST = 5  # times the font size; a taller box is a panel behind a whole question
_MARKUP = (pdfium.FPDF_ANNOT_HIGHLIGHT, pdfium.FPDF_ANNOT_UNDERLINE, pdfium.FPDF_ANNOT_SQUIGGLY)


def find_highlights(page: Any) -> Iterator[Box]:
    """A box for each line that an annotation marks."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation, quad = pdfium.FPDFPage_GetAnnot(page, index), pdfium.FS_QUADPOINTSF()
        if pdfium.FPDFAnnot_GetSubtype(annotation) in _MARKUP:
            for at in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield Box(min(xs), -max(ys), max(xs), -min(ys))
        pdfium.FPDFPage_CloseAnnot(annotation)


def mark_pieces(pieces: list[Piece], boxes: list[Box], text_page: Any) -> None:
    """Mark the text that lies on a box, or just above a thin one."""
    rows = sorted(pieces, key=lambda piece: piece.y)
    ys = [piece.y for piece in rows]
    for box in boxes:
        for piece in rows[bisect_left(ys, box.top - 6) : bisect_right(ys, box.bottom + 6)]:
            if min(box.right, piece.right) - max(box.left, piece.left) > piece.size / 5 and _marks(box, piece):
                stretches, piece.marked = sorted([*piece.marked, _stretch(box, piece, text_page)]), ()
                for start, stop in stretches:
                    piece.marked = add_mark(piece.marked, start, stop)


def _marks(box: Box, piece: Piece) -> bool:
    height = box.bottom - box.top
    if height >= THIN:
        return box.top < piece.y - piece.size / 3 < box.bottom and height < TALLEST * piece.size
    # An underline ends with its text, while a table's border runs on.
    is_within = piece.left - piece.size / 2 < box.left and box.right < piece.right + piece.size
    return is_within and 0 < (box.top + box.bottom) / 2 - piece.y < 0.3 * piece.size


def _stretch(box: Box, piece: Piece, text_page: Any) -> tuple[int, int]:
    """The piece's characters between the box's sides. Where its words cannot be found, they are placed by width."""
    per_point = len(piece.text) / (piece.right - piece.left)
    start = max(0, round((box.left - piece.left) * per_point))
    stop = min(len(piece.text), round((box.right - piece.left) * per_point))
    if stop - start == len(piece.text):
        return start, stop
    left, right, y = max(box.left, piece.left), min(box.right, piece.right), -piece.y
    words = text_page.get_text_bounded(left + 0.5, y - 1, right - 0.5, y + piece.size / 2).strip()
    near = range(max(0, start - 8), start + 9)
    found = min((at for at in near if piece.text.startswith(words, at)), key=lambda at: abs(at - start), default=None)
    return (found, found + len(words)) if words and found is not None else (start, stop)
