"""What a cell may hold besides plain text: a list saved as text, a passage, a placeholder, an image."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

import orjson

from ..core import Rejected
from .record import Record
from .tables import cell_text

PASSAGES: tuple[str, ...] = (
    "context",
    "contexts",
    "passage",
    "passage_text",
    "reading_passage",
    "flores_passage",
    "article",
)
PASSAGES += ("paragraph", "story", "premise", "body", "本文", "文章")
CASES = ("vignette", "case", "clinical_case", "scenario")  # what a clinical question is about
IMAGES = frozenset(
    f"{kind}{end}"
    for kind in ("image", "img", "figure", "picture", "question_image", "has_image", "画像")
    for end in ("", "s", "_1", "_path", "_paths", "_url", "_link", "_file", "_name")
)
_PLACEHOLDER = re.compile(
    r"[<(\[]? ?(?:no[ _]?(?:input|context)(?: required| needed)?|n/a|nan|none|null|not applicable|-+|入力なし|なし)"
    r"\.? ?[>)\]]?\.?",
    re.IGNORECASE,
)
# A quoted string, or what NumPy prints around a list.
_TOKEN = re.compile(
    r"""(?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(?P<gap>\s++(?=['"]))?|array\(|,\s*+dtype=[\w<']++\)"""
)
MAX_LITERAL = 100_000  # characters; Python's parser needs much memory for each
_NOT_A_LITERAL = (SyntaxError, ValueError, TypeError, MemoryError, RecursionError)


def unpack(value: Any) -> Any:
    """A list or mapping that was saved in a cell as JSON, or as pandas prints it. Anything else is left as it is."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}"):
        return value
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    if len(text) <= MAX_LITERAL:
        # NumPy puts no comma between strings, which Python would join into one.
        text = _TOKEN.sub(lambda token: (token["string"] or "") + ("," if token["gap"] else ""), text)
        with warnings.catch_warnings(action="ignore"), suppress(*_NOT_A_LITERAL):
            return parsed if isinstance(parsed := ast.literal_eval(text), list | dict) else value
    return value


def passage_text(value: Any) -> str:
    """A passage, whether it is one text or a list of paragraphs. A placeholder such as `N/A` is no passage."""
    if isinstance(value, dict):
        value = value.get("contexts") or value.get("text") or [*value.values()]
    if isinstance(value, list):
        return "\n".join(filter(None, map(passage_text, value)))
    text = cell_text(value).strip()
    return "" if is_placeholder(text) else text


def is_placeholder(text: str) -> bool:
    return len(text) < 30 and bool(_PLACEHOLDER.fullmatch(text))


def is_true(value: Any) -> bool:
    return cell_text(value).strip().lower() in ("true", "1", "yes", "y")


def find_image(record: Record) -> Rejected | None:
    """Name a question whose own columns say that it comes with an image."""
    fields = record.fields
    if cell_text(fields.get("text_only")).lower() in ("false", "0"):
        return Rejected("needs_figure", f'{record.where}: its column "text_only" says that it needs an image.')
    for name in sorted(IMAGES.intersection(fields)):
        value = unpack(fields[name])
        if value and not (isinstance(value, str) and passage_text(value).lower() in ("", "false", "no", "0")):
            return Rejected("needs_figure", f'{record.where}: it comes with an image, in the column "{name}".')
    return None
