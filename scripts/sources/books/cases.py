"""A case, passage or table that several questions share opens the stem of each."""

import re
from bisect import bisect

from .pieces import HEADINGS, Piece, parse
from .question import Question
from .text import Text

LARGEST_SET, SHORTEST_CASE = 15, 40
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPAN = re.compile(
    r"\b(?:questions?|items?|qs?\.?)(?: nos?\.?| numbers?)? ?[#(]?(\d{1,4})"
    r"(?:(?:, ?\d{1,4}){0,8}(?:,? ?(?:[-–—&,]|to|and|through|thru)) ?[#Q]?(\d{1,4}))\b(?![-–]year)"
    rf"|\b(?:next|following) (\d|{'|'.join(_COUNTS)}) (?:questions|items)\b",
    re.IGNORECASE,
)
BARE_SPAN = re.compile(r"[\[【](\d{1,4}) ?[-–—~～] ?(\d{1,4})[\]】]")
_HINT = re.compile(r"uestion|UESTION|tems|TEMS|END OF|[Ee]nd of [Ss]et|^\(?Qs?\b")
_SET_END = re.compile(r"end of (?:set|case)\.?", re.IGNORECASE)
_REFERS = re.compile(r"\b(?:refers?|based|use|relates?|concerns?|pertains?|about|part of|share)\b", re.IGNORECASE)
_OPENS_CASE = re.compile(
    r"(?:passage|scenario|case study|vignette)(?: \w{1,4})?(?:$|[.:])"
    r"|(?:read|use|study|refer to) the\b.{0,80}\bquestions\b|(?:案例|病例)[:：（(\d一二三四五六七八九十]",
    re.IGNORECASE,
)
_PART = re.compile("[一二三四五六七八九十]、")  # opens the next part of a Chinese paper
_SENTENCE_END = re.compile(r"[.:]\)?\s+(?=[A-Z])")
_LAST_QUESTION = re.compile(r"(?<=[.\n])[^.\n]{1,300}[?:]$")
_PATIENT = re.compile(r"\b\d+[- ](?:year|month|week|day)s?[- ]old\b", re.IGNORECASE)
_SAME_PATIENT = re.compile(r"\b(?:th(?:is|e|e same|e above) (?:patient|case|child|man|woman)|most likely)\b", re.I)


def span_of(text: str, following: int) -> range:
    """The numbers of the questions that a note is about. `following` is the number of the next question."""
    if bare := BARE_SPAN.fullmatch(text):
        return range(int(bare[1]), int(bare[2]) + 1)
    found = _SPAN.search(text)
    if found and found[3]:
        count = int(found[3]) if found[3].isdigit() else _COUNTS.index(found[3].lower()) + 2
        return range(following, following + count)
    return range(int(found[1]), int(found[2]) + 1) if found else range(0)


def mark_notes(pieces: list[Piece]) -> list[Piece]:
    """Set apart the sentences that announce a set of questions, or its end. They are no part of any text."""
    marked: list[Piece] = []
    goes_on = False
    for at, piece in enumerate(pieces):
        text = piece.text
        if text[0] in "[【" and _heads_case(pieces, at):
            marked.append(Piece(text, piece.line, "note"))
            continue
        goes_on = goes_on and piece.kind == "text" and not piece.after_gap and (text[0].islower() or len(text) < 12)
        may_be = piece.kind in ("text", "chapter", "questions") or (piece.style == "q" and _SPAN.match(text))
        if not goes_on and not (may_be and not piece.label and _HINT.search(text) and _is_note(piece)):
            marked.append(piece)
            continue
        span = _SPAN.search(text)
        end = _SENTENCE_END.search(text, span.end() if span else 0)
        cut = end.end() if end and not re.search(r"\b(?:item|question|you)s?\b", text[end.end() :]) else len(text)
        cut = cut if len(text) - cut > SHORTEST_CASE or piece.line.is_wrapped else len(text)
        marked.append(Piece(text[:cut], piece.line, "note"))
        marked += [parse(text[cut:], piece.line, cut)] if text[cut:] else []
        goes_on = cut == len(text) and text[-1] not in ".:"
    return marked


def _heads_case(pieces: list[Piece], at: int) -> bool:
    """A range such as [91-93] heads a case if text follows it, and then the first of those numbers."""
    if not (bare := BARE_SPAN.fullmatch(pieces[at].text)):
        return False
    after = next((piece for piece in pieces[at + 1 : at + 30] if piece.kind != "text"), pieces[at])
    return after.kind == "number" and after.mark == int(bare[1])


def _is_note(piece: Piece) -> bool:
    if _SET_END.fullmatch(piece.text):
        return True
    found = _SPAN.search(piece.text, 0, 300)
    return bool(found and span_of(found[0], 0) and (found.start() < 15 or found[3] or _REFERS.search(piece.text)))


def share_cases(text: Text, questions: list[Question], starts: list[int]) -> None:
    """`starts` has the first piece of each question's own text."""
    pieces = text.pieces
    sets: dict[int, tuple[int, bool]] = {}  # by its first question: its size, and whether it needs a case
    ends = set()
    for at, piece in enumerate(pieces):
        if piece.kind != "note":
            continue
        after = bisect(starts, at)
        if _SET_END.fullmatch(piece.text):
            ends.add(after - 1)
        elif after or questions:
            span = span_of(piece.text, questions[min(after, len(questions) - 1)].number)
            near = [n for n in (after, after + 1, *range(after - 1, after - 8, -1)) if 0 <= n < len(questions)]
            first = next((n for n in near if questions[n].number == span.start), None)
            if first is not None and 1 < len(span) <= LARGEST_SET:
                is_whole = len(members := questions[first : first + len(span)]) == len(span)
                needs_case = (is_whole and bool(_REFERS.search(piece.text))) or sets.get(first, (0, False))[1]
                sets[first] = sum(each.number in span or not each.number for each in members), needs_case
    leads = [_lead(pieces, questions[n - 1].stop if n else 0, start, n in sets) for n, start in enumerate(starts)]
    done = 0
    for first, lead in enumerate(leads):
        if first >= done and (lead or first in sets):
            size, needs_case = sets.get(first) or (_unannounced_size(text, questions, leads, first, ends), False)
            _share(text, questions[first : first + size], leads[first : first + size], needs_case)
            done = first + size


def _lead(pieces: list[Piece], floor: int, stop: int, is_announced: bool) -> range:
    """The text before a question that belongs to no other question and no answer."""
    start = floor or None
    for at in range(floor, stop):
        piece = pieces[at]
        if _OPENS_CASE.match(piece.text):
            start = at if start is None or not _OPENS_CASE.match(pieces[start].text) else start
        elif piece.kind == "key" or piece.style == "grid" or piece.kind == "answers":
            start = None
        elif start is None and piece.kind == "note" and is_announced:
            start = at
        elif piece.kind in HEADINGS and not is_announced:
            start = None if start is None or not _OPENS_CASE.match(pieces[start].text) else start
    if start is None or not any(piece.kind != "note" or piece.line.has_picture for piece in pieces[start:stop]):
        return range(0)
    return range(start, stop)


def _unannounced_size(text: Text, questions: list[Question], leads: list[range], first: int, ends: set[int]) -> int:
    """How many questions share a text that gives no numbers: 0 if it is no case at all."""
    case = text.join("", text.pieces[leads[first].start : leads[first].stop])
    is_opened = bool(_OPENS_CASE.match(text.pieces[leads[first].start].text))
    if len(case.encode()) < 2 * SHORTEST_CASE or not (is_opened or _PATIENT.search(case[:200])):
        return 0
    size = 1
    for n in range(first + 1, min(first + LARGEST_SET, len(questions))):
        stem = questions[n].stem
        is_same = is_opened or (not _PATIENT.search(stem) and (_SAME_PATIENT.search(stem) or ends & {n, n + 1}))
        is_new = any(
            _OPENS_CASE.match(text.pieces[at].text) or _PATIENT.search(text.pieces[at].text) for at in leads[n]
        )
        is_new = is_new or any(_PART.match(p.text) for p in text.pieces[questions[n - 1].stop : questions[n].start])
        if n - 1 in ends or is_new or not is_same or questions[n].chapter is not questions[first].chapter:
            break
        size += 1
    return size


def _share(text: Text, members: list[Question], leads: list[range], needs_case: bool) -> None:
    if not members or (members[0].option_pieces[:1] == members[-1].option_pieces[:1] != [] and len(members) > 1):
        return  # a matching set has its lead-in already
    lines: list[Piece] = []
    first_stem = members[0].stem
    for question, lead in zip(members, leads, strict=True):
        more = text.pieces[lead.start : lead.stop]
        if more and (question is members[0] or len(text.join("", more)) > SHORTEST_CASE):
            lines += more
            question.begin = min(question.begin, lead.start)
        case = text.join("", [piece for piece in lines if piece.kind not in HEADINGS])
        question.check_lines(lines)
        if not leads[0] and needs_case and question is not members[0] and _PATIENT.search(first_stem):
            case = f"{_LAST_QUESTION.sub('', first_stem).strip()}\n\n{case}".strip()
        elif not case and needs_case and not _PATIENT.search(first_stem):
            question.refuse("unreadable", "the text that it shares with other questions was not found")
        question.stem = f"{case}\n\n{question.stem}".strip()
