"""Find a record's options, in columns of their own or in one cell."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..cells import is_true, unpack
from ..choices import LETTERS, digest
from ..record import column_name
from ..tables import cell_text
from .labels import split_options, strip_labels

LISTS: tuple[str, ...] = ("options", "choices", "answers", "answer_choices", "answer_options", "answeroptions")
LISTS += ("choice", "candidates", "alternatives", "endings", "mc1_targets", "target_scores", "選択肢", "选项")
_COLUMN = re.compile(
    r"(?:op|opt|option|choice|answer|ans|mc_answer|ending|選択肢|选项|گزینه)_?([a-j]|\d\d?)"
    r"|(?:option|choice)_([k-z])|([a-j]|\d)"
)
_WRONG_COLUMN = re.compile(r"(?:distractor|(?:incorrect|wrong)_?answer)(?:s|_?\d)?")
_LABEL_NAMES = ("key", "label", "letter", "aid")
_TEXT_NAMES = ("value", "text", "content", "atext", "option", "choice", "answer", "answertext", "answer_text")
_MARK_NAMES = ("correct", "is_correct", "iscorrect")


@dataclass(slots=True)
class Options:
    texts: list[str] = field(default_factory=list)
    column: str = ""  # where they were found; the first column, if each has its own
    first_number: int | None = None  # the first label, where the labels are numbers
    marked: list[int] | None = None  # the right ones, where the options themselves say so


def find_options(fields: dict[str, Any]) -> Options:
    """Raises ValueError where the options could be read in two ways."""
    lists, columns, _ = option_columns(tuple(fields))
    if name := next((name for name in lists if fields[name]), ""):
        options = _from_cell(unpack(fields[name]))
        options.column = name
    else:
        options = _in_label_order({label: fields[name] for label, name in columns})
        options.column = columns[0][1] if columns else ""
    while options.texts and not options.texts[-1]:
        options.texts.pop()
    options.texts = strip_labels(options.texts)
    return options


def from_distractors(fields: dict[str, Any], right: str) -> Options:
    """The right answer and the wrong ones, in an order that depends on their text and gives nothing away."""
    cells = [unpack(fields[name]) for name in option_columns(tuple(fields))[2]]
    wrong = [text for cell in cells for text in _texts(cell if isinstance(cell, list) else [cell]) if text]
    if not right or not wrong:
        return Options()
    seed = digest(right, *wrong)
    texts = sorted([right, *wrong], key=lambda text: digest(seed, text))
    return Options(texts, marked=[texts.index(right)])


@lru_cache(maxsize=64)
def option_columns(names: tuple[str, ...]) -> tuple[list[str], list[tuple[str, str]], list[str]]:
    """Columns that list all options; those that hold one, each with its label; those that hold wrong answers."""
    single = sorted((found[found.lastindex or 0], name) for name in names if (found := _COLUMN.fullmatch(name)))
    return [name for name in LISTS if name in names], single, list(filter(_WRONG_COLUMN.fullmatch, names))


def _from_cell(cell: Any) -> Options:
    if isinstance(cell, str):
        before, texts = split_options(cell)
        return Options(_texts(texts if texts and not before else [line for line in cell.splitlines() if line.strip()]))
    if isinstance(cell, dict):
        return _from_mapping(cell)
    if not isinstance(cell, list):
        return Options()
    if not cell or not all(isinstance(item, dict) for item in cell):
        return Options([] if any(isinstance(item, list | dict) for item in cell) else _texts(cell))
    items = [{column_name(str(name)): value for name, value in item.items()} for item in cell]
    texts, labels, marks = (
        [_first(item, names) for item in items] for names in (_TEXT_NAMES, _LABEL_NAMES, _MARK_NAMES)
    )
    if any(mark is not None for mark in marks):
        return Options(_texts(texts), marked=[at for at, mark in enumerate(marks) if is_true(mark)])
    return _labelled(labels, texts) if None not in labels else Options(_texts(texts))


def _from_mapping(cell: dict[Any, Any]) -> Options:
    if isinstance(texts := cell.get("text") or cell.get("choices"), list):
        if isinstance(marks := cell.get("labels"), list) and set(map(str, marks)) == {"0", "1"}:
            return Options(_texts(texts), marked=[at for at, mark in enumerate(marks) if is_true(mark)])
        labels = cell.get("label")
        is_labelled = isinstance(labels, list) and len(labels) == len(texts)
        return _labelled(cell["label"], texts) if is_labelled else Options(_texts(texts))
    options = _labelled(list(cell), list(cell.values()))
    if not options.texts and all(score in (0, 1) for score in cell.values()):  # each option's text, with its score
        return Options(_texts(list(cell)), marked=[at for at, score in enumerate(cell.values()) if score])
    return options


def _labelled(labels: list[Any], texts: list[Any]) -> Options:
    pairs = [(label, text) for name, text in zip(labels, texts, strict=True) if (label := _label(str(name)))]
    if len(by_label := dict(pairs)) < len(pairs):
        raise ValueError("two of its options have the same label")
    return _in_label_order(by_label)


@lru_cache(maxsize=256)
def _label(name: str) -> str:
    if found := _COLUMN.fullmatch(name := column_name(name)):
        return found[found.lastindex or 0]
    return name if re.fullmatch(r"[a-z]|\d\d", name) else ""


def _in_label_order(by_label: dict[str, Any]) -> Options:
    """A label that is skipped leaves a gap, so that later options do not slide under another letter."""
    if by_label and all(map(str.isdecimal, by_label)):
        numbered = {int(label): text for label, text in by_label.items()}
        first = min(1, *numbered)
        return Options(_texts([numbered.get(at) for at in range(first, max(numbered) + 1)]), first_number=first)
    if not by_label or not all(map(str.isalpha, by_label)):
        return Options()
    letters = LETTERS.lower()
    return Options(_texts([by_label.get(label) for label in letters[: letters.index(max(by_label)) + 1]]))


def _first(item: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((item[name] for name in names if item.get(name) not in (None, "")), None)


def _texts(cells: list[Any]) -> list[str]:
    return ["" if isinstance(cell, dict) else cell_text(cell).strip() for cell in cells]
