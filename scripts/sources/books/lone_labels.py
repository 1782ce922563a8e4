"""An answer line may have no word such as "Answer": only a label after the options, and perhaps a reason."""

import re
from itertools import pairwise

from ..choices import comparable
from .pieces import HEADINGS, Piece

FEWEST_QUESTIONS, ENOUGH_FOR_EVERY_LETTER, REACH = 3, 20, 4
_DASH = re.compile("^[-–—] ")


def mark_lone_labels(pieces: list[Piece], runs: list[list[int]]) -> bool:
    """Make answer lines of them, if most runs of options have one. Return whether they do."""
    found = [
        piece
        for starts, following in pairwise([*runs, [len(pieces)]])
        if (piece := _label_after(pieces, starts, following[0]))
    ]
    if len(found) < FEWEST_QUESTIONS or 2 * len(found) <= len(runs):
        return False
    fewest = min(4, *map(len, runs)) if len(found) >= ENOUGH_FOR_EVERY_LETTER else 2
    above_first = pieces[max(0, runs[0][0] - REACH) : runs[0][0]]
    if len({piece.mark for piece in found}) < fewest or any(map(_is_label, above_first)):
        return False  # they may be grades of difficulty, or belong to the question below
    for piece in found:
        piece.rest = f"({piece.letter}) {_DASH.sub('', piece.rest)}".strip()
        piece.kind, piece.style, piece.mark, piece.letter = "key", "", 0, ""
    return True


def _is_label(piece: Piece) -> bool:
    return bool(piece.letter) and (piece.kind == "letter" or not piece.rest)


def _label_after(pieces: list[Piece], starts: list[int], limit: int) -> Piece | None:
    """The only label before the next question. One in the options' own style must repeat its option."""
    after = pieces[starts[-1] + 1 : limit]
    if any(piece.kind == "key" for piece in after):
        return None
    stop = next((at for at, piece in enumerate(after) if piece.kind in ("number", *HEADINGS)), len(after))
    labels = [piece for piece in after[:stop] if _is_label(piece)]
    if len(labels) != 1 or labels[0] not in after[:REACH]:
        return None
    label = labels[0]
    for option in (pieces[at] for at in starts):
        if option.mark == label.mark and (
            option.style != label.style or comparable(option.rest) == comparable(label.rest)
        ):
            return label
    return None
