"""Rewrite keys that are given by a label alone as ordinary answer lines."""

import re
from dataclasses import dataclass, field, replace

from ..choices import comparable
from ..documents.line import Line
from .key_lines import KEY

FEWEST_REPEATS = 5
_LABELLED = re.compile(r"([(\[]?)([A-Ha-h])([.)\]]|$| (?=[–—-] ))\.?\s*(?:[:–—-] )?")
_MOST_BEFORE_STEM = 4  # lines from a key that stands above its question to that question's options


@dataclass
class _Run:
    """Lines labelled A, B, C and so on, and the labels out of turn that follow them."""

    start: int
    options: list[re.Match[str]]
    strays: dict[int, re.Match[str]] = field(default_factory=dict)


def spell_out_keys(lines: list[Line]) -> list[Line]:
    texts = _repeated_labels(lines)
    return [replace(line, text=texts[at], marked=()) if at in texts else line for at, line in enumerate(lines)]


def _repeated_labels(lines: list[Line]) -> dict[int, str]:
    """`(b) - Because…` after the options is a key in a book where most questions end with one such line."""
    labels = {at: found for at, line in enumerate(lines) if (found := _LABELLED.match(line.text))}
    runs = _find_runs(labels)
    repeats = {at: label for run in runs for at, label in run.strays.items() if _is_repeat(label, run)}
    if len(repeats) < max(FEWEST_REPEATS, 0.6 * len(runs)) or len({label[2] for label in repeats.values()}) < 3:
        return {}
    may_come_first = any(0 < runs[0].start - at <= _MOST_BEFORE_STEM for at in labels)
    if may_come_first or 2 * sum(bool(KEY.match(line.text)) for line in lines) > len(repeats):
        return {}
    return {at: f"Answer: ({label[2]}) {_rest(label)}".strip() for at, label in repeats.items()}


def _find_runs(labels: dict[int, re.Match[str]]) -> list[_Run]:
    runs: list[_Run] = []
    found = list(labels.items())
    for (at, label), (_, following) in zip(found, [*found[1:], (0, None)], strict=False):
        if _place(label) == 0 and following and _place(following) == 1 and _style(following) == _style(label):
            runs.append(_Run(at, [label]))
        elif runs:
            run = runs[-1]
            if not run.strays and _place(label) == len(run.options) and _style(label) == _style(run.options[0]):
                run.options.append(label)
            else:
                run.strays[at] = label
    return [run for run in runs if len(run.options) > 1]


def _is_repeat(label: re.Match[str], run: _Run) -> bool:
    """A label that looks like the options' own may be a misprinted one, unless it repeats the option too."""
    if len(run.strays) > 1 or _place(label) >= len(run.options):
        return False
    option = run.options[_place(label)]
    return _style(label) != _style(option) or comparable(_rest(label)) == comparable(_rest(option))


def _place(label: re.Match[str]) -> int:
    return ord(label[2].lower()) - ord("a")


def _style(label: re.Match[str]) -> tuple[str, bool, str]:
    return label[1], label[2].isupper(), label[3]


def _rest(label: re.Match[str]) -> str:
    return label.string[label.end() :]
