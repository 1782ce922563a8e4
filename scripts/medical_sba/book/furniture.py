"""Remove running headers, footers and page numbers."""

import itertools
import re
from collections import defaultdict

from .lines import HEADINGS, Line, parse_line, split_line

EDGE = 2  # lines at the top and at the foot of a page that may be furniture
_PAGE_NUMBER = re.compile(r"\W*(?:page\s*|p\.\s*)?(\d{1,5})(?:\s*(?:of|/)\s*\d+)?[^\w.):%]*", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_EDGE_NUMBER = re.compile(r"^\d+|\d+\W*$")


def body_lines(texts: list[str]) -> list[Line]:
    pages = [[parse_line(raw, number) for raw in text.split("\n")] for number, text in enumerate(texts, 1)]
    if len(pages) == 1:
        pages = _paginate(pages[0])
    edges = [_edges(page) for page in pages]
    seen_on: defaultdict[str, set[int]] = defaultdict(set)
    for number, edge in enumerate(edges):
        for line in edge:
            seen_on[_shape(line)].add(number)
    in_body = {line.text for page, edge in zip(pages, edges, strict=True) for line in page if line not in edge}
    lines: list[Line] = []
    for number, (page, edge) in enumerate(zip(pages, edges, strict=True)):
        furniture = [line for line in edge if _is_furniture(line, page, number, seen_on[_shape(line)], in_body)]
        body = [line for line in page if line not in furniture]
        filled = [at for at, line in enumerate(body) if line.text]
        for line in body[filled[0] : filled[-1] + 1] if filled else ():
            lines += split_line(line)
    return lines


def _is_furniture(line: Line, page: list[Line], number: int, seen_on: set[int], in_body: set[str]) -> bool:
    if _PAGE_NUMBER.fullmatch(line.text):
        return len(seen_on) > 1
    if not seen_on & {number - 2, number - 1, number + 1, number + 2} or len(line.text) > 100:
        return False
    if line.kind in ("letter", "key") or (line.kind == "number" and (line.style != "1" or len(line.rest) < 4)):
        return False
    after = [other for other in page[page.index(line) + 1 :] if other.text]
    if line.kind in HEADINGS or (after and after[0].mark == 1 and after[0].kind == "number" and line.kind == "text"):
        # A real heading at the top of a page reads like the running headers that follow it.
        is_repeated_below = any(
            other.kind in HEADINGS and other.rest == line.rest and other.kind == line.kind for other in after
        )
        is_continued = bool(seen_on & {number - 1, number - 2})
        starts_afresh = any(other.kind == "number" and other.mark == 1 for other in after[:2])
        return is_repeated_below or (is_continued and not starts_afresh) or not after
    # Books repeat sentences too, such as "What is the diagnosis?". Those end like sentences, or also occur mid-page.
    return not (line.text[-1] in ".?:" and (line.text in in_body or len(seen_on) < 4)) and not line.text[0].islower()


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
        steps = [0 < b[1] - a[1] <= 2 and b[0] - a[0] > 8 for a, b in itertools.pairwise(group)]
        if (
            steps
            and sum(steps) >= 0.8 * len(steps)
            and (len(steps) > 1 or _PAGE_NUMBER.fullmatch(lines[group[0][0]].text))
        ):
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
