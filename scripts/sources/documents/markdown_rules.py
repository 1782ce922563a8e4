"""Where a question paper needs other rules than CommonMark's, which would take some of its text for markup."""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_AS_TYPED = re.compile(
    r"(?<!_)_{3,}+(?![^\W_][^_\n]{0,200}(?<=\w)___(?!_))"  # a blank
    r"|(?<=[^\W_])\*(?=[^\W_])|(?<=[\d)])\*\*?(?=[\d(])"  # 5*3 and 2**8
    r"|\$(?=[^\s$])(?=[^$\n]{0,300}[\\^_])[^$\n]{1,300}(?<=\S)\$(?!\d)"  # TeX
)
_BOLD_ITALIC = re.compile(r"___(?=[^\W_])[^_\n]{1,200}(?<=\w)___(?!_)")
# CommonMark refuses `**Answer:**B` and `**B. Radial **`, but their writers meant bold.
_LOOSE_BOLD = re.compile(r"\*\*(?=[^\s*])([^*\n]{1,1000})\*\*(?!\*)")
_GREATER_THAN = re.compile(r">(?: ?=| ?\d++(?![.)]\s))")
_NOT_MARKDOWN = re.compile(r"<(?:!--|(?:pre|style|script)[\s>])", re.IGNORECASE)
_ADDRESS = re.compile(r"[/#:]|\.[A-Za-z]{2}")


class PaperMarkdown(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"maxNesting": 100})
        self.enable("table").disable("code")  # indented text is far more often an option than code
        interrupts = ["paragraph", "reference", "blockquote"]
        self.block.ruler.at("html_block", _html_block, {"alt": interrupts})
        self.block.ruler.at("blockquote", _block_quote, {"alt": [*interrupts, "list"]})
        self.block.ruler.at("hr", _rule, {"alt": [*interrupts, "list"]})
        self.inline.ruler.before("emphasis", "paper", _inline)

    def validateLink(self, url: str) -> bool:
        """`[B]: Radial` and `[Na](mmol)` are not links."""
        return bool(_ADDRESS.search(url))


def _html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Other HTML is read inline, so that the Markdown in a `<details>` is read too."""
    is_raw = _NOT_MARKDOWN.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(is_raw) and rules_block.html_block(state, start, end, silent)


def _block_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_comparison = _GREATER_THAN.match(state.src, state.bMarks[start] + state.tShift[start])
    return not is_comparison and rules_block.blockquote(state, start, end, silent)


def _rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A list item that holds only `____` is a blank."""
    is_item = bool(state.tokens) and state.tokens[-1].type == "list_item_open"
    return (silent or not is_item) and rules_block.hr(state, start, end, silent)


def _inline(state: StateInline, silent: bool) -> bool:
    if found := _AS_TYPED.match(state.src, state.pos, state.posMax):
        if not silent:
            state.pending += found[0]
    elif found := _LOOSE_BOLD.match(state.src, state.pos, state.posMax) or _BOLD_ITALIC.match(
        state.src, state.pos, state.posMax
    ):
        if not silent:
            inside: list[Token] = []
            state.md.inline.parse(found[0].strip(found[0][0]), state.md, state.env, inside)
            state.push("strong_open", "strong", 1)
            for token in inside:
                state.push(token.type, token.tag, token.nesting).content = token.content
            state.push("strong_close", "strong", -1)
    else:
        return False
    state.pos = found.end()
    return True
