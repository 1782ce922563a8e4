"""Find a book's questions: each is a run of options, with the expected number somewhere before it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from .entries import in_lists, read_entry
from .lines import HEADINGS, Line, Text, looks_like_title

MIN_OPTIONS, OPTION_LINES, STEM_LINES = 3, 8, 120
_LABEL = re.compile(r"^(?:clinical case|vignette|stem)\s*:\s*", re.IGNORECASE)
_SHARED = re.compile(r"\bquestions (\d+)\s*(?:[-–]|to|and)\s*(\d+)\b", re.IGNORECASE)


@dataclass(eq=False)
class Chapter:
    title: str = ""
    label: str = ""

    @property
    def name(self) -> str:
        return self.title or self.label

    def is_named_by(self, line: Line) -> bool:
        if self.label and line.label:
            return self.label == line.label
        return bool(self.title) and _bare(self.title) == _bare(line.rest if line.kind in HEADINGS else line.text)


@dataclass(eq=False)
class Found:
    chapter: Chapter
    number: int
    start: int  # its first line, and the line after its last option
    stop: int
    pages: list[int]
    stem: str = ""
    options: list[str] = field(default_factory=list)
    key: int | None = None
    explanation: str = ""
    fault: tuple[str, str] | None = None


def find_questions(text: Text, numbering: str, listing: str | None) -> list[Found]:
    """`numbering` is the style of the questions' numbers, and `listing` that of the options', or None for letters."""
    finder, lines = _Finder(text, numbering), text.lines
    at = 0
    while at < len(lines):
        line = lines[at]
        opens_options = line.mark == 1 and (line.style == listing if listing else line.kind == "letter")
        if (
            opens_options
            and len(run := _option_run(lines, at, numbering)) >= MIN_OPTIONS
            and (stop := finder.take(run))
        ):
            at = stop
        else:
            finder.pass_over(at)
            at += 1
    return finder.found


class _Finder:
    def __init__(self, text: Text, numbering: str) -> None:
        self.found: list[Found] = []
        self._text, self._lines, self._numbering = text, text.lines, numbering
        self._numbers: list[int] = []  # lines since the last question or heading that could open a question
        self._headings: list[int] = []
        self._chapters: list[Chapter] = []
        self._in_answers = False
        self._shared = "", range(0)

    def pass_over(self, at: int) -> None:
        line = self._lines[at]
        if line.kind == "answers" and not self.found:  # a table of contents
            self._numbers.clear()
        elif line.kind in HEADINGS:
            is_new = line.kind == "chapter" and not any(chapter.is_named_by(line) for chapter in self._chapters)
            self._in_answers = line.kind == "answers" or (self._in_answers and line.kind == "chapter" and not is_new)
            self._headings.append(at)
            self._numbers.clear()
        elif line.kind == "key":  # no stem holds an answer
            self._keep_optionless()
        elif line.kind == "number" and line.style == self._numbering:
            entry = read_entry(self._lines, at)
            if not entry or (entry.form == "loose" and (not self._in_answers or self._is_under_title(at))):
                self._numbers.append(at)
            elif self._in_answers:
                self._numbers.clear()

    def take(self, run: list[int]) -> int | None:
        """Make a question of a run of options, if one opens before it. Return the line after it."""
        starts = self._openings(run[0])
        if not starts:
            return None
        chapter, begin = self._chapter_at(starts[0])
        for start in starts[:-1]:
            self._add_optionless(chapter, start)
        start, lines, text = starts[-1], self._lines, self._text
        stop, first = self._end_of_option(run[-1]), lines[start]
        number = first.mark or len(self.found) + 1
        stem = _LABEL.sub("", text.join("" if first.style == "q:type" else first.rest, lines[start + 1 : run[0]]))
        begin = min(begin, self._find_shared_case(start, number))
        stem = f"{self._shared[0]}\n\n{stem}" if number in self._shared[1] else stem
        options = [text.join(lines[a].rest, lines[a + 1 : b]) for a, b in zip(run, [*run[1:], stop], strict=True)]
        self.found.append(
            Found(chapter, number, begin if len(starts) == 1 else start, stop, text.pages(start, stop), stem, options)
        )
        self._numbers, self._headings, self._in_answers = [], [], False
        return stop

    def _openings(self, options_at: int) -> list[int]:
        """The line that opens this question, after those of any questions before it that have no options."""
        lines, numbers = self._lines, self._numbers[-200:]
        if self._numbering.startswith("q:") or not numbers:
            return numbers[-1:]
        expected, is_named = self.found[-1].number + 1 if self.found else 1, self._numbering == "q"
        listed = set() if is_named else in_lists(lines, numbers)
        free = [at for at in numbers if at not in listed and (is_named or _follows_a_break(lines, at))]
        if (self._headings or not self.found) and not self._in_answers:
            first = next((at for at in numbers if lines[at].mark in (1, expected)), numbers[-1])
            free, expected = [first, *(at for at in free if at > first)], lines[first].mark
        chain: list[int] = []
        for at in free:
            if lines[at].mark == expected + len(chain):
                chain.append(at)
        if chain:
            return chain
        near = [at for at in numbers if options_at - at < STEM_LINES]
        if near and self._is_under_title(near[-1]):
            return near[-1:]
        # A list can run on into the next question's number, so the last item of each list is a candidate.
        ends = [at for at, after in pairwise(near) if lines[after].mark != lines[at].mark + 1] + near[-1:]
        for wanted in ([expected], [1], range(expected + 1, expected + 4)):
            if len(matches := [at for at in ends if lines[at].mark in wanted]) == 1:
                return matches
        return [at for at in near[-1:] if at in free and (is_named or not self._in_answers)]

    def _is_under_title(self, at: int) -> bool:
        """Whether this could be question 1 of a chapter whose heading is a bare title."""
        above = [line for line in self._lines[max(0, at - 3) : at] if line.text][-1:]
        return self._lines[at].mark == 1 and any(line.kind == "text" and looks_like_title(line.text) for line in above)

    def _chapter_at(self, start: int) -> tuple[Chapter, int]:
        """The chapter of a question that opens here, and the line at which the text before it ends."""
        lines, first = self._lines, self._lines[start]
        if first.style == "q:type":
            return Chapter(first.rest), start
        restarts = not self.found or 0 < first.mark <= self.found[-1].number
        headings = [at for at in self._headings if lines[at].kind != "answers" and (lines[at].rest or lines[at].label)]
        answers = [at for at in self._headings if lines[at].kind == "answers"]
        headings = [at for at in headings if not answers or at > answers[-1]]
        above = next((at for at in range(start - 1, -1, -1) if lines[at].text and lines[at].kind != "questions"), start)
        if headings:
            begin = next((at for at in reversed(headings) if lines[at].label), headings[-1])
            below = next(line for line in lines[begin + 1 : start + 1] if line.text)
            title = lines[begin].rest or (
                below.text if below.kind in ("text", "chapter") and looks_like_title(below.text) else ""
            )
            if not restarts and self.found[-1].chapter.is_named_by(lines[begin]):
                return self.found[-1].chapter, begin
            self._chapters.append(Chapter(title, lines[begin].label))
            return self._chapters[-1], begin
        is_titled = lines[above].kind == "text" and looks_like_title(lines[above].text)
        if self.found and above < self.found[-1].stop:
            is_titled = False
        if restarts or (is_titled and lines[above].text.isupper() and len(lines[above].text) > 5):
            self._chapters.append(Chapter(lines[above].text if is_titled else ""))
            return self._chapters[-1], above if is_titled else start
        return self.found[-1].chapter, start

    def _end_of_option(self, at: int) -> int:
        """The last option goes on while its lines are full, or the next one carries on a sentence."""
        lines, stop = self._lines, at + 1
        for following in range(at + 1, min(len(lines), at + OPTION_LINES)):
            before, line = lines[stop - 1].text, lines[following]
            if not line.text:
                continue
            is_full = len(before) + len(line.text.split()[0]) > self._text.width * 0.85 and before[-1] != "."
            goes_on = line.text[0].islower() or (following == stop and (is_full or not lines[at].rest))
            is_text = line.kind == "text" or _is_species(lines, at, following)
            if not (is_text and goes_on) or line.text.lower().startswith("explanation"):
                break
            stop = following + 1
        return stop

    def _find_shared_case(self, start: int, number: int) -> int:
        """A vignette headed "Questions 4 and 5 ..." belongs to each of them."""
        if number not in self._shared[1] or number == self._shared[1].start:
            self._shared = "", range(0)
        for at in range(max(self.found[-1].stop if self.found else 0, start - 40), start):
            span = _SHARED.search(self._lines[at].text)
            if span and int(span[1]) == number and (case := self._text.join("", self._lines[at + 1 : start])):
                self._shared = case, range(number, int(span[2]) + 1)
                return at
        return start

    def _keep_optionless(self) -> None:
        expected = self.found[-1].number + 1 if self.found else 1
        listed = in_lists(self._lines, self._numbers)
        for at in self._numbers[-1:] if self.found and not self._in_answers and not self._headings else ():
            if (
                self._lines[at].mark in (expected, 0)
                and at not in listed
                and self._has_key_since(self.found[-1].stop, at)
            ):
                self._add_optionless(self.found[-1].chapter, at)
        self._numbers.clear()

    def _has_key_since(self, start: int, stop: int) -> bool:
        return any(line.kind == "key" for line in self._lines[start:stop])

    def _add_optionless(self, chapter: Chapter, at: int) -> None:
        number, fault = self._lines[at].mark or len(self.found) + 1, ("unreadable", "its options were not found")
        self.found.append(Found(chapter, number, at, at + 1, self._text.pages(at, at + 1), fault=fault))


def _option_run(lines: list[Line], start: int, numbering: str) -> list[int]:
    run, style = [start], lines[start].style
    at = start + 1
    while at < min(len(lines), run[-1] + OPTION_LINES) and lines[at].kind not in (*HEADINGS, "key"):
        line = lines[at]
        if line.style == style and not _is_species(lines, run[-1], at):
            if line.mark != len(run) + 1:
                break
            run.append(at)
        elif line.style == numbering and _follows_a_break(lines, at):
            break
        at += 1
    # Where options and questions are numbered alike, question 5 looks like a fifth option, until its own first one.
    if style == numbering and len(run) > MIN_OPTIONS:
        after = next(
            (
                line
                for line in lines[run[-1] + 1 : run[-1] + 60]
                if line.style == style or line.kind in (*HEADINGS, "key")
            ),
            None,
        )
        if after and after.mark == 1:
            return run[:-1]
    return run


def _is_species(lines: list[Line], option: int, at: int) -> bool:
    """A wrapped line that opens with "E. coli" is no option E."""
    line, before = lines[at], lines[at - 1].text
    return line.style == "A." and line.rest[:1].islower() and lines[option].rest[:1].isupper() and len(before) > 40


def _follows_a_break(lines: list[Line], at: int) -> bool:
    """Whether a number opens a line of its own accord, and not because a sentence wrapped just before it."""
    before = lines[at - 1].text if at and lines[at - 1].kind == "text" else ""
    return not (len(before) > 50 and before.split()[-1].isalpha() and before.split()[-1].islower())


def _bare(title: str) -> str:
    return re.sub(r"^\d+|\W", "", title.casefold())
