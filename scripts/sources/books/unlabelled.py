"""Options that have no label; a sign may tell the right one from the wrong ones."""

import re
from collections import Counter
from itertools import pairwise

from .pieces import HEADINGS, Piece

SIGNED, PLAIN = "+", "plain"  # the styles of options with a sign for a label, and with nothing
FEWEST_QUESTIONS, MOST_OPTIONS = 3, 6
_BOX = re.compile(r"[(\[] {0,3}([xX✓✔]?) {0,3}[)\]]\s*(?=\S)")
_SIGN = re.compile(r"(?:[+=#*✓✔√]|[-–~])(?:[:)] ?| ?)")


def find_unlabelled(pieces: list[Piece], lettered: int) -> list[list[int]]:
    """The lines under each numbered stem, if most of a paper is laid out so. It has `lettered` runs with labels."""
    if lettered < FEWEST_QUESTIONS:
        _open_signed_stems(pieces)
    numbers = [at for at, piece in enumerate(pieces) if piece.kind == "number"]
    if len(numbers) < max(FEWEST_QUESTIONS, 4 * lettered):
        return []
    blocks = [_lines_under(pieces, at, stop) for at, stop in pairwise([*numbers, len(pieces)])]
    signed = [lines for block in blocks if (lines := _signed(pieces, block))]
    if len(signed) * 2 > len(blocks):
        for piece in (pieces[at] for lines in signed for at in lines):
            piece.is_ticked = piece.text[0] not in "-–~"
            piece.style, piece.rest = SIGNED, _SIGN.sub("", piece.text, count=1)
            piece.mark, piece.letter = 0, ""
        return signed
    # Nothing tells a wrapped line from an option, so every question must have the paper's usual number of lines.
    size, count = Counter(map(len, blocks)).most_common(1)[0]
    if not 3 <= size <= MOST_OPTIONS or count < 0.7 * len(blocks):
        return []
    plain = [block for block in blocks if len(block) == size and _are_plain_options(pieces, block)]
    if len(plain) * 2 <= len(blocks):
        return []
    for piece in (pieces[at] for block in plain for at in block):
        piece.rest, piece.style = piece.text if piece.letter else piece.rest, PLAIN
        piece.mark, piece.letter = 0, ""
    return plain


def read_boxes(options: list[Piece]) -> None:
    """Where every option has a box after its label, the box is no part of its text."""
    boxes = [box for piece in options if (box := _BOX.match(piece.rest))]
    if len(boxes) == len(options) and any(not box[1] for box in boxes):
        for piece, box in zip(options, boxes, strict=True):
            piece.rest, piece.is_ticked = piece.rest[box.end() :], bool(box[1])


def _open_signed_stems(pieces: list[Piece]) -> None:
    """Where a paper has a line with + for each line with # or ?, those signs open its stems."""
    stems = [piece for piece in pieces if piece.kind == "text" and piece.text[0] in "#?"]
    right = sum(piece.text[0] == "+" and piece.text[:3] != "+++" for piece in pieces)
    if len(stems) >= FEWEST_QUESTIONS and 0.8 * len(stems) < right < 2 * len(stems):
        for piece in stems:
            piece.kind, piece.style, piece.rest = "number", "q:", piece.text.lstrip("#? ")


def _lines_under(pieces: list[Piece], number: int, limit: int) -> list[int]:
    start = number + (1 if pieces[number].rest else 2)
    stop = next((at for at in range(start, limit) if pieces[at].kind in (*HEADINGS, "key", "note")), limit)
    return list(range(start, stop))


def _signed(pieces: list[Piece], block: list[int]) -> list[int]:
    """Every option has a sign, + for right and - for wrong or the like. A list in the stem has only one kind."""
    lines = [at for at in block if _SIGN.match(pieces[at].text)]
    kinds = {pieces[at].text[0] in "-–~" for at in lines}
    return lines if len(kinds) == 2 and len(lines) <= MOST_OPTIONS else []


def _are_plain_options(pieces: list[Piece], block: list[int]) -> bool:
    stem, lines = pieces[block[0] - 1], [pieces[at] for at in block]
    is_whole = stem.text[-1] in "?:.？：…_" or not (stem.line.page or lines[0].text[-1] in ".:")
    return is_whole and all(line.kind == "text" and line.text[-1] not in "?:？：" for line in lines)
