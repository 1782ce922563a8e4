"""Put a page's pieces of text in reading order: columns one after another, and tables row by row."""

import re
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise, takewhile
from operator import attrgetter

from .pdf_text import STACKED, Piece, add_mark

_OPTION = re.compile(r"[(\[]?[A-Ha-h][.)\]](?:\s|$)")
_QUESTION = re.compile(r"(?:Q(?:uestion)?\.? ?)?\d{1,4}[.):]?\s+\S+\s+\S+\s+\S|.*\?\s*$")
_LISTED = re.compile(r"\d{1,4}[.)]\s|Answer\b")
_NUMBERED = re.compile(r"\d{1,4}[.)]?\s+\S+\s+\S")
_LABEL = re.compile(r"[(\[]?(?:[A-Za-z]|\d{1,4})[.)\]]\s*|[•●]\s*")
_KEY = re.compile(r"(\d{1,4}[.):]?)?\s*(\(?[A-Ha-h][.)]?)?")
_Y, _LEFT, _RIGHT = attrgetter("y"), attrgetter("left"), attrgetter("right")


def find_columns(pieces: list[Piece], top: float, bottom: float) -> list[list[Piece]]:
    """The page's columns and the full-width stretches between them, each in reading order."""
    if all(after.y - piece.y > piece.size / 2 for piece, after in pairwise(pieces)):
        return [pieces]
    # Headers and footers belong to no column, even when they are short enough to fit in one.
    margin, ys = (bottom - top) / 10, sorted(map(_Y, pieces))
    gaps = [(y, after) for y, after in pairwise(ys) if after - y > 16]
    head = next((y for y, _ in gaps if y < top + margin and y - ys[0] < 16), top)
    foot = next((y for _, y in reversed(gaps) if y > bottom - margin and ys[-1] - y < 16), bottom)
    head = top if any(piece.y <= head and _is_content(piece) for piece in pieces) else head
    foot = bottom if any(piece.y >= foot and _is_content(piece) for piece in pieces) else foot
    columns = _split([piece for piece in pieces if head < piece.y < foot])
    if len(columns) < 2:
        return [_in_order(pieces)]
    header, footer = [piece for piece in pieces if piece.y <= head], [piece for piece in pieces if piece.y >= foot]
    return [_in_order(column) for column in (header, *columns, footer) if column]


def add_cell(row: Piece, cell: Piece) -> None:
    if cell.left < row.right - cell.size and cell.text.strip("_ ") and "__" not in row.text:
        row.fault = STACKED
    is_label = _LABEL.fullmatch(row.text.rpartition("\t")[2])
    row.text = row.text.removesuffix(" ") + (" " if is_label or cell.left - row.right < cell.size else "\t")
    for start, stop in cell.marked:
        row.marked = add_mark(row.marked, len(row.text) + start, len(row.text) + stop)
    row.text, row.right, row.fault = row.text + cell.text, max(row.right, cell.right), row.fault or cell.fault


def _is_content(piece: Piece) -> bool:
    return bool(_OPTION.match(piece.text) or _LISTED.match(piece.text)) or piece.text.rstrip().endswith("?")


def _split(pieces: list[Piece]) -> list[list[Piece]]:
    # A column of keys is too narrow for its gutter to be near the middle. The file draws it after the text beside it.
    for at, (before, piece) in enumerate(pairwise(pieces), 1):
        if piece.y < before.y - 2 * piece.size and piece.left > before.right:
            text, keys = pieces[:at], pieces[at:]
            if max(map(_RIGHT, text)) < min(map(_LEFT, keys)) and _is_key_list(keys):
                return [text, keys]
            break
    gutter = _find_gutter(pieces)
    if gutter is None:
        return [pieces]
    # Lines that cross the gutter divide the page into bands. Each band keeps the order in which it was drawn.
    crossing = sorted(piece.y for piece in pieces if piece.left < gutter < piece.right)

    def band_of(piece: Piece) -> int:
        return bisect_left(crossing, piece.y - 3) + bisect_right(crossing, piece.y + 3)

    columns: list[list[Piece]] = [[]]
    for _, group in groupby(sorted(pieces, key=band_of), band_of) if crossing else [(0, iter(pieces))]:
        band = list(group)
        left, right = [piece for piece in band if piece.left < gutter], [p for p in band if p.left >= gutter]
        if _are_columns(band, left, right, gutter):
            for side, other in ((left, right), (right, left)):
                columns += _split(side) if _width(side) > 1.7 * _width(other) > 150 else [side]  # three columns
            columns.append([])
        else:
            columns[-1] += band
    columns = [column for column in columns if column]
    return columns if len(columns) > 1 else [pieces]


def _width(pieces: list[Piece]) -> float:
    return float(max(map(_RIGHT, pieces)) - min(map(_LEFT, pieces)))


def _find_gutter(pieces: list[Piece]) -> float | None:
    """The place near the middle that has most text on both sides and least across it."""
    if len(pieces) < 5:
        return None
    lefts, rights = sorted(map(_LEFT, pieces)), sorted(map(_RIGHT, pieces))
    start, width = lefts[0], rights[-1] - lefts[0]
    if width < 25 * pieces[0].size:
        return None

    def cost(x: float) -> tuple[int, float]:
        return bisect_left(lefts, x) - bisect_right(rights, x), abs(x - start - width / 2)

    middle = lefts[bisect_left(lefts, start + 0.3 * width) : bisect_left(lefts, start + 0.8 * width)]
    places = {int(x) - 1.0 for x in middle}
    # One stray piece does not make a column where another place has many.
    shared = [x for x in places if bisect_left(lefts, x + 25) - bisect_left(lefts, x) > 2]
    return min(shared or places, key=cost, default=None)


def _are_columns(band: list[Piece], left: list[Piece], right: list[Piece], gutter: float) -> bool:
    """Whether the two sides of a band are read one after the other, unlike a table or options side by side."""
    if len(left) < 3 or not right:
        return False
    start = min(map(_LEFT, left))
    width = gutter - start
    full_left = sum(piece.right - piece.left > 0.6 * width for piece in left)
    full_right = sum(piece.right - piece.left > 0.6 * width for piece in right)
    options = [sum(bool(_OPTION.match(piece.text)) for piece in side) for side in (left, right)]
    if all(options) and all(any(_QUESTION.match(piece.text) for piece in side) for side in (left, right)):
        edge = min(map(_LEFT, right))
        if any(p.left < edge + 2 and _QUESTION.match(p.text) and not _OPTION.match(p.text) for p in right):
            return True
    if (options[0] >= 4 and _is_key_list(right)) or (options[1] >= 4 and _is_key_list(left)):
        return True
    crossings = sum((piece.left < gutter) != (after.left < gutter) for piece, after in pairwise(band))
    if crossings <= 2 + len(band) // 25:  # the file draws one side and then the other
        return (full_left >= 2 or options[0] >= 4) and bool(full_right or options[1])
    return min(full_left / len(left), full_right / len(right)) > 0.6 and len(right) > 7 and not options[1]


def _is_key_list(side: list[Piece]) -> bool:
    """Whether a side is mostly numbers with a letter each."""
    entries = [found for piece in side if (found := _KEY.fullmatch(piece.text.strip()))]
    numbers, letters = (sum(bool(found[part]) for found in entries) for part in (1, 2))
    return len(entries) > 0.7 * len(side) and min(numbers, letters) > max(2, 0.8 * max(numbers, letters))


def _in_order(pieces: list[Piece]) -> list[Piece]:
    """Sort by rows, but leave together the lines of a table cell, which the file draws before the next cell."""
    rows: list[tuple[float, Piece]] = []
    floor, edge = 0.0, None  # the last baseline and the right edge of a cell that has several lines
    for at, piece in enumerate(pieces):
        before = pieces[at - 1]
        is_next_cell = at and piece.left > before.right and piece.size / 2 < before.y - piece.y < 5 * piece.size
        if is_next_cell and (before.text[0].islower() or _OPTION.match(piece.text)):
            floor, edge = rows[-1][0], before.right
        if edge is not None and not (piece.left > edge and -1 < floor - piece.y < 5 * piece.size):
            edge = None
        rows.append((piece.y if edge is None else floor, piece))
    rows.sort(key=lambda row: row[0])
    ordered: list[tuple[float, bool, float, float, Piece]] = []
    row_y = -1e9
    for y, piece in rows:
        row_y = y if y - row_y > piece.size / 3 else row_y
        is_moved = y != piece.y
        ordered.append((row_y, is_moved, len(ordered) if is_moved else piece.left, len(ordered), piece))
    joined: list[Piece] = []
    for *_, piece in sorted(ordered):
        is_beside = joined and abs(piece.y - joined[-1].y) < 2 and 0 < piece.left - joined[-1].right < 3 * piece.size
        if is_beside and _LABEL.fullmatch(joined[-1].text):  # a number or letter that was drawn apart from its text
            add_cell(joined[-1], piece)
        else:
            joined.append(piece)
    return _boxes_after_stems(joined)


def _boxes_after_stems(pieces: list[Piece]) -> list[Piece]:
    """Where a question's text flows round a table at its right, the table follows the text."""
    for at in range(len(pieces)):
        first = pieces[at]
        if not _NUMBERED.match(first.text):
            continue
        top = at - 1 if at and pieces[at - 1].left > first.right and first.y - pieces[at - 1].y < first.size / 2 else at
        near = list(takewhile(lambda piece: not _OPTION.match(piece.text), pieces[top : at + 30]))
        edge = min((p.left for p in near if p.left > first.right and p.y - first.y < 2.5 * first.size), default=None)
        if edge is None:
            continue
        end = next((n for n, piece in enumerate(near) if piece.left < edge - 10 < edge < piece.right), len(near))
        text, box = [p for p in near[:end] if p.right < edge] + near[end:], [p for p in near[:end] if p.right >= edge]
        is_prose = len(text) > 1 and text[1].text[0].islower() and " " in text[1].text.strip()
        if is_prose and not any(p.left < first.left + 5 and _LISTED.match(p.text) for p in text[1:]):
            pieces[top : top + len(near)] = text + box
    return pieces
