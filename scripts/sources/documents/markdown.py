"""Markdown as it is printed, but with the source's line breaks, which often are all that separates two options."""

import re
from bisect import bisect_right

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .html_text import HtmlText
from .line import Line
from .markdown_rules import PaperMarkdown
from .plain import indent_of, mark_wrapped

_LABEL = r"\W{0,3}[A-Ja-j][.)]"
_NEEDS_NO_BULLET = re.compile(rf"\[[ xX]\]|{_LABEL}|\W{{0,3}}(?:Answer|Correct|Explanation)")
_FRONT_MATTER = re.compile(r"\A---\n(?:[a-z][\w-]*:.*\n(?:[ -] .*\n)*){1,30}---\n")


def read_markdown(text: str) -> list[Line]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines = _Reader(text.replace("\f", ""), PaperMarkdown()).read()
    if "\f" in text:
        breaks = [number for number, row in enumerate(text.split("\n"), 1) for _ in range(row.count("\f"))]
        for line in lines:
            line.page = 1 + bisect_right(breaks, line.number)
    mark_wrapped(lines)
    return lines


class _Reader:
    def __init__(self, text: str, parser: MarkdownIt) -> None:
        self.rows = text.split("\n")
        self.tokens = parser.parse(text)
        self.html = HtmlText(text + "</strong>")
        self.out = self.html.out

    def read(self) -> list[Line]:
        labels = _list_labels(self.tokens)
        in_row = False
        for index, token in enumerate(self.tokens):
            if token.map and not in_row:
                self._go_to(token.map[0])
            if token.type == "list_item_open":
                self.out.write(labels[index])
            elif token.type == "heading_open":
                self.out.line.heading = int(token.tag[1]) if _is_heading(token, self.tokens[index + 1].content) else 0
            elif token.type == "tr_open":
                in_row = True
            elif token.type in ("td_open", "th_open"):
                self.out.write("\t")
            elif token.type == "inline":
                self._write_inline(token.children or [])
            elif token.type == "html_block":
                self.html.add(token.content)
            elif token.type == "fence":
                self.out.end_line()
                self.out.line.number += 1
                self.html.write_code(token.content)
            elif token.type in ("paragraph_close", "heading_close", "list_item_close", "tr_close"):
                self.html.new_line()
                self.html.open["strong"] = self.html.open["sup"] = self.html.open["sub"] = self.out.line.heading = 0
                in_row = False
        self.out.end_line()
        return self.out.lines

    def _go_to(self, row: int) -> None:
        line, row = self.out.line, min(row, len(self.rows) - 1)
        if line.number != row + 1:
            line.number, line.indent = row + 1, indent_of(self.rows[row])
            line.after_gap |= row > 0 and not self.rows[row - 1].strip("> \t-*_=")

    def _write_inline(self, tokens: list[Token]) -> None:
        for token in tokens:
            if token.type in ("softbreak", "hardbreak"):
                self.html.new_line()
                self._go_to(self.out.line.number)
            elif token.type in ("text", "code_inline"):
                self.html.write(token.content)
            elif token.type == "html_inline":
                self.html.add(token.content)
            elif token.type == "image":
                self.out.line.has_picture = True
            elif token.tag == "strong":
                self.html.open["strong"] += token.nesting


def _is_heading(token: Token, text: str) -> bool:
    """A rule typed right under an option or an answer makes it a heading by accident."""
    return token.markup != "-" or not re.search(rf"[\n:?]|\.$|^{_LABEL}", text)


def _list_labels(tokens: list[Token]) -> dict[int, str]:
    """What is printed before each list item, by the index of the item's token."""
    labels = {}
    lists: list[list[int]] = []
    for index, token in enumerate(tokens):
        if token.type.endswith("_list_open"):
            lists.append([])
        elif token.type == "list_item_open":
            lists[-1].append(index)
        elif token.type.endswith("_list_close"):
            items = lists.pop()
            is_automatic = all(tokens[item].info == "1" for item in items)
            for number, item in enumerate(items, 1):
                marker, text = tokens[item].markup, tokens[item + 2].content
                if tokens[item].info:
                    labels[item] = f"{number if is_automatic else tokens[item].info}{marker} "
                else:
                    marks_key = marker == "*" and len(items) == 1 and re.match(_LABEL, text)
                    labels[item] = "" if _NEEDS_NO_BULLET.match(text) and not marks_key else f"{marker} "
    return labels
