"""Remove running headers, footers and page numbers."""

import itertools
import re
from collections import Counter, defaultdict

from .lines import HEADINGS, Line, parse_line, split_line

EDGE = 2  # lines at the top and at the foot of a page that may be a header or a footer
LONGEST = 100
_PAGE_NUMBER = re.compile(r"\W*(?:page\s*|p\.\s*)?(\d{1,5})(?:\s*(?:of|/)\s*\d+)?[^\w.):%]*", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_EDGE_NUMBER = re.compile(r"^\d+|\d+\W*$")


def body_lines(texts: list[str]) -> list[Line]:
    pages = [[parse_line(raw, number) for raw in text.split("\n")] for number, text in enumerate(texts, 1)]
    if len(pages) == 1:
        pages = _paginate(pages[0])
    seen_on: defaultdict[str, set[int]] = defaultdict(set)
    for number, page in enumerate(pages):
        for line in _edges(page):
            seen_on[_shape(line)].add(number)
    everywhere = Counter(_shape(line) for page in pages for line in page if 0 < len(line.text) <= LONGEST)
    # A number alone on a line is a page number only if it keeps step with the pages; otherwise it is a test result.
    offsets = Counter(_offset(line, number) for number, page in enumerate(pages) for line in _edges(page))
    lines: list[Line] = []
    for number, page in enumerate(pages):
        # Books repeat sentences too, such as "What is the diagnosis?", but those also turn up mid-page.
        edges = [line for line in _edges(page) if everywhere[_shape(line)] < 2 * len(seen_on[_shape(line)])]
        headers = [line for line in edges if _shape(line) and _is_running(line, pages, number, seen_on[_shape(line)])]
        headers += [line for line in _edges(page) if not _shape(line) and offsets[_offset(line, number)] > 1]
        body = [line for line in page if line not in headers]
        filled = [at for at, line in enumerate(body) if line.text]
        for line in body[filled[0] : filled[-1] + 1] if filled else ():
            lines += split_line(line)
    return lines


def _is_running(line: Line, pages: list[list[Line]], number: int, seen_on: set[int]) -> bool:
    """Whether a line at a page's edge is a running header or footer."""
    is_marked = line.kind in ("letter", "key") or (line.kind == "number" and (line.style != "1" or len(line.rest) < 4))
    if is_marked or len(line.text) > LONGEST or line.text[0].islower():
        return False
    if line.text[-1] in ".?:":
        return len(seen_on) >= max(4, len(pages) / 3)
    after = [other for other in pages[number][pages[number].index(line) + 1 :] if other.text]
    before = [other for page in pages[max(0, number - 2) : number] for other in page if other.text]
    # A running header repeats a heading that stands further down its own page, or on an earlier one.
    headings = (other for other in after if other.kind in HEADINGS and other.kind in (line.kind, "chapter"))
    if any((other.rest or other.text) == (line.rest or line.text) for other in headings):
        return True
    is_mid_question = any(other.text[-1] in "?:" for other in before[-2:])
    if after and (line.kind in HEADINGS or (after[0].mark == 1 and after[0].kind == "number" and not is_mid_question)):
        is_announced = any(_shape(line) in (_shape(other), other.rest) for other in before)
        return is_announced and bool(seen_on - {number}) and not (line.kind == "answers" and after[0].mark == 1)
    return bool(seen_on & {number - 2, number - 1, number + 1, number + 2})


def _offset(line: Line, page: int) -> int | None:
    found = _PAGE_NUMBER.fullmatch(line.text)
    return int(found[1]) - page if found else None


def _paginate(lines: list[Line]) -> list[list[Line]]:
    """Text without form feeds may still have its page numbers: like lines, well apart, that count upwards."""
    alike: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for at, line in enumerate(lines):
        line.page = None
        may_be = line.kind in ("text", *HEADINGS) or line.style == "1"
        if may_be and len(line.text) < 80 and line.text[-1] not in ".?:" and (found := _EDGE_NUMBER.search(line.text)):
            is_heading = line.kind in HEADINGS and not line.rest
            alike[_shape(line)] += [] if is_heading else [(at, int(_DIGITS.findall(found[0])[0]))]
    marks: list[tuple[int, int]] = []
    for group in alike.values():
        steps = [0 < after[1] - mark[1] <= 2 for mark, after in itertools.pairwise(group)]
        is_apart = sum(after[0] - mark[0] > 8 for mark, after in itertools.pairwise(group)) > len(steps) / 2
        if is_apart and sum(steps) >= 0.8 * len(steps) and (len(steps) > 1 or not _shape(lines[group[0][0]])):
            marks += [mark for at, mark in enumerate(group) if any(steps[max(0, at - 1) : at + 1])]
    if not marks:
        return [lines]
    marks.sort()
    is_header = marks[0][0] < 3 or (marks[0][1] == 2 and not _PAGE_NUMBER.fullmatch(lines[marks[0][0]].text))
    numbers = [marks[0][1] - is_header, *(number + (not is_header) for _, number in marks)]
    cuts = [-1, *(at for at, _ in marks), len(lines)]
    pages = [lines[start + 1 : stop] for start, stop in itertools.pairwise(cuts)]
    for number, page in zip(numbers, pages, strict=True):
        for line in page:
            line.page = number
    return pages


def _edges(page: list[Line]) -> list[Line]:
    filled = [line for line in page if line.text]
    return filled[:EDGE] + filled[EDGE:][-EDGE:]


def _shape(line: Line) -> str:
    """A line without its page number."""
    if _PAGE_NUMBER.fullmatch(line.text):
        return ""
    if line.kind in HEADINGS and not line.rest:  # Chapter 3
        return line.text
    return _EDGE_NUMBER.sub("", re.sub(r"(?<=\d) of \d+$", "", line.text)).strip()
