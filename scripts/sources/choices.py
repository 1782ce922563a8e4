"""A multiple-choice question as read, from a bank or a book."""

import hashlib
import string
from collections.abc import Sequence

from ..core import Rejected, Row
from ..text.degenerate import is_garbled

LETTERS = string.ascii_uppercase


def new_question(
    where: str,
    stem: str,
    options: Sequence[str],
    key: int,
    explanation: str = "",
    *,
    source_id: str = "",
    chapter: str = "",
    number: str = "",
    pages: Sequence[int] = (),
) -> Row | Rejected:
    """`key` counts from 0."""
    texts = [" ".join(option.split()) for option in options]
    if texts[-1:] == ["nan"] and key != len(texts) - 1:  # how pandas writes an unused last option
        texts.pop()
    if not stem.strip() or len(texts) > len(LETTERS) or len(texts) < 2 or not all(texts):
        return Rejected("unreadable", f"{where}: the question or one of its options is missing.")
    if not 0 <= key < len(texts):
        shown = LETTERS[key] if 0 <= key < len(LETTERS) else "out of range"
        return Rejected(
            "key_out_of_range", f'{where}: the key is "{shown}" but the options are A to {LETTERS[len(texts) - 1]}.'
        )
    if any(map(is_garbled, (stem, *texts))):
        return Rejected(
            "unreadable", f"{where}: the text is garbled. Name the file's encoding with --set encoding=NAME."
        )
    row: Row = {"source_id": source_id, "chapter": chapter, "question_no": number, "source_pages": list(pages)}
    row |= {"stem": stem.strip(), "options": dict(zip(LETTERS, texts, strict=False)), "correct_key": LETTERS[key]}
    return row | {"source_id": source_id or digest(prompt_of(row)), "explanation": explanation.strip()}


def prompt_of(parts: Row) -> str:
    options = (f"{letter}. {' '.join(text.split())}" for letter, text in parts["options"].items())
    return "\n".join([parts["stem"], "", *options])


def digest(*texts: str) -> str:
    """Ids and choices hang on a question's own text, so they stay put when other rows change."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def comparable(option: str) -> str:
    return " ".join(option.casefold().split()).rstrip(".")
