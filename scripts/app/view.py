"""Rows and cards as HTML. Every piece of a user's or a model's text passes through `escape`."""

import base64
import html
import itertools
import re
from pathlib import Path

from markdown_it import MarkdownIt

from ..core import Layout, Row
from ..release.card import CHART, dollars
from ..release.files import read_config

SHOWN_ROWS = 20
_OWN_LINE = re.compile(rf'^(<div dir="rtl" lang="fa">|</div>|!\[.*\]\({CHART}\))$', re.MULTILINE)
_TEMPLATE_MARKS = {ord(mark): f"&#{ord(mark)};" for mark in "${}`"}  # Gradio's HTML component is itself a template
_FACTS = ("source_index", "chapter", "question_no", "reasoning", "final_score", "review_status", "generator")


def escape(text: object) -> str:
    return html.escape(str(text)).translate(_TEMPLATE_MARKS)


def note(text: str, is_good: bool = True) -> str:
    return f'<div class="rs-note rs-text{"" if is_good else " rs-bad"}">{escape(text)}</div>'


def chart(release: Path) -> str:
    encoded = base64.b64encode((release / CHART).read_bytes()).decode()
    return f'<img alt="From source to kept rows" src="data:image/svg+xml;base64,{encoded}">'


def card(release: Path) -> str:
    """A card that this process rendered, with no raw HTML and no image but its own chart."""
    markdown = MarkdownIt("js-default").disable("image")
    text = (release / "README.md").read_text(encoding="utf-8").split("\n---\n", 1)[1]
    pieces = []
    for at, piece in enumerate(_OWN_LINE.split(text)):
        if at % 2:
            pieces.append(chart(release) if piece.startswith("!") else piece)
        else:
            pieces.append(markdown.render(piece).translate(_TEMPLATE_MARKS))
    return f'<div class="rs-card">{"".join(pieces)}</div>'


def first_rows(release: Path, layout: Layout) -> str:
    rows = zip(read_config(release, "default"), read_config(release, "provenance"), strict=True)
    return "".join(row(provenance | fields, layout) for fields, provenance in itertools.islice(rows, SHOWN_ROWS))


def row(fields: Row, layout: Layout) -> str:
    facts = [f"{name}: {fields[name]}" for name in _FACTS if fields.get(name) not in (None, "")]
    facts += [f"cost: {dollars(fields['cost_usd'])}"] if fields.get("cost_usd") is not None else []
    if layout.schema.faults(layout.finished(fields)):  # a rejected row, with whatever columns it had by then
        body = _plain(fields)
    else:
        body = (
            _chat(fields)
            if "messages" in fields
            else _pair(fields, layout)
            if {"prompt", "chosen", "rejected", "judge_feedback", "failed_checks"} <= fields.keys()
            else _plain(fields)
        )
    return f'<div class="rs-row"><div class="rs-facts">{escape(" · ".join(facts))}</div>{body}</div>'


def _chat(fields: Row) -> str:
    turns = []
    for message in fields["messages"]:
        role, content = escape(message["role"]), _text(message["content"])
        trace = _folded("Reasoning trace", message["reasoning"]) if message.get("reasoning") else ""
        turn = f'<div class="rs-turn rs-{role}">{trace}{content}</div>'
        turns.append(_folded("System prompt", message["content"]) if role == "system" else turn)
    return "".join(turns)


def _pair(fields: Row, layout: Layout) -> str:
    """Each English text beside its translation, if there is one."""
    rows, texts, faults = [], layout.texts(fields), layout.text_faults(fields)
    for name in ("prompt", "chosen", "rejected"):
        paths = [path for path in texts if path.partition("_")[0] == name]
        cells = [_cell(path, _text(texts[path], layout.right_to_left.get(path)), faults.get(path)) for path in paths]
        rows.append(f'<div class="rs-pair">{"".join(cells)}</div>' if len(cells) > 1 else "".join(cells))
    return "".join(rows) + _cell("remarks", _text(fields["judge_feedback"]), fields["failed_checks"])


def _plain(fields: Row) -> str:
    def lines(value: object) -> str:
        return "\n".join(f"{key}. {text}" for key, text in value.items()) if isinstance(value, dict) else str(value)

    shown = {name: value for name, value in fields.items() if value and name not in (*_FACTS, "text_hash")}
    return "".join(_cell(name, _text(lines(value))) for name, value in shown.items())


def _cell(label: str, content: str, failed: list[str] | None = None) -> str:
    codes = "".join(f'<span class="rs-code">{escape(code)}</span>' for code in failed or ())
    head = f'<div class="rs-label">{escape(label)}{codes}</div>'
    return f'<div class="rs-cell{" rs-failed" if failed else ""}">{head}{content}</div>'


def _folded(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>{_text(text)}</details>"


def _text(text: str, right_to_left_language: str | None = None) -> str:
    direction = f'dir="rtl" lang="{escape(right_to_left_language)}"' if right_to_left_language else 'dir="auto"'
    return f'<div class="rs-text" {direction}>{escape(text)}</div>'
