"""Find the runs of options. Each is the anchor of one question, or of one matching set."""

import re
from collections import Counter
from dataclasses import dataclass

from .answers import read_answer
from .pieces import BARE, BOX, BULLET, HEADINGS, WEIGHTED, Piece
from .text import Text, is_mid_sentence
from .unlabelled import PLAIN, find_unlabelled, read_boxes

OPTION_LINES = 10
_BREAKS = (*HEADINGS, "key", "note")
_AFTER_OPTIONS = re.compile(
    r"explanation|rationale|references?\b|source:|feedback|hint|go on\b|end of\b|note:|for each\b"
    r"|each (?:option|letter)|\(?(?:total )?\(?\[?\d+ (?:marks?|points?)|\[\d\]$|your answer"
    r"|[~=*_+#-]{2,80}$|https?:|\[?(?:⬆ )?back to|(?:please )?turn over",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Run:
    starts: list[int]  # the first piece of each option
    stop: int = 0
    fault: str = ""


def find_runs(text: Text) -> list[Run]:
    pieces = text.pieces
    lettered = _scan(pieces, is_numbered=False)
    unlabelled = [Run(starts) for starts in find_unlabelled(pieces, len(lettered))]
    runs = sorted(lettered + (unlabelled or _numbered_runs(pieces, lettered)), key=lambda run: run.starts[0])
    kept: list[Run] = []
    for run in runs:
        if kept and run.starts[0] <= kept[-1].starts[-1]:
            continue
        if kept and _is_list_in_stem(pieces, kept[-1], run):
            kept.pop()
        kept.append(run)
    for run, limit in zip(kept, [*(run.starts[0] for run in kept[1:]), len(pieces)], strict=False):
        read_boxes([pieces[at] for at in run.starts])
        is_closed = pieces[run.starts[0]].style in (PLAIN, WEIGHTED)
        run.stop = run.starts[-1] + 1 if is_closed else _end_of_options(text, run, limit)
        if pieces[run.starts[0]].mark == 2:
            run.fault = "its first option was not found"
        last = max(pieces[at].mark for at in run.starts)
        for piece in pieces[run.stop : min(run.stop + 2, limit)]:
            if piece.kind in (*_BREAKS, "number"):
                break
            if piece.kind == "letter" and piece.style == pieces[run.starts[0]].style and piece.mark >= last:
                run.fault = "the labels of its options skip or repeat a letter"
    return kept


def _scan(pieces: list[Piece], is_numbered: bool) -> list[Run]:
    runs, done = [], 0
    for at, piece in enumerate(pieces):
        if at < done or (piece.kind == "number") != is_numbered or piece.kind == "note":
            continue
        if piece.style == WEIGHTED:
            runs.append(_in_braces(pieces, at))
            done = runs[-1].starts[-1] + 1
            continue
        if piece.style in (BOX, BULLET):
            starts = _unlabelled(pieces, at)
            done = starts[-1] + 1
            if piece.style == BULLET and not _is_answered_by_text(pieces, starts):
                continue
        elif piece.mark == 1 or (piece.mark == 6 and piece.kind == "letter"):  # some exams go on with F G H J K
            starts = _labelled(pieces, at)
        elif piece.mark == 2 and piece.kind == "letter" and any("?" in p.text for p in pieces[max(0, at - 2) : at]):
            starts = _labelled(pieces, at)  # its first option is missing, so it will be named
        elif piece.text.lower() == "true" and [p.text.lower() for p in pieces[at + 1 : at + 2]] == ["false"]:
            starts = [at, at + 1]
        else:
            continue
        is_weak = is_numbered or piece.mark > 1 or (piece.mark and piece.kind == "text" and not _is_pair(pieces, at))
        if len(starts) >= (3 if is_weak else 2):
            runs.append(Run(starts))
            done = starts[-1] + 1
    return runs


def _in_braces(pieces: list[Piece], start: int) -> Run:
    stop = next((at for at in range(start, len(pieces)) if pieces[at].style != WEIGHTED), len(pieces))
    text = "".join(piece.text for piece in pieces[start:stop])
    is_whole = text.count("{") == text.count("}") == 1 and text[-1] == "}" and text.count("~") == stop - start
    return Run(list(range(start, stop)), fault="" if is_whole else "its options are not one a line in a pair of braces")


def _is_pair(pieces: list[Piece], at: int) -> bool:
    """Two short lines that open with a bare A and B, and close their question, are options."""
    pair, after = pieces[at : at + 2], pieces[at + 2 : at + 3]
    is_short = [piece.mark for piece in pair if piece.style == BARE and 0 < len(piece.rest) < 50] == [1, 2]
    return is_short and all(piece.kind in ("number", "key") for piece in after)


def _labelled(pieces: list[Piece], start: int) -> list[int]:
    first, starts, marks = pieces[start], [start], {pieces[start].mark}
    for at in range(start + 1, len(pieces)):
        piece = pieces[at]
        if at - starts[-1] > (4 if first.kind == "text" else OPTION_LINES) or piece.kind in _BREAKS[:-1]:
            break
        is_alike = piece.style == first.style or (
            piece.kind == first.kind == "letter" and piece.mark == max(marks) + 1 and at == starts[-1] + 1
        )
        is_alike = is_alike or (first.kind == "letter" and piece.mark == max(marks) + 1 and _lacks_stop(pieces, at))
        if is_alike and not _is_species(pieces, starts[-1], at):
            is_next = piece.mark == first.mark + len(marks) + (first.mark == 6 and len(marks) > 2)
            is_beside = piece.offset or (pieces[starts[-1]].offset and piece.mark < max(marks))
            if piece.mark not in marks and (is_next or is_beside):
                starts.append(at)
                marks.add(piece.mark)
            elif first.kind != "text" or len(starts) == 1:
                break
        elif piece.kind == "number":
            is_certain = piece.style != "1" and not is_mid_sentence(pieces, at)
            if is_certain or (len(starts) > 2 and len(piece.rest) > 20):
                break
    return starts if first.mark > 1 or max(marks) == len(marks) else starts[:1]


def _lacks_stop(pieces: list[Piece], at: int) -> bool:
    """Whether a line is an option whose label has lost its full stop, and no wrapped line such as "B cells"."""
    piece, before = pieces[at], pieces[at - 1]
    is_bare = piece.kind == "text" and piece.text[1:2] == " " and piece.letter.isupper() == before.letter.isupper()
    is_repeated = any(each.kind == "letter" and each.mark == piece.mark for each in pieces[at + 1 : at + 3])
    is_alike = piece.rest[:1].islower() == before.rest[:1].islower()
    return is_bare and is_alike and before.mark == piece.mark - 1 and not (is_repeated or before.line.is_wrapped)


def _unlabelled(pieces: list[Piece], start: int) -> list[int]:
    starts, style = [start], pieces[start].style
    for at in range(start + 1, len(pieces)):
        if pieces[at].style == style:
            starts.append(at)
        elif (
            pieces[at].kind in (*_BREAKS, "number")
            or at - starts[-1] > (30 if style == BOX else 0)
            or pieces[at].text[-1] == "?"
            or pieces[at].line.heading
        ):
            break
    return starts


def _is_answered_by_text(pieces: list[Piece], starts: list[int]) -> bool:
    """Bullets are options only under a question, and if one is marked or an answer line follows."""
    above, below = pieces[starts[0] - 1], pieces[starts[-1] + 1 : starts[-1] + 2]
    if not starts[0] or not (above.kind == "number" or above.text[-1] == "?"):
        return False
    return (bool(below) and below[0].kind == "key") or sum(bool(pieces[at].line.marked) for at in starts) == 1


def _numbered_runs(pieces: list[Piece], lettered: list[Run]) -> list[Run]:
    """Numbers label options where an answer line follows them, or where that is the book's usual way."""
    runs = [run for run in _scan(pieces, is_numbered=True) if len(run.starts) < 10]
    runs = [run for run in runs if pieces[run.starts[0]].style not in ("grid", "q", "answer")]
    labels = {at for run in lettered for at in run.starts}
    runs = [run for run in runs if labels.isdisjoint(range(run.starts[0], run.starts[-1]))]
    runs = [run for run in runs if not all((a := read_answer(pieces, at)) and a.is_firm for at in run.starts)]
    style, count = max(
        Counter(pieces[run.starts[0]].style for run in runs).items(), key=lambda n: n[1], default=("", 0)
    )
    answered = {run for run in runs if _next_mark(pieces, run.starts[-1], 4).kind == "key"}
    if count <= 1.5 * len(lettered):
        return [run for run in answered if _next_mark(pieces, run.starts[0], -8).kind == "number"]
    if len(answered) * 3 > count:
        return list(answered)
    runs = [run for run in runs if pieces[run.starts[0]].style == style]
    for run in runs:  # question 5 looks like a fifth option, until its own first option
        after = _next_mark(pieces, run.starts[-1], 60)
        if len(run.starts) > 3 and after.style == style and after.mark == 1:
            run.starts.pop()
    return runs


def _next_mark(pieces: list[Piece], at: int, reach: int) -> Piece:
    """The nearest piece that is not plain text, or the piece itself. A negative reach looks back."""
    near = pieces[at + 1 : at + 1 + reach] if reach > 0 else reversed(pieces[max(0, at + reach) : at])
    return next((piece for piece in near if piece.kind != "text"), pieces[at])


def _is_list_in_stem(pieces: list[Piece], run: Run, following: Run) -> bool:
    """Statements (a) to (d) may be followed by the real options, labelled in another way."""
    between = pieces[run.starts[-1] + 1 : following.starts[0]]
    is_unlike = pieces[run.starts[0]].style != pieces[following.starts[0]].style
    return (
        is_unlike and len(between) < 6 and all(p.kind == "text" and not _AFTER_OPTIONS.match(p.text) for p in between)
    )


def _is_species(pieces: list[Piece], option: int, at: int) -> bool:
    """A wrapped line that opens with "E. coli" is no option E."""
    piece, before = pieces[at], pieces[at - 1].text
    is_lower = piece.rest[:1].islower() and piece.rest[:3].isalpha() and piece.rest.split()[0].islower()
    is_wrapped = len(before) > 40 and not piece.after_gap and not piece.offset and before[-1] != "."
    return piece.style == "A." and is_lower and pieces[option].rest[:1].isupper() and is_wrapped


def _end_of_options(text: Text, run: Run, limit: int) -> int:
    """The last option goes on while its lines are full or indented, or the next one carries on a sentence."""
    pieces, at = text.pieces, run.starts[-1]
    for stop in range(at + 1, min(limit, at + OPTION_LINES)):
        before, piece = pieces[stop - 1], pieces[stop]
        is_text = piece.kind == "text" or _is_species(pieces, at, stop)
        is_text = is_text or (piece.style == "1" and before.line.is_wrapped and is_mid_sentence(pieces, stop))
        if not is_text or _AFTER_OPTIONS.match(piece.text) or piece.line.heading:
            return stop
        is_full = len(before.text) + len(piece.text.split()[0]) > text.width * 0.85 and before.text[-1] not in ".?"
        is_indented = 1 < piece.line.indent - pieces[at].line.indent < 10
        is_close = not piece.after_gap and piece.line.page == before.line.page
        is_new_stem = stop + 1 == limit < len(pieces) and not is_indented
        goes_on = is_close and not is_new_stem and (is_full or is_indented or piece.text[0] == "(")
        if not (goes_on or (stop == at + 1 and not pieces[at].rest) or (piece.text[0].islower() and not is_new_stem)):
            return stop
    return min(limit, at + OPTION_LINES)
