"""The HTML that is found inside Markdown and GIFT, as lines."""

import re
from collections import Counter
from html.parser import HTMLParser

from .counters import format_number
from .writer import STRUCK_OUT, LineWriter, Script

CODE_INDENT = 40  # added to the indent of code, which puts it deeper than any list
_MARKS = {"b", "strong", "u", "ins", "mark"}
_HIDDEN = {"style", "script", "svg"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {"p", "div", "details", "summary", "blockquote", "pre", "ol", "ul", "li", "table", "tr", *_HEADINGS}
_BLOCKS |= {"center", "section", "figure", "figcaption", "caption", "dl", "dt", "dd"}
_INLINE = {"a", "i", "em", "span", "font", "code", "kbd", "tt", "small", "big", "sup", "sub", "s", "del", "strike"}
_KNOWN = _MARKS | _HIDDEN | _BLOCKS | _INLINE | {"td", "th", "thead", "tbody", "label", "abbr", "picture"}
_UNPAIRED = {"br", "hr", "img", "input", "wbr"}
_NO_TAG = re.compile(r"<(?!/?[A-Za-z][^<>]*>|!--)")
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class HtmlText(HTMLParser):
    """Writes HTML to `out`. What only looks like a tag, such as `List<String>` or `a<b and c>d`, stays text."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.out = LineWriter()
        self.tags = _UNPAIRED | (_KNOWN & set(re.findall(r"</(\w+)", source.lower())))
        self.open: Counter[str] = Counter()
        self.lists: list[tuple[str, int]] = []  # each open list's number format ("" for bullets) and next number
        self.label = ""  # of a list item whose text has not begun

    def add(self, html: str) -> None:
        self.feed(_NO_TAG.sub("&lt;", html))
        self.close()
        self.reset()

    def write(self, text: str) -> None:
        if any(self.open[tag] for tag in _HIDDEN):
            return
        if self.label and text.strip():
            self.out.write(self.label)
            self.label, text = "", text.lstrip()
        if text.strip() and any(self.open[tag] for tag in ("s", "del", "strike")):
            self.out.line.fault = STRUCK_OUT
        script: Script = "sup" if self.open["sup"] else "sub" if self.open["sub"] else ""
        self.out.write(text, any(self.open[tag] for tag in _MARKS), script)

    def write_code(self, code: str) -> None:
        indent = self.out.line.indent
        for row in code.expandtabs(4).split("\n"):
            self.out.line.indent = CODE_INDENT + len(row) - len(row.lstrip())
            self.out.write(row)
            self.out.end_line()
            self.out.line.number += 1
        self.out.line.indent = indent

    def new_line(self) -> None:
        """A line break in the source. Within a table row it shows as nothing."""
        if not self.open["tr"]:
            self.out.end_line()

    def handle_data(self, data: str) -> None:
        if self.open["pre"]:
            self.write_code(data)
            return
        for index, row in enumerate(data.split("\n")):
            if index:
                self.new_line()
            self.write(row)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag not in self.tags or (tag in _MARKS | _INLINE | {"p"} and None in values.values()):
            self.write(self.get_starttag_text() or "")
            return
        self.open[tag] += tag not in _UNPAIRED
        if tag in _BLOCKS or tag in ("br", "hr"):
            self.out.end_line()
            self.out.line.heading = _HEADINGS.get(tag, self.out.line.heading)
        if tag in ("img", "svg"):
            self.out.line.has_picture = True
        elif tag in ("td", "th"):
            self.out.write("\t")
        elif tag == "input" and values.get("type") in ("checkbox", "radio"):
            self.label = "[x] " if "checked" in values else "[ ] "
        elif tag in ("ol", "ul"):
            start = values.get("start") or ""
            style = _LIST_TYPES.get(values.get("type") or "", "decimal") if tag == "ol" else ""
            self.lists.append((style, int(start) if start.isdecimal() and len(start) < 7 else 1))
        elif tag == "li" and self.lists:
            style, number = self.lists[-1]
            self.lists[-1] = style, number + 1
            self.label = f"{format_number(number, style)}. " if style else "- "

    def handle_endtag(self, tag: str) -> None:
        self.open[tag] = max(0, self.open[tag] - 1)
        if tag in _BLOCKS or tag == "br":
            self.out.end_line()
        if tag in _HEADINGS:
            self.out.line.heading = 0
        elif tag == "table":
            self.open["tr"] = 0
        elif tag in ("ol", "ul") and self.lists:
            self.lists.pop()
        elif tag not in _KNOWN | _UNPAIRED:
            self.write(f"</{tag}>")
