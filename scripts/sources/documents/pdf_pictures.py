"""Find the pictures and drawings on a PDF page, and apart from them the rules and coloured boxes that may mark text."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from itertools import pairwise
from math import hypot
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from .colours import is_coloured_fill

THIN = 2.5  # points; a thinner shape is a rule
DEEPEST_FORM = 8
SEGMENTS = 16  # of a path; enough to tell a frame from a drawing


class Box(NamedTuple):
    """`top` and `bottom` grow down the page, like a piece's baseline."""

    left: float
    top: float
    right: float
    bottom: float


def find_pictures(page: Any) -> tuple[list[Box], list[Box]]:
    """The pictures, and the level rules and coloured boxes. Frames and bullets are neither."""
    objects = [pdfium.FPDFPage_GetObject(page, at) for at in range(pdfium.FPDFPage_CountObjects(page))]
    shapes = list(_shapes_in(objects, None, 0))
    return [box for box, is_picture in shapes if is_picture], [box for box, is_picture in shapes if not is_picture]


def _shapes_in(objects: list[Any], to_page: Any, depth: int) -> Iterator[tuple[Box, bool]]:
    x, y, x_end, y_end = c_float(), c_float(), c_float(), c_float()
    for item, kind in zip(objects, map(pdfium.FPDFPageObj_GetType, objects), strict=True):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == pdfium.FPDF_PAGEOBJ_FORM and depth < DEEPEST_FORM:
            raw = pdfium.FS_MATRIX()
            pdfium.FPDFPageObj_GetMatrix(item, raw)
            matrix = pypdfium2.PdfMatrix.from_raw(raw)
            inner = [pdfium.FPDFFormObj_GetObject(item, at) for at in range(pdfium.FPDFFormObj_CountObjects(item))]
            yield from _shapes_in(inner, matrix.multiply(to_page) if to_page else matrix, depth + 1)
            continue
        pdfium.FPDFPageObj_GetBounds(item, x, y, x_end, y_end)
        left, low, right, high = x.value, y.value, x_end.value, y_end.value
        if to_page:
            left, low, right, high = to_page.on_rect(left, low, right, high)
        width, height = right - left, high - low
        if width < THIN or height < THIN:
            if width > 4 and kind == pdfium.FPDF_PAGEOBJ_PATH:
                yield Box(left, -high, right, -low), False
            continue
        is_image = kind == pdfium.FPDF_PAGEOBJ_IMAGE and min(width, height) > 4 and max(width, height) > 12
        if is_image or (kind == pdfium.FPDF_PAGEOBJ_PATH and _is_drawing(item, width, height)):
            yield Box(left, -high, right, -low), True
        elif kind == pdfium.FPDF_PAGEOBJ_PATH and _is_shading(item):
            yield Box(left, -high, right, -low), False


def _is_shading(path: Any) -> bool:
    fill_mode, (red, green, blue, opacity) = c_int(), (c_uint() for _ in range(4))
    pdfium.FPDFPath_GetDrawMode(path, fill_mode, c_int())
    pdfium.FPDFPageObj_GetFillColor(path, red, green, blue, opacity)
    return bool(fill_mode.value and opacity.value) and is_coloured_fill((red.value, green.value, blue.value))


def _is_drawing(path: Any, width: float, height: float) -> bool:
    """Whether a path slants or curves for much of its length."""
    count = pdfium.FPDFPath_CountSegments(path)
    if (
        count > 3 and max(width, height) < 18 and abs(width - height) < 2
    ):  # a bullet, a tick box, or a circle to fill in
        return False
    x, y, points = c_float(), c_float(), []
    for at in range(min(count, 3 if count == 5 else SEGMENTS)):  # three corners show a rectangle
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((x.value, y.value, pdfium.FPDFPathSegment_GetType(segment)))
    straight = slanted = 0.0
    for (x1, y1, _), (x2, y2, kind) in pairwise(points):
        across, down = abs(x2 - x1), abs(y2 - y1)
        if kind == pdfium.FPDF_SEGMENT_LINETO and min(across, down) <= max(across, down) / 20:
            straight += across + down
        elif kind != pdfium.FPDF_SEGMENT_MOVETO:
            slanted += hypot(across, down)
    return slanted > straight / 2
