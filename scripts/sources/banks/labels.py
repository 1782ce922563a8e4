"""Labels such as `(A)` that a bank has left in its options, or in a stem that holds the options."""

import re

from ..choices import LETTERS

_LABEL = re.compile(r"[(（\[]?(?:([A-Za-z])(?: ?[)）\]．、：]|[.:](?![a-z]\b))|(\d)(?:[)）]|[.:]\s))\s*")
_BARE_LABEL = re.compile(r"([A-Za-z])\s+(?=\S)")
_LINE_LABEL = re.compile(r"^[ \t]*+[(（]?([A-Za-z])[.):）．、：]", re.MULTILINE)
_INLINE_LABELS = [
    re.compile(r"[(（]([A-Za-z])[)）]"),
    re.compile(r"(?<!\S)([A-Za-z]) ?\)"),
    re.compile(r"(?<!\S)([A-Z])[.:．、]"),
]
_LAST_LABEL = re.compile(r"[(（]?([A-Za-z])[.):）．、：]\Z")
_HEADING = re.compile(r"(?:\b(?:answer )?(?:choices|options)|選択肢|选项)[:：]\Z", re.IGNORECASE)


def strip_labels(texts: list[str]) -> list[str]:
    """Only when every option has the label of its position. Labels in another order would make a key ambiguous."""
    if not texts or not _LABEL.match(texts[0]):
        return texts
    labels = [label for text in texts if (label := _LABEL.match(text)) and label.end() < len(text)]
    marks = [(label[1] or label[2]).upper() for label in labels]
    letters = list(LETTERS[: len(texts)])
    if len(marks) == len(texts) and marks in (letters, [str(at + 1) for at in range(len(texts))]):
        return [text[label.end() :] for text, label in zip(texts, labels, strict=True)]
    if sorted(marks) == letters:
        raise ValueError(f"its options are labelled {', '.join(marks)}, so the key could mean a label or a position")
    return texts


def without_bare_labels(texts: list[str]) -> list[str] | None:
    """`A Liver`, `B Pancreas`. One row cannot tell these from `A band`, `B cell`, so the whole bank decides."""
    rest = []
    for text, letter in zip(texts, LETTERS, strict=False):
        if not (label := _BARE_LABEL.match(text)) or label[1].upper() != letter:
            return None
        rest.append(text[label.end() :])
    return rest if len(set(rest)) > 1 else None


def split_options(text: str) -> tuple[str, list[str]]:
    """The text before a run of labelled options, and the options. Without exactly one such run, no options."""
    for pattern, fewest in ((_LINE_LABEL, 2), *((inline, 3) for inline in _INLINE_LABELS)):
        labels = list(pattern.finditer(text))
        if len(labels) >= fewest and "".join(label[1] for label in labels).upper() == LETTERS[: len(labels)]:
            ends = [label.start() for label in labels[1:]] + [len(text)]
            options = [text[label.end() : end].strip() for label, end in zip(labels, ends, strict=True)]
            if pattern is _LINE_LABEL and any(_holds_next_label(at, option) for at, option in enumerate(options)):
                continue  # several options a line
            if all(option.endswith((",", ";")) for option in options[:-1]):
                options[:-1] = [option[:-1].rstrip() for option in options[:-1]]
            return _without_heading(text[: labels[0].start()]), options
    return text, []


def without_copy(stem: str, options: list[str]) -> str:
    """The stem without the copy of its own options that it ends in."""
    rest = stem
    for at, option in reversed(list(enumerate(options[: len(LETTERS)]))):
        if not rest.endswith(option):
            return stem
        rest = rest.removesuffix(option).rstrip()
        if not (label := _LAST_LABEL.search(rest[-3:])) or label[1].upper() != LETTERS[at]:
            return stem
        rest = rest.removesuffix(label[0]).rstrip()
    return _without_heading(rest) if options else stem


def _holds_next_label(at: int, option: str) -> bool:
    following = LETTERS[at + 1 : at + 2]
    return any(label[1] == following for pattern in _INLINE_LABELS for label in pattern.finditer(option))


def _without_heading(stem: str) -> str:
    heading = _HEADING.search(stem := stem.rstrip(), max(len(stem) - 20, 0))
    # "…among these options:" ends a sentence of the stem, and stays.
    is_heading = heading and not stem[: heading.start()].rstrip(" ")[-1:].isalpha()
    return stem[: heading.start()].rstrip() if heading and is_heading else stem
