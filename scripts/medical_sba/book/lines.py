"""What each line of a book looks like by itself, and how lines join into text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Kind = Literal["blank", "text", "number", "letter", "key", "chapter", "questions", "answers"]
HEADINGS = ("chapter", "questions", "answers")

_MARKDOWN = re.compile(
    r"\*\*|__|^>\s*|^[-*•]\s+(?=\W{0,3}(?:[A-Ja-j][.)]|Answer|Correct|Explanation))|^([-=_*]\s*){3,}$"
)
_NUMBER = re.compile(
    r"(?P<word>question|q|case|mcq|sba)\s*[.#]?\s*(?:\d+\.)?(?P<named>\d{1,5})(?:\s*[.):–—-])?(?:\s+|$)"
    r"|(?P<answer>answer|ans\.?)\s*(?:to )?(?:question |q)?(?P<answered>\d{1,5})\s*(?:[.):–—-]\s*|$)"
    r"|(?P<open>[(\[])?(?P<bare>\d{1,5})(?P<close>\s?[.):\]-])(?:\s+|$|(?=[A-Z][a-z ]))"
    r"|\d{1,2}\.(?P<dotted>\d{1,3})\.?(?:\s+(?=(?-i:[A-Z(])))"
    r"|(?P<spaced>\d{1,4})\s+(?=(?-i:[A-Z](?:[a-z .:)]|$)))",
    re.IGNORECASE,
)
_UNNUMBERED = re.compile(r"question(?: type)?\s*:\s*", re.IGNORECASE)
_LETTER = re.compile(r"([(\[])?([A-Ja-j])(?:([.):\]])(?:\s+|$|(?=[A-Z][a-z]))|\s+[-–—]\s+|\s{2,}|\t)")
KEY = re.compile(
    r"(?:the )?(?:(?:correct|right|best) )?(?:answer|ans|key|(?<=correct )option|correct)(?: is:?|\s*[:.=–—-])\s*",
    re.IGNORECASE,
)
_ORDINAL = r"\d+|[IVX]+|one|two|three|four|five|six|seven|eight|nine|ten"
_CHAPTER = re.compile(rf"(?:chapter|section|part|unit|paper)\s+({_ORDINAL})\b[\s.:–—-]*(.*)", re.IGNORECASE)
_SECTION = re.compile(
    r"(?:(?P<before>.{1,60}?)[\s:–—(-]+)??"
    r"(?:(?P<answers>answers(?: (?:and|&|with) \w+)?|answer key|solutions)|questions)"
    r"\)?(?:\s*(?:[:–—-]|to|for)\s*(?P<after>.{0,60}))?",
    re.IGNORECASE,
)
_GRID = re.compile(r"(?:\W*\d{1,4}\W{1,3}[A-Ja-j]\b)+\W*")
_SMALL_WORDS = {"and", "of", "the", "in", "to", "for", "with", "&"}


@dataclass(slots=True, eq=False)
class Line:
    text: str
    page: int | None
    kind: Kind = "text"
    style: str = ""  # of its marker, such as `1)` or `(a)`
    mark: int = 0  # the marker's number; A is 1
    rest: str = ""  # after the marker; a heading's title
    label: str = ""  # a chapter's number


def parse_line(raw: str, page: int | None) -> Line:
    text = _MARKDOWN.sub("", raw.strip()).strip()
    is_heading, text = bool(re.match(r"#+ ", text)), text.lstrip("#").strip()
    if not text:
        return Line("", page, "blank")
    if len(text) < 100 and (heading := _parse_heading(text, page, is_heading)):
        return heading
    if found := _NUMBER.match(text):
        number = next(filter(None, map(found.group, ("named", "answered", "bare", "dotted", "spaced"))))
        style = "q" if found["word"] else "answer" if found["answer"] else "1.1" if found["dotted"] else "1"
        style = f"{found['open'] or ''}{style}{(found['close'] or '').strip()}"
        return Line(text, page, "number", style, int(number), text[found.end() :])
    if found := _UNNUMBERED.match(text):
        return Line(text, page, "number", "q:type" if "type" in found[0].lower() else "q:", 0, text[found.end() :])
    if found := KEY.match(f"{text}:" if text.lower() in ("answer", "correct answer") else text):
        return Line(text, page, "key", rest=text[found.end() :])
    if found := _LETTER.match(text):
        style = f"{found[1] or ''}{'A' if found[2].isupper() else 'a'}{found[3] or ''}"
        return Line(text, page, "letter", style, ord(found[2].upper()) - 64, text[found.end() :])
    is_title = is_heading and looks_like_title(text.lstrip("0123456789.: "))
    if is_title and not text.lower().startswith(("explanation", "options", "rationale", "discussion")):
        return Line(text, page, "chapter", rest=text)
    return Line(text, page, rest=text)


def split_line(line: Line) -> Iterator[Line]:
    """Take apart a line that holds several options, or a row of a grid of answers."""
    if line.kind in ("number", "text") and len(line.text) < 200 and _GRID.fullmatch(line.text):
        entries = re.findall(r"(\d+)\W+([A-Ja-j])", line.text)
        if len(entries) > 1 or line.kind == "text":
            yield from (parse_line(f"{number}. {letter}", line.page) for number, letter in entries)
            return
    if line.kind == "letter" and line.mark == 1:
        markers = [line.style.replace("A", letter).replace("a", letter.lower()) for letter in "BCDEFGH"]
        cuts = [0]
        for marker in markers:
            if (at := line.text.find(f" {marker} ", cuts[-1])) < 0:
                break
            cuts.append(at)
        if len(cuts) > 3:
            yield from (parse_line(line.text[a:b], line.page) for a, b in zip(cuts, [*cuts[1:], None], strict=True))
            return
    yield line


def looks_like_title(text: str) -> bool:
    words = text.split()
    return 0 < len(words) <= 7 and text[0].isupper() and (text[-1].isalpha() or text[-1] == ")")


def _parse_heading(text: str, page: int | None, is_marked: bool) -> Line | None:
    kind: Kind = "chapter"
    title = text
    if section := "best answer" not in text.lower() and _SECTION.fullmatch(text):
        title = (section["before"] or section["after"] or "").strip()
        is_titled = all(word[0].isupper() or not word[0].isalpha() or word in _SMALL_WORDS for word in title.split())
        is_item = _NUMBER.match(text) or _LETTER.match(text) or (section["before"] and text.endswith(" questions"))
        if not is_marked and (not is_titled or text[0].islower() or text[-1] == "." or is_item):
            return None
        kind = "answers" if section["answers"] else "questions"
    chapter = _CHAPTER.fullmatch(title)
    is_prose = chapter and sum(word.islower() and word not in _SMALL_WORDS for word in chapter[2].split()) > 4
    if (
        chapter
        and not is_prose
        and (is_marked or (title[0].isupper() and not chapter[2][:1].islower() and title[-1] not in ".,)"))
    ):
        return Line(text, page, kind, rest=chapter[2], label=chapter[1].lower())
    return Line(text, page, kind, rest=title) if section else None


@dataclass
class Text:
    lines: list[Line]

    @cached_property
    def width(self) -> int:
        """About how long a full line is."""
        lengths = sorted(len(line.text) for line in self.lines if line.text)
        return lengths[len(lengths) * 9 // 10] if lengths else 0

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(".,;:()?") for line in self.lines for word in line.text.lower().split()}

    def join(self, first: str, lines: Sequence[Line]) -> str:
        """Undo line wrapping, but keep the breaks of paragraphs, lists and tables of results."""
        text, before = first, self.width
        for line in lines:
            if line.text:
                halves = re.search(r"(\w+)-$", text[-40:])
                if halves and line.text[0].isalnum():
                    whole = halves[1] + line.text.split()[0].strip(".,;:()?")
                    text = text[:-1] if whole.lower() in self._words else text
                else:
                    is_item = line.text[0] in "-•*|" or (line.kind != "text" and text[-1:] in ".:")
                    text += (
                        "\n" if is_item or (before < min(self.width, 80) / 2 and not line.text[0].islower()) else " "
                    )
                text += line.text
            before = len(line.text)
        return text.strip()

    def pages(self, start: int, stop: int) -> list[int]:
        return sorted({line.page for line in self.lines[start:stop] if line.page and line.text})
