"""Find the entries of a list of answers, and divide them into one chapter's after another's."""

from collections import Counter
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from ..choices import comparable
from .answers import Answer, position_of, read_answer
from .pieces import HEADINGS, Piece
from .question import Chapter, Question
from .text import is_mid_sentence

LONGEST_LIST, REPEATED_LINES, CHAPTERS_BACK = 12, 25, 300


@dataclass
class Group:
    """One chapter's stretch of a list of answers."""

    chapter: Chapter | None
    stop: int = 0
    entries: dict[int, tuple[int, Answer]] = field(default_factory=dict)  # by piece, each with its number
    is_numbered: bool = True

    @property
    def last(self) -> int:
        firm = [number for number, answer in self.entries.values() if answer.is_firm]
        return max(firm or [number for number, _ in self.entries.values()])

    @property
    def is_complete(self) -> bool:
        return {number for number, _ in self.entries.values()} >= set(range(1, self.last + 1))


def find_groups(pieces: list[Piece], start: int, stop: int, chapters: list[Chapter]) -> list[Group]:
    entries = _find_entries(pieces, start, stop)
    if not entries:
        return _unnumbered(pieces, start, stop)
    groups, order = [Group(None)], list(entries)
    seen, highest, count = set[int](), 0, 0
    for at in range(start, stop):
        piece, group = pieces[at], groups[-1]
        if at in entries:
            upcoming = (
                [(pieces[n].mark, entries[n]) for n in order[count : count + 2 * LONGEST_LIST]]
                if piece.mark == 1
                else []
            )
            if piece.mark == 1 and 1 in seen and not _resumes(upcoming, highest):
                group.stop, seen, highest = at, set(), 0
                groups.append(group := Group(None))
            group.entries[at], count = (piece.mark, entries[at]), count + 1
            seen.add(piece.mark)
            highest = max(highest, piece.mark * entries[at].is_firm)
        elif piece.kind in HEADINGS or (piece.kind == "text" and at + 1 in entries and len(piece.text) < 60):
            named = _named_chapter(piece, chapters)
            if named and named is not group.chapter:
                group.stop, seen, highest = at, set(), 0
                groups.append(Group(named))
    groups[-1].stop = stop
    return [group for group in groups if group.entries]


def fit_of(piece: Piece, answer: Answer, question: Question | None) -> int:
    """1 if an entry quotes the question's option or stem, -1 if it repeats some other stem, and else 0."""
    if not question or not piece.rest[2:]:
        return 0
    if not piece.rest.endswith(answer.said):
        repeated, stem = comparable(piece.rest)[:80], comparable(question.stem)
        if repeated[:40] in stem:
            return 1
        is_other = "?" in piece.rest and SequenceMatcher(None, repeated, stem[: len(repeated)]).ratio() < 0.6
        return -1 if is_other else 0
    position = position_of(answer, question)
    option = question.options[position : position + 1] if position is not None else []
    return int(bool(option) and comparable(answer.rest).startswith(comparable(option[0])[:25]))


def _named_chapter(piece: Piece, chapters: list[Chapter]) -> Chapter | None:
    named = [chapter for chapter in chapters[-CHAPTERS_BACK:] if chapter.is_named_by(piece)]
    if not named and piece.label and chapters and chapters[0].label:
        return Chapter(piece.rest, piece.label)  # none of its questions were found
    return named[-1] if len(named) == 1 else None


def _find_entries(pieces: list[Piece], start: int, stop: int) -> dict[int, Answer]:
    """The entries that are written the way most of this list's are."""
    numbers = [at for at in range(start, stop) if pieces[at].kind == "number" and pieces[at].mark]
    entries = {}
    for at, following in zip(numbers, [*numbers[1:], stop], strict=False):
        answer = read_answer(pieces, at)
        if not answer or answer.form in ("words", "loose"):  # it may repeat the stem, and then give the answer
            below = (n for n in range(at + 1, min(following, at + REPEATED_LINES)) if pieces[n].kind == "key")
            stated = None if is_mid_sentence(pieces, at) else next(below, None)
            answer = (stated and read_answer(pieces, stated)) or answer
        if answer:
            entries[at] = answer
    weights = {"stated": 4, "marked": 4, "loose": 1, "words": 0.1}
    forms = Counter((_style(pieces[at]), answer.form) for at, answer in entries.items())
    style, form = max(forms, key=lambda way: forms[way] * weights[way[1]], default=("", ""))
    is_weak = form == "words" or (form == "loose" and forms[style, form] < 3)
    if is_weak and not any(piece.kind == "answers" for piece in pieces[start:stop]):
        return {}

    def is_usual(piece: Piece, answer: Answer) -> bool:
        is_alike = answer.form in (form, "stated") or (
            answer.form == "marked" and (form != "stated" or not answer.rest)
        )
        is_alike = is_alike or (answer.form == "loose" and (form == "words" or piece.rest[1:2] == "."))
        return piece.style == "grid" or (_style(piece) == style and is_alike)

    usual = {at: answer for at, answer in entries.items() if is_usual(pieces[at], answer)}
    return {at: replace(a, form="marked") if form == "marked" else a for at, a in usual.items()}


def _style(piece: Piece) -> str:
    """The last row of a grid may hold one entry, which is then read like any numbered line."""
    return "1." if piece.style in ("grid", "1", "1)", "1-", "1:") and len(piece.rest) < 4 else piece.style


def _unnumbered(pieces: list[Piece], start: int, stop: int) -> list[Group]:
    """Answer lines without numbers, or letters one a line under an "Answers" heading."""
    group, is_headed = Group(None, stop, is_numbered=False), False
    for at in range(start, stop):
        piece = pieces[at]
        is_headed = is_headed or piece.kind == "answers"
        answer = read_answer(pieces, at) if piece.kind == "key" else None
        if is_headed and piece.mark and not piece.rest and piece.kind != "number" and pieces[at - 1].text != "Answer":
            answer = Answer(piece.text, piece.text.strip("().[]: "), "marked", "", at + 1)
        if answer and len(answer.label) == 1:
            group.entries[at] = len(group.entries) + 1, answer
    return [group] if group.entries else []


def _resumes(upcoming: list[tuple[int, Answer]], highest: int) -> bool:
    """Whether numbers that start again at 1 are only a short list, after which the answers go on."""
    count = 0
    for mark in (mark for mark, answer in upcoming if answer.is_firm):
        if mark > highest and not upcoming[0][1].is_firm and not count:
            return True
        if not count < mark <= count + 2 or count > LONGEST_LIST:
            return mark == highest + 1
        count = mark
    return not count
