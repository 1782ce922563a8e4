"""Moodle's GIFT format, written out as an ordinary question paper."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_uppercase

from .html_text import HtmlText
from .line import Line

# While an item is taken apart, each escaped character is held as one of Unicode's noncharacters.
_ESCAPED = "~=#{}:\\n"
_HELD = {character: chr(0xFDD0 + index) for index, character in enumerate(_ESCAPED)}
_RESTORE = str.maketrans({held: "\n" if character == "n" else character for character, held in _HELD.items()})
_FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
_ITEM = re.compile(r"([^{}]*)\{([^{}]*)\}([^{}]*)")
_ANSWERS = re.compile(r"\{\s*+(?:[=~][^{}]*+|(?:T|F|TRUE|FALSE)\s*+(?:#[^{}]*+)?)\}")
_CHOICE = re.compile(r"([=~])\s*(?:%(-?\d+(?:\.\d+)?)%)?([^=~#]*)#?([^=~]*)")


def is_gift(text: str) -> bool:
    """Whether at least half of the paragraphs have GIFT's answers in braces."""
    if "{" not in text:
        return False
    items = [item for _, item in _paragraphs(text) if not item.startswith("$CATEGORY:")]
    return sum(bool(_ANSWERS.search(item)) for item in items) * 2 >= max(1, len(items))


def read_gift(text: str) -> list[Line]:
    lines, count = [], 0
    for number, item in _paragraphs(text):
        if item.startswith("$CATEGORY:"):
            name = item.removeprefix("$CATEGORY:").replace("//", "\0").rsplit("/", 1)[-1].replace("\0", "/").strip()
            found = [Line(name.translate(_RESTORE), heading=1)] if name else []
        else:
            if item.startswith("::"):
                item = item.split("::", 2)[-1]
            count += "{" in item
            found = _read_item(item, count) if "{" in item else _to_lines("", item)
        lines += [replace(line, number=number, after_gap=index == 0) for index, line in enumerate(found)]
    return lines


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each item with the number of its first line, without comments."""
    text = re.sub(r"\\([~=#{}:\\n])", lambda found: _HELD[found[1]], text)
    rows: list[str] = []
    start = 0
    for number, row in enumerate([*map(str.strip, text.split("\n")), ""], 1):
        if row and not row.startswith("//"):
            start = start if rows else number
            rows.append(row)
        if rows and (not row or row.startswith("$CATEGORY:")):
            yield start, " ".join(rows)
            rows = []


def _read_item(item: str, count: int) -> list[Line]:
    label = f"{count}. "
    if not (parts := _ITEM.fullmatch(item)):
        return _unread(label, item, "its GIFT braces do not make one pair")
    before, inside, after = parts.groups()
    stem = f"{before}_____{after}" if after.strip() else before
    answers, _, explanation = (part.strip() for part in inside.partition("####"))
    verdict, *feedback = (part.strip() for part in answers.split("#"))
    if verdict.upper() in ("T", "TRUE", "F", "FALSE"):
        options, right = ["True", "False"], [int(verdict[0] in "Ff")]
        notes = feedback[1:2]  # the first is for a wrong answer
    elif kind := _other_kind(answers):
        return _unread(label, stem, f"it is a GIFT {kind} question, not multiple choice")
    else:
        choices = _CHOICE.findall(answers)
        weights = [float(weight or (100 if sign == "=" else 0)) for sign, weight, _, _ in choices]
        options = [text for _, _, text, _ in choices]
        # Beside an answer with full marks, one with part marks is not right.
        right = [index for index, weight in enumerate(weights) if weight >= 100]
        right = right or [index for index, weight in enumerate(weights) if weight > 0]
        notes = [choices[index][3] for index in right]
        if answers[0] not in "=~" or len(options) > len(ascii_uppercase) or not right:
            return _unread(label, stem, "its GIFT answers are not up to 26 choices of which one is marked right")
    lines = _to_lines(label, stem)
    for letter, option in zip(ascii_uppercase, options, strict=False):
        lines += _to_lines(f"{letter}. ", option)
    lines.append(Line("Answer: " + ", ".join(ascii_uppercase[index] for index in right)))
    if notes := [_FORMAT.sub("", note).strip() for note in (*notes, explanation) if note.strip()]:
        lines += _to_lines("Explanation: ", " ".join(notes))
    return lines


def _other_kind(answers: str) -> str:
    if not answers:
        return "essay"
    if answers.startswith("#"):
        return "numerical"
    if "~" not in answers:
        return "matching" if "->" in answers else "short-answer"
    return ""


def _unread(label: str, stem: str, fault: str) -> list[Line]:
    return [replace(line, fault=fault) for line in _to_lines(label, stem)]


def _to_lines(label: str, text: str) -> list[Line]:
    declared = _FORMAT.match(text)
    text = text[declared.end() if declared else 0 :].translate(_RESTORE).strip()
    html = HtmlText(text)
    if declared and declared[1] == "plain":
        html.handle_data(text)
    else:
        html.add(text)
    html.out.end_line()
    first, *rest = html.out.lines or [html.out.line]
    # Bold type does not give the key here, so `marked` is dropped.
    return [
        replace(line, marked=(), heading=0)
        for line in (replace(first, text=(label + first.text).strip()), *rest)
        if line.text
    ]
