"""A PDF page's text as pieces with their places, in the order in which the file draws them.

PDFium is asked about each run (text drawn by one instruction), because asking about each character is too slow.
"""

import re
from bisect import bisect_left
from collections import Counter
from ctypes import byref, c_double, c_float, c_uint, c_ulong, c_void_p, cast, create_string_buffer
from dataclasses import dataclass
from functools import partial
from math import hypot
from typing import Any

import pypdfium2.raw as pdfium

from .colours import is_coloured_text
from .pdf_fonts import as_script, decode_signs, font_named

CELL_GAP = 1.4  # times the font size; no space between words is as wide
STACKED = "it has a fraction or formula that is printed on several levels"
UNMAPPED = "it has characters that the PDF's font does not map to Unicode"
# PDFium joins a line that ends in a hyphen to the next one, and leaves U+FFFE or U+0002 for the hyphen.
_LINE = re.compile(r"[\ufffe\x02]|\S(?:[^\r\n\ufffe\x02]*\S)?")
_SPACES = re.compile(r"(?<=\S) +(?=\S)")
_COMMON_WORD = re.compile(r"\b(?:the|of|and|is|which|what)\b", re.IGNORECASE)
_EXPONENT = re.compile(r"[-+−–\d]{1,3}\s*")

Colour = tuple[int, int, int]
Run = tuple[int, int, float, float]  # its first character, the one after its last, and its left and right edges


def _unchecked(function: Any) -> Any:
    """A PDFium function without ctypes' check of its arguments' types, which takes longer than the call itself."""
    copy = type(function)(cast(function, c_void_p).value)
    copy.restype = function.restype
    return copy


_count_rects, _get_rect = _unchecked(pdfium.FPDFText_CountRects), _unchecked(pdfium.FPDFText_GetRect)
_get_font, _get_size = _unchecked(pdfium.FPDFText_GetFontInfo), _unchecked(pdfium.FPDFText_GetFontSize)
_get_matrix, _is_unmapped = _unchecked(pdfium.FPDFText_GetMatrix), _unchecked(pdfium.FPDFText_HasUnicodeMapError)
_get_colour = _unchecked(pdfium.FPDFText_GetFillColor)


@dataclass(slots=True)
class Piece:
    """Text on one baseline with no wide gap in it: a line, or a cell of a row. `y` grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    marked: tuple[tuple[int, int], ...]
    fault: str
    is_upright: bool
    baseline: float  # of its last run that is neither an exponent nor an index


class PageText:
    def __init__(self, text_page: Any) -> None:
        self.handle, self.text = text_page.raw, text_page.get_text_range()
        if len(self.text) != (count := text_page.count_chars()):  # PDFium left characters out, so places differ
            codes = (pdfium.FPDFText_GetUnicode(self.handle, at) for at in range(count))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        self.edges = c_double(), c_double(), c_double(), c_double()
        self.to_edges = tuple(map(byref, self.edges))
        self.script = ("", "", False)  # the last piece's text before its closing script, that script, and if raised

    def pieces(self) -> list[Piece]:
        """Bold and coloured text is marked, but not for a colour that most of the page is printed in."""
        pieces, colours = self._read(None)
        usual = next((colour for colour, count in colours.items() if count > 0.6 * len(self.text)), None)
        return self._read(usual)[0] if usual else pieces

    def _read(self, usual_colour: Colour | None) -> tuple[list[Piece], Counter[Colour]]:
        """The pieces, and how many characters are marked by each colour."""
        red, green, blue, colours = c_uint(), c_uint(), c_uint(), Counter[Colour]()
        to_red, to_green, to_blue, to_opacity = map(byref, (red, green, blue, c_uint()))
        handle, text, pieces = self.handle, self.text.replace("\ufffe", "-").replace("\x02", "-"), list[Piece]()
        matrix, name = pdfium.FS_MATRIX(), create_string_buffer(256)
        to_matrix, room = byref(matrix), c_ulong(len(name))
        # Old TeX fonts have no Unicode map, but their codes are ASCII: the page then reads as ordinary text.
        is_ascii_coded: bool | None = None
        last, last_stop = None, 0
        for line in _LINE.finditer(self.text):
            for start, stop, left, right in self._runs(*line.span()):
                if not _get_font(handle, start, name, room, None):
                    name.value = b""
                _get_matrix(handle, start, to_matrix)
                font, y, is_upright = font_named(name.value), -matrix.f, matrix.a > 20 * abs(matrix.b)
                size = abs(_get_size(handle, start) * matrix.d)
                size, words, fault = size if size > 2 else 10, text[start:stop], ""
                _get_colour(handle, start, to_red, to_green, to_blue, to_opacity)
                is_marked = font.is_bold
                if not red.value == green.value == blue.value:
                    colour = red.value, green.value, blue.value
                    if colour != usual_colour and is_coloured_text(colour):
                        is_marked = True
                        colours[colour] += stop - start
                if font.signs:
                    words = decode_signs(words, font, start == line.start())
                    if "\ufffd" in words and self._is_clipped_away(start, (left + right) / 2, matrix.f + size / 3):
                        continue
                elif _is_unmapped(handle, start) > 0:
                    is_ascii_coded = self._is_ascii_coded() if is_ascii_coded is None else is_ascii_coded
                    fault = "" if is_ascii_coded else UNMAPPED
                if stop - start < 6 and last and not -size < left - last.right < size:
                    # PDFium may put a neighbouring cell between a word and its exponent.
                    touching = (p for p in pieces[-3:] if abs(left - p.right) < size / 4 and abs(y - p.y) < size)
                    if (earlier := next(touching, None)) and size < 0.9 * earlier.size:
                        last, last_stop, self.script = earlier, start, ("", "", False)
                if last and not is_upright and not last.is_upright and start > line.start():
                    last.text, last.fault = last.text + words, last.fault or fault
                elif (
                    last
                    and abs(y - last.y) < 0.75 * max(size, last.size)
                    and -4 * size < left - last.right < CELL_GAP * last.size
                    and is_upright
                    and last.is_upright
                ):
                    if start > last_stop and (" " in text[last_stop:start] or left - last.right > 0.25 * last.size):
                        words = f" {words}"
                    at = len(last.text)
                    self._extend(last, words, y, size)
                    if last.right - left > last.size and size > 0.9 * last.size and words.strip("_ "):
                        fault = STACKED  # an equation editor draws the digits first, and then goes back for the signs
                    last.right, last.fault = max(last.right, right), last.fault or fault
                    if is_marked:
                        last.marked = add_mark(last.marked, at, len(last.text))
                else:
                    marked = ((0, len(words)),) if is_marked else ()
                    pieces.append(last := Piece(words, left, right, y, size, marked, fault, is_upright, y))
                    self.script = ("", "", False)
                last_stop = stop
        return pieces, colours

    def _extend(self, piece: Piece, words: str, y: float, size: float) -> None:
        """Add a run to the piece that it touches, as an exponent or index if it is one."""
        rise = (piece.baseline - y) / piece.size
        is_small = 0.4 < size / piece.size < 0.95 and len(words) < 25
        if (is_small and not -0.04 < rise < 0.12) or (0.14 < abs(rise) < 0.55 and _EXPONENT.fullmatch(words)):
            before, script, was_raised = self.script
            if not script or was_raised != (rise > 0) or script[-1] == " ":
                before, script = piece.text, ""
            self.script = (before, script + words, rise > 0)
            piece.text = before + as_script(script + words, rise > 0)
            return
        self.script = ("", "", False)
        if piece.size < 0.9 * size and len(piece.text) < 6 and abs(rise) > 0.1:  # a script comes first, as in ¹⁴C
            piece.text, piece.y, piece.size = as_script(piece.text, rise < 0), y, size
        elif abs(rise) > 0.35 and len(words) < 25 and words.strip():
            piece.fault = STACKED
        piece.text, piece.baseline = piece.text + words, y

    def _runs(self, start: int, stop: int) -> list[Run]:
        """PDFium gives a rectangle for each run of a line, but not where in the text it starts."""
        handle, (left, top, right, bottom) = self.handle, self.edges
        count = _count_rects(handle, start, stop - start)
        if count == 1:
            _get_rect(handle, 0, *self.to_edges)
            if right.value - left.value < 0.8 * (top.value - bottom.value) * (stop - start):
                return [(start, stop, left.value, right.value)]
        boxes = []
        for index in range(count):
            _get_rect(handle, index, *self.to_edges)
            boxes.append((left.value, right.value, top.value - bottom.value))
        runs: list[Run] = []
        for x, x_end, height in boxes:
            end, count = stop, count - 1
            if count:
                rectangles_in = partial(_count_rects, handle, start)
                if rectangles_in(2) > 1:
                    end = start + 1
                else:
                    likely = min(stop - start, int((x_end - x) / 2) + 4)
                    end = start + bisect_left(range(likely), 2, min(3, likely), key=rectangles_in) - 1
                    if end == start + likely - 1:
                        end = start + bisect_left(range(stop - start + 1), 2, likely, key=rectangles_in) - 1
            if x_end - x > 0.8 * height * (end - start) + height and " " in self.text[start:end].strip():
                runs += self._split_at_gaps(start, end, x, x_end, height)
            else:
                runs.append((start, end, x, x_end))
            start = end
        return runs

    def _split_at_gaps(self, start: int, stop: int, x: float, x_end: float, height: float) -> list[Run]:
        """A run that is too wide for its text may hold several cells."""
        runs, (left, top, right, bottom) = [], self.edges
        for space in _SPACES.finditer(self.text, start, stop):
            pdfium.FPDFText_GetCharBox(self.handle, space.start() - 1, left, right, bottom, top)
            before = right.value
            pdfium.FPDFText_GetCharBox(self.handle, space.end(), left, right, bottom, top)
            if left.value - before > height:
                runs.append((start, space.end(), x, before))
                start, x = space.end(), left.value
        return [*runs, (start, stop, x, x_end)]

    def _is_clipped_away(self, at: int, x: float, y: float) -> bool:
        """Equation editors leave a marker sign outside the equation's frame, where it is not drawn."""
        clip = pdfium.FPDFPageObj_GetClipPath(pdfium.FPDFText_GetTextObject(self.handle, at))
        corners, corner_x, corner_y = [], c_float(), c_float()
        for index in range(pdfium.FPDFClipPath_CountPathSegments(clip, 0)):
            pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, 0, index), corner_x, corner_y)
            corners.append((corner_x.value, corner_y.value))
        if not corners:
            return False
        xs, ys = zip(*corners, strict=True)
        is_near = hypot(x - xs[0], y - ys[0]) < 100  # inside a form, the frame has other coordinates than the text
        return is_near and not (min(xs) < x < max(xs) and min(ys) < y < max(ys))

    def _is_ascii_coded(self) -> bool:
        words = _COMMON_WORD.finditer(self.text)
        return sum(_is_unmapped(self.handle, word.start()) > 0 for word in words) > 1


def add_mark(marked: tuple[tuple[int, int], ...], start: int, stop: int) -> tuple[tuple[int, int], ...]:
    if marked and marked[-1][1] >= start - 1:
        return (*marked[:-1], (marked[-1][0], max(stop, marked[-1][1])))
    return (*marked, (start, stop))
