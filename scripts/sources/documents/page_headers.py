"""Remove running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from operator import attrgetter

from .line import SCANNED, Line

EDGE = 3  # lines at the top and at the foot of a page that may be a header or a footer
LONGEST = 160
_PAGE_NUMBER = re.compile(
    r"[^\w<>≤≥]{0,4}(?:page\s*|p\.\s*)?(\d{1,5})(?:\s*(?:of|/)\s*\d+)?(?:\s*\|\s*p ?a ?g ?e)?[^\w.):%]{0,4}",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d{1,5}")
# Options, numbered questions and keys. These recur in any book, and are never a header.
_CONTENT = re.compile(
    r"[-*•\s]{0,4}(?:[(\[]?(?:[a-j]|\d{1,5}|[ivx]{1,4})\s?[.):\]](?!\d)|\[[ x]\]|[a-j](?:\t|$| [-–—] )|(?:true|false)$"
    r"|(?:question|q|case|item|problem|mcq|answer|ans)\s*(?:no)?[.#:]?\s*\d|\d{1,5}[\s–-]{1,3}[a-j]\b"
    r"|[(\[]?(?:the )?(?:correct |right |best )?(?:answer|ans|key|option|correct|explanation|solution)"
    r"(?: is|\s*[:.=–—-]|$)"
    r"|[(\[]?(?:answer|ans)\s*(?:\s[a-j]|\([a-j1-9])\b)|.*\?$",
    re.IGNORECASE,
)
_HEADING = re.compile(r"^(?:chapter|section|part|unit|paper|test)\b|\b(?:answers|answer key|solutions)\b", re.I)
_TITLE = re.compile(r"(?:chapter|section|part|unit) \w{1,5}[ .:–—-]+(.+)", re.IGNORECASE)
_FIRST_ITEM = re.compile(r"(?:question |q)?\(?1\b", re.IGNORECASE)


def strip_page_headers(lines: list[Line]) -> list[Line]:
    """The lines without those that recur at the edges of nearby pages. A heading that headers repeat is kept once."""
    pages = {number: list(page) for number, page in groupby(lines, attrgetter("page"))}
    if len(pages) < 2:
        return lines
    shapes = {number: _edge_shapes(page, number) for number, page in pages.items()}
    seen_on: defaultdict[str, set[int]] = defaultdict(set)
    for number, edges in shapes.items():
        for forms in edges.values():
            for shape in forms:
                seen_on[shape].add(number)
    everywhere = Counter(map(attrgetter("text"), lines))

    titles = {
        line.page: found[1] for page in pages.values() for line in page[:EDGE] if (found := _TITLE.match(line.text))
    }

    def is_running(number: int, at: int) -> bool:
        text = pages[number][at].text
        if not at and any(text == titles.get(before) for before in (number - 1, number - 2)):
            return True  # a short chapter's header is on one page only
        for shape in shapes[number].get(at, ()):
            seen = seen_on[shape]
            if len(seen) < 2 or seen.isdisjoint((number - 2, number - 1, number + 1, number + 2)):
                continue
            # Books repeat sentences too, but on few pages, and also in the middle of pages.
            is_sentence = (text[-1] in ".:" or text[0].islower()) and not _PAGE_NUMBER.fullmatch(text)
            if is_sentence and len(seen) < max(3, len(pages) / 3):
                continue
            if shape != text:
                return True
            if everywhere[text] < 1.5 * len(seen) + 1:
                return not _is_heading(pages, number, at)
        return False

    body: list[Line] = []
    for number, page in pages.items():
        start, stop = 0, len(page)
        while start < stop and is_running(number, start):
            start += 1
        while start < stop and is_running(number, stop - 1):
            stop -= 1
        # A page number may stand behind a header that is on one page only.
        numbers = [at for at in (1, len(page) - 2) if start <= at < stop and _PAGE_NUMBER.fullmatch(page[at].text)]
        numbers = [at for at in numbers if is_running(number, at)]
        kept = [page[at] for at in range(start, stop) if at not in numbers] if numbers else page[start:stop]
        body += kept
        if body and any(line.has_picture for line in (*page[:start], *(page[at] for at in numbers))):
            body[max(0, len(body) - len(kept) - 1)].has_picture = True
        if body and any(line.has_picture for line in page[stop:]):
            body[-1].has_picture = True
    return body


def _edge_shapes(page: list[Line], number: int) -> dict[int, list[str]]:
    """The forms in which each line at a page's edge would recur on other pages, if it were a header.

    A number counts as the page's only if it keeps step with the pages, so it is replaced by its distance from them.
    """
    shapes: dict[int, list[str]] = {}
    for side in (range(min(EDGE, len(page))), range(len(page) - 1, max(len(page) - EDGE, 0) - 1, -1)):
        for at in side:
            text = page[at].text
            if found := len(text) < 30 and _PAGE_NUMBER.fullmatch(text):
                shapes[at] = [f"\0{int(found[1]) - number}"]
            elif len(text) > LONGEST or _CONTENT.match(text) or page[at].fault == SCANNED:
                break
            else:
                shapes[at] = [
                    f"{text[: found.start()].strip()}{text[found.end() :].strip()}\0{int(found[0]) - number}"
                    for found in _NUMBER.finditer(text)
                    if found.end() < len(text) or not _HEADING.match(text) or len(text.split()) > 2  # Chapter 3
                ] + [text]
    return shapes


def _is_heading(pages: dict[int, list[Line]], number: int, at: int) -> bool:
    """Whether a recurring line at the top of a page opens a part of the book here."""
    page = pages[number]
    text, after = page[at].text, page[at + 1 : at + 3]
    if at >= EDGE or not after or any(line.text == text for line in page[at + 1 :]):
        return False
    is_new = all(line.text != text for before in (number - 1, number - 2) for line in pages.get(before, ()))
    if _HEADING.search(text):
        return is_new or bool(_FIRST_ITEM.match(after[0].text) and text.lower().startswith(("answer", "solution")))
    return is_new and bool(_FIRST_ITEM.match(after[0].text))
