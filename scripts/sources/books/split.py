"""Take apart the lines that hold several things: options side by side, a grid of answers, or text that OCR joined."""

import re
from itertools import pairwise

from ..documents.line import Line
from .key_lines import KEY
from .labels import CIRCLED, LABEL, PLACES, place_of
from .pieces import BARE, UNSPACED, Piece, parse
from .roman import read_roman_labels

_CELL = re.compile(
    r"[\s,;|]*(?:Q\.? ?)?(\d{1,4})[\s.):=–—-]{0,4}[(\[]?"
    r"((?i:true|false)|[A-KА-Е](?:(?:, ?| ?[&/] ?| and | or )?[A-K]){0,4}"
    r"|[a-kа-е](?:, ?[a-kа-е]){0,4}|(?<=\()[1-5](?=\))|\*)"
    r"(?![^\W\d])[)\].]?"
)
_GRID_TITLE = re.compile(
    r"(?:correct )?(?:answers?(?: key)?|key|solutions)\s*[:–—-]?\s*(?=\d|[A-J][ ,])", re.IGNORECASE
)
_LETTERS = re.compile(r"[A-J](?:[ ,;\t]+[A-J]){2,}\.?")
_NUMBER_ROW = re.compile(r"(?:[^\W\d][^\d\t]{0,15}\s)?(\d{1,4}\.?(?:\s+\d{1,4}\.?)+)")
_LETTER_ROW = re.compile(r"(?:[^\W\d]{3,10}[.:]?\s+)?([A-Ka-kА-Еа-е](?:\s+[A-Ka-kА-Еа-е])+)")
_INNER = re.compile(
    rf"(?:[(\[（]|(?<=\s)[*+✓]?|(?<={UNSPACED}|[;；。])|(?=[①-⑤]))({LABEL}|\d)"
    rf"(?:[)\]）．、]|\.(?=\s|[^\W\d]{{2}}|{UNSPACED})|(?<=[A-H])\.(?=\d)|:(?=\s)|(?<=[①-⑤]))"
)
_INNER_BARE = re.compile(r"(?<=\s)([A-H])(?=\s)")
_FIRST = re.compile(
    rf"(?:\s|(?<=[？。：）]))(?=[*+]?[(（]?[AaАаΑαW][)）．、]"
    rf"|[AАΑ]\.(?:\s|{UNSPACED})|a\.\s|[(（]1[)）]|1\) |①)"
)
# Every label inside a line has one of these, and they are much quicker to search for than the labels.
_INNER_HINT, _FIRST_HINT = re.compile(r"[)\]）．、.:①-⑤]"), re.compile(r"[)）．、①]|\.(?<=[AАΑa]\.)")
_LAST_KEY = re.compile(r"\s(?=[(\[]?(?:Correct [Aa]nswer|Answer|ANSWER|Ans|ANS)\s?[:.]\s*\(?[A-Ja-j1-9]\b)")
_GLUED = re.compile(r"(?<=[^\d\s.,–-])\.? ?(\d{1,4})\. (?=\([A-J]\) )")
_BETWEEN_BARS = re.compile(r"[^|\s][^|]*")
_JOINING = ("", "and", "or", "&", ",", "both", "only", "nor")


def split_lines(lines: list[Line]) -> list[Piece]:
    whole = [parse(line.text, line) for line in lines]
    pieces: list[Piece] = []
    is_used = False
    for piece, following in zip(whole, [*whole[1:], None], strict=False):
        if is_used:
            is_used = False
        elif following and piece.text[-1].isdigit() and (cells := _two_row_grid(piece, following)):
            pieces += cells
            is_used = True
        elif cells := _grid(piece) or (_between_bars(piece) if "|" in piece.text else []):
            pieces += cells
        elif piece.kind in ("letter", "number") or piece.style == BARE or _may_hold_options(piece, following):
            pieces += _split(piece, following, bool(pieces and pieces[-1].offset))
        else:
            pieces.append(piece)
    _settle_places(pieces)
    read_roman_labels(pieces)
    return pieces


def _settle_places(pieces: list[Piece]) -> None:
    """Some labels have two possible places. The label before them tells which."""
    before: dict[str, Piece] = {}
    for piece in pieces:
        if piece.letter:
            if last := before.get(piece.style):
                piece.mark = place_of(piece.letter, last.mark, last.letter)
            before[piece.style] = piece


def _may_hold_options(piece: Piece, following: Piece | None) -> bool:
    """A stem's last line may run on into its options."""
    goes_on = following and following.kind == "letter" and following.mark > 1
    return piece.text.count(")") > 2 or (piece.kind == "text" and bool(goes_on))


def _entry(number: str, key: str, line: Line) -> Piece:
    return Piece(f"{number}. {key}", line, "number", key, "grid", int(number))


def _two_row_grid(piece: Piece, following: Piece) -> list[Piece]:
    """A row of numbers above a row of letters."""
    letters = _LETTER_ROW.fullmatch(following.text)
    numbers = letters and _NUMBER_ROW.fullmatch(piece.text)
    if not (letters and numbers) or len(numbers[1].split()) != len(letters[1].split()):
        return []
    return [
        _entry(n.rstrip("."), key, piece.line) for n, key in zip(numbers[1].split(), letters[1].split(), strict=True)
    ]


def _grid(piece: Piece) -> list[Piece]:
    text, line = piece.text, piece.line
    title = _GRID_TITLE.match(text) if text[0] in "AaCcKkSs" else None
    if not title and text[0] not in "Q|" and not text[0].isdigit():
        return []
    at, cells = title.end() if title else 0, []
    if title and _LETTERS.fullmatch(text, at) and not KEY.match(text):
        cells, at = [Piece(key, line, "key", key) for key in re.findall("[A-J]", text[at:])], len(text)
    while cell := _CELL.match(text, at):
        cells.append(_entry(cell[1], cell[2], line))
        at = cell.end()
    is_alone = len(cells) == 1 and (piece.kind != "text" or len(text) > 8 or not re.search(r"\d\W", text))
    if text[at:].strip(" \t.,;|") or is_alone or not cells:
        return []
    return [Piece(title[0], line, "answers"), *cells] if title else cells


def _between_bars(piece: Piece) -> list[Piece]:
    """A whole question on a line, with bars between its stem, its labelled options and its key."""
    cells = [parse(cell[0].strip(), piece.line, cell.start()) for cell in _BETWEEN_BARS.finditer(piece.text)]
    if len(cells) < 4:
        return []
    stem, *options = cells
    stem.offset, keys = 0, []
    if options[-1].kind == "key":
        keys = [options.pop()]
    elif options[-1].text in PLACES:
        last = options.pop()
        keys = [Piece(last.text, last.line, "key", last.text, offset=last.offset)]
    are_options = all(each.kind == "letter" and each.mark == place for place, each in enumerate(options, 1))
    return [stem, *options, *keys] if are_options else []


def _split(piece: Piece, following: Piece | None, follows_split: bool) -> list[Piece]:
    text, cuts = piece.text, [0]
    is_option = piece.kind == "letter" or piece.style in (BARE, "(1)", "（1）", "1)")
    start = len(text) - len(piece.rest)
    if is_option and (piece.style == BARE or _INNER_HINT.search(text, start)):
        cuts += _option_cuts(piece, following, follows_split)
    may_run_on = len(cuts) == 1 and piece.kind != "letter" and _FIRST_HINT.search(text, start)
    if may_run_on and (first := _FIRST.search(text, start)):
        inner = _option_cuts(parse(text[first.end() :], piece.line), following, False)
        goes_on = following and following.kind == "letter" and following.mark == len(inner) + 2
        if goes_on or (len(inner) > 1 and not (following and following.kind == "letter")):
            cuts += [first.end(), *(first.end() + cut for cut in inner)]
    if len(cuts) == 1 and piece.kind == "number" and piece.rest[:1] == "(":
        for glued in _GLUED.finditer(text):
            if int(glued[1]) == piece.mark + len(cuts):
                cuts.append(glued.start(1))
    if (is_option or len(cuts) > 1) and "ans" in text.lower() and (key := _LAST_KEY.search(text, cuts[-1] + 4)):
        cuts.append(key.end())
    if len(cuts) == 1:
        return [piece]
    return [parse(text[start:stop].strip(), piece.line, start) for start, stop in pairwise([*cuts, len(text)])]


def _option_cuts(piece: Piece, following: Piece | None, follows_split: bool) -> list[int]:
    """Where the later options of a line start. They count on by one, or by more where they run down columns."""
    text, cuts, marks, label = piece.text, [0], [piece.mark], piece.letter
    below = following.mark if following and following.style == piece.style else 0
    is_bare, are_apart = piece.style == BARE and piece.letter not in CIRCLED, True
    for found in (_INNER_BARE if is_bare else _INNER).finditer(text, len(text) - len(piece.rest)):
        at, mark = found.start(), place_of(found[1], marks[-1], label) if found[1] in PLACES else int(found[1])
        is_apart = text[at - 1] == "\t" or text[at - 2 : at] == "  "
        is_next = mark == marks[-1] + 1 and mark != below
        is_next_column = mark - marks[-1] in (2, 3) and (below == piece.mark + 1 or follows_split)
        if not (is_next or (is_next_column and (is_apart or not is_bare))):
            continue
        before = parse(text[cuts[-1] : at][:40], piece.line).rest.strip()
        if not is_apart and before.lower() in _JOINING and (before or text[at] != "("):
            continue  # "(A) Both (B) and (C)"
        if parse(text[at : at + 12], piece.line).style == piece.style:
            cuts.append(at)
            marks.append(mark)
            label = found[1]
            are_apart &= is_apart
    if are_apart or piece.style[-1] in ")）．、" or piece.letter in CIRCLED:
        return cuts[1:]
    # "Vitamin B. " and "with E. coli" look like labels, so a label after one space needs more to bear it out.
    if is_bare:
        return cuts[1:] if len(cuts) > 3 else []
    return cuts[1:] if len(cuts) > 2 or below == marks[-1] + 1 or follows_split else []
