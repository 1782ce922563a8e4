"""Give each run of options its stem, and find the questions between the runs that have no options of their own."""

import re
from itertools import pairwise

from ..choices import comparable
from .answers import read_answer
from .cases import span_of
from .numbers import choose_openings, in_lists, may_open_question
from .options import Run
from .pieces import HEADINGS, Piece, looks_like_title
from .question import Question
from .text import Text, is_mid_sentence

_STEM_LABEL = re.compile(r"^(?:clinical case|vignette|stem)\s*:\s*|^(?:question|options|choices):?$\n?", re.I | re.M)
_EXPLAINS = re.compile(r"explanation|rationale|discussion|reference|feedback|why\b.*:$|(?:in)?correct\b", re.IGNORECASE)
_VERDICT = re.compile(r"\b(?:incorrect|correct|wrong)\b", re.IGNORECASE)


def find_questions(text: Text, runs: list[Run]) -> list[Question]:
    finder = _Finder(text)
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        finder.take(run, following.starts[0] if following else len(text.pieces))
    finder.take_optionless(len(text.pieces))
    return finder.found


class _Finder:
    def __init__(self, text: Text) -> None:
        self.found: list[Question] = []
        self._text, self._pieces = text, text.pieces
        self._done = 0  # the pieces before this one have been dealt with
        self._last: Piece | None = None  # what opened the last numbered question
        self._in_answers = False
        self._set_ends_at = -1  # the line that could be the last item of a matching set, or open a question

    def take(self, run: Run, limit: int) -> None:
        """`limit` is where the next run starts."""
        pieces, first = self._pieces, run.starts[0]
        floor, numbers = self._numbers_before(first)
        openings = choose_openings(pieces, numbers, first, self._last)
        is_answered = self._is_answered(run.stop, limit)
        if openings and self._in_answers and not is_answered and self._is_entry(openings[-1]):
            return  # an answer that discusses each option
        self.take_optionless(openings[0] if openings else floor)
        if openings:
            for start, stop in pairwise(openings):
                self._add(start, stop, None)
            question = self._add(openings[-1], first, run)
            if question.start == self._set_ends_at and len(self._items(run, limit)) > 1:
                question.refuse("unreadable", "it could belong to the list of options before it or after it")
        elif self.found and not self.found[-1].options and floor == first and pieces[first - 1].kind == "key":
            self.found[-1].stop = self._done = run.stop
            self.found[-1].refuse("unreadable", "an answer line comes before its options")
        elif not is_answered and (items := self._items(run, limit)):
            self._add_set(run, floor, items, limit)
        elif is_answered or not self._is_discussion(run, floor):
            start, is_sure = self._unnumbered_start(floor, first)
            question = self._add(start, first, run)
            if not is_sure:
                question.refuse("unreadable", "it has no number, and where it starts is not clear")

    def take_optionless(self, stop: int) -> None:
        """Numbered lines that carry on the questions' count are questions too: true or false, or unreadable."""
        pieces = self._pieces
        numbers = [at for at in range(self._done, stop) if pieces[at].kind == "number"]
        listed, counted = in_lists(pieces, numbers), self._done
        for at, following in zip(numbers, [*numbers[1:], stop], strict=False):
            if self.found and any(piece.kind == "answers" for piece in pieces[counted:at]):
                break
            piece, last, counted = pieces[at], self._last, at
            is_next = (piece.mark, piece.style) == (last.mark + 1, last.style) if last else piece.mark == 1
            if not may_open_question(pieces, at) or is_mid_sentence(pieces, at):
                continue
            end = self._end_of_stem(at, following)
            is_answered = end < following and pieces[end].kind == "key"
            is_twin = last and (piece.mark, piece.style) == (last.mark, last.style) and self._follows_key(at)
            if not (is_next or (is_twin and is_answered and piece.rest and not self._in_answers)):
                continue
            is_asked = "?" in piece.text or "true or false" in piece.text.lower() or stop == len(pieces)
            is_asked = is_asked or (not last and following == stop and self._opens_second(stop, piece))
            if is_answered or (at not in listed if last and self.found[-1].option_pieces else is_asked):
                self._add(at, end, None)

    def _follows_key(self, at: int) -> bool:
        """A question may share its number with the one before, as a bonus does, if that one has had its answer."""
        return any(piece.kind == "key" for piece in self._pieces[self._done : at])

    def _opens_second(self, at: int, first: Piece) -> bool:
        return (self._pieces[at].mark, self._pieces[at].style) == (2, first.style)

    def _numbers_before(self, stop: int) -> tuple[int, list[int]]:
        """No stem holds a heading or an answer. Return the piece after the last of those, and the numbers since."""
        pieces, floor, numbers = self._pieces, self._done, list[int]()
        for at in range(self._done, stop):
            piece = pieces[at]
            if piece.kind in ("text", "letter"):
                continue
            if piece.kind == "number" and may_open_question(pieces, at):
                numbers.append(at)
            elif piece.kind == "chapter" and numbers and pieces[numbers[-1]].style == "q" and not piece.label:
                continue  # a title under "Question 4"
            elif piece.kind != "note" or (span_of(piece.text, 0) and self._announces_set(at, numbers)):
                floor, numbers = at + 1, []
                if piece.kind in HEADINGS:
                    self._in_answers = (bool(self.found) and piece.kind == "answers") or (
                        self._in_answers and piece.kind == "chapter"
                    )
        return floor, numbers

    def _announces_set(self, at: int, numbers: list[int]) -> bool:
        """A note about later questions ends the stem before it. A note in a page's footer does not."""
        span = span_of(self._pieces[at].text, 0)
        return not numbers or span.start == self._pieces[numbers[-1]].mark + 1

    def _is_entry(self, at: int) -> bool:
        answer = read_answer(self._pieces, at)
        return bool(answer and answer.is_firm)

    def _is_answered(self, start: int, stop: int) -> bool:
        return next((p.kind for p in self._pieces[start:stop] if p.kind not in ("text", "note")), "") == "key"

    def _is_discussion(self, run: Run, floor: int) -> bool:
        """Whether a run is part of an explanation, which goes through the options of the question before."""
        pieces = self._pieces
        if not self.found or not floor or pieces[floor - 1].kind not in ("key", "number"):
            return False
        above, lines = pieces[run.starts[0] - 1], [pieces[at].rest for at in run.starts]
        earlier = tuple(comparable(option)[:20] for option in self.found[-1].options)
        is_about_them = all(comparable(line).startswith(earlier) or _VERDICT.search(line) for line in lines)
        return above.text[-1] != "?" and bool(
            is_about_them or floor == run.starts[0] or self._in_answers or _EXPLAINS.match(above.text)
        )

    def _items(self, run: Run, limit: int) -> list[int]:
        """The numbered lines after a run that count on from the last question, as a matching set's items do."""
        pieces, items = self._pieces, list[int]()
        expected = self._last.mark + 1 if self._last else 1
        for at in range(run.stop, limit):
            piece = pieces[at]
            if piece.kind in HEADINGS or (items and piece.kind == "note"):
                return items
            if piece.kind == "number" and not is_mid_sentence(pieces, at):
                if not may_open_question(pieces, at):
                    return items
                if piece.mark == (pieces[items[-1]].mark + 1 if items else expected) or (piece.mark == 1 and not items):
                    items.append(at)
        if items and limit < len(pieces) and not self._is_answered(items[-1] + 1, limit):
            self._set_ends_at = items.pop()
        return items

    def _add_set(self, run: Run, floor: int, items: list[int], limit: int) -> None:
        pieces = self._pieces
        notes = [piece for piece in pieces[self._done : items[0]] if piece.kind == "note"]
        if notes and self._set_ends_at > items[-1] and pieces[self._set_ends_at].mark in span_of(notes[-1].text, 0):
            items.append(self._set_ends_at)
        start, _ = self._unnumbered_start(floor, run.starts[0])
        above = [] if floor and pieces[floor - 1].kind == "key" and start == floor else pieces[start : run.starts[0]]
        lead_in = self._text.join("", [*above, *pieces[run.stop : items[0]]])
        for at, following in pairwise([*items, limit]):
            question = self._add(at, self._end_of_stem(at, following), run)
            question.stem = f"{lead_in}\n\n{question.stem}".strip()
            question.check_lines(pieces[run.starts[0] : run.stop])
            if at == items[0]:
                question.begin = start

    def _end_of_stem(self, at: int, limit: int) -> int:
        pieces = self._pieces
        for stop in range(at + 1, limit):
            if pieces[stop].kind in (*HEADINGS, "key", "note"):
                return stop
            if pieces[stop].kind == "number" and not is_mid_sentence(pieces, stop):
                return stop
            if pieces[stop].after_gap and pieces[stop - 1].rest and not self._is_answered(stop, limit):
                return stop
        return limit

    def _unnumbered_start(self, floor: int, stop: int) -> tuple[int, bool]:
        """Where a stem without a number starts, and whether that is certain."""
        pieces = self._pieces
        if floor and floor < stop and pieces[floor - 1].kind == "key" and not pieces[floor - 1].rest:
            floor += 1
        starts = [at for at in range(floor, stop) if at == floor or pieces[at].after_gap or pieces[at].line.heading]
        if headed := [at for at in starts if pieces[at].line.heading and not _EXPLAINS.match(pieces[at].text)]:
            return headed[-1], True
        follows_key = bool(floor) and pieces[floor - 1].kind == "key"
        if len(starts) == 1 and _EXPLAINS.match(pieces[floor].text) and follows_key:
            return stop - 1, stop - 2 == floor
        if follows_key and len(starts) > 1 and not pieces[floor].after_gap:
            starts.pop(0)
        starts = [at for at in starts[:-1] if not _EXPLAINS.match(pieces[at].text)] + starts[-1:]
        titles = [at for at, after in pairwise(starts) if after == at + 1 and looks_like_title(pieces[at].text)]
        starts = [at for at in starts if not titles or at > titles[-1]]
        if not starts:
            return stop, True
        if titles or (self.found and floor == self._done):  # nothing else lies before it
            return starts[0], True
        is_preface = not follows_key and sum(len(piece.text) for piece in pieces[starts[0] : starts[-1]]) < 100
        return starts[-1], len(starts) == 1 or is_preface

    def _add(self, start: int, stop: int, run: Run | None) -> Question:
        """Make a question of the stem between `start` and `stop`."""
        pieces, text, first = self._pieces, self._text, self._pieces[start]
        is_numbered = first.kind == "number" and start < stop
        body = pieces[start + is_numbered : stop]
        question = Question(first.mark if is_numbered else 0, start, max(stop, run.stop if run else 0), begin=start)
        question.pages, question.line = text.pages(start, question.stop), first.line.number
        if run:
            body = self._read_options(question, run, body)
        opening = first.rest if is_numbered and first.style != "q:type" else ""
        question.stem = _STEM_LABEL.sub("", text.join(opening, body)).strip()
        if run and not question.stem:
            question.refuse("unreadable", "options were found without a question before them")
        style = pieces[run.starts[0]].style if run else ""
        if sum(piece.kind == "letter" and piece.style == style for piece in body) > 1:
            question.refuse("unreadable", "its stem holds another question's options")
        if any(p.mark == first.mark + 1 > 2 and p.style == first.style and "?" in p.text for p in body if is_numbered):
            question.refuse("unreadable", "its stem holds the next question's number")
        # A picture after the last line may as well be the next question's.
        question.check_lines(pieces[start : question.stop - bool(run)])
        if fault := pieces[question.stop - 1].line.fault:
            question.refuse("unreadable", fault)
        self.found.append(question)
        self._done, self._in_answers, self._last = question.stop, False, first if is_numbered else self._last
        return question

    def _read_options(self, question: Question, run: Run, body: list[Piece]) -> list[Piece]:
        """Return the stem's lines without the column headings of options that are set as a table."""
        pieces, text = self._pieces, self._text
        spans = sorted(pairwise([*run.starts, run.stop]), key=lambda span: pieces[span[0]].mark)
        question.option_pieces = [pieces[start] for start, _ in spans]
        question.options = [text.join(pieces[start].rest, pieces[start + 1 : stop]) for start, stop in spans]
        if run.fault:
            question.refuse("unreadable", run.fault)
        rows = [piece.rest.split("\t") for piece in question.option_pieces]
        headings = body[-1].text.strip().split("\t") if body else []
        is_one_line = len(body) < 2 or body[-2].text[-1] in "?:.)"  # else the headings start on the line above
        is_table = len(headings) > 1 and all(len(row) == len(headings) for row in rows)
        if is_table and run.stop - run.starts[0] == len(rows) and is_one_line:
            question.options = ["; ".join(map(": ".join, zip(headings, row, strict=True))) for row in rows]
            return body[:-1]
        return body
