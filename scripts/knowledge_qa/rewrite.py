"""Check that a rewritten question is still the question that was asked."""

import re
import unicodedata

from ..text.asking import is_asking
from ..text.degenerate import is_garbled
from ..text.language import is_in_language

_SENTENCE = re.compile(r"[^\n]+?(?:[。?!؟]+|\.(?=\s)|$)", re.MULTILINE)
# Stock words that proofreading adds and drops. Hiragana is left out of content for the same reason.
_STOCK = re.compile(
    r"教え|説明|下さ|詳し|具体的|簡単|一体|何|誰|知り|願い|質問|意味|場合|方法|理由|次の|以下|[私僕俺]"
    r"|\b(?:please|what|which|how|does|the|are|can|could|you|tell|explain|about)\b"
)
_CONTENT = re.compile(r"[一-鿿]|[ァ-ヺー]{2}|\d+|[^\W\dぁ-ヿ一-鿿]{3}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_OPPOSITES = ("大小", "高低", "長短", "多少", "増減", "上下", "前後", "左右", "東西", "南北", "新古", "強弱", "初後")


def find_rewrite_fault(original: str, rewrite: str, language: str, min_overlap: float) -> str | None:
    if rewrite == original:
        return None
    if not any(map(str.isalnum, rewrite)) or is_garbled(rewrite):
        return "bad_rewrite"
    if not is_in_language(rewrite, language, is_question=True):
        return "wrong_language"
    original, rewrite = (unicodedata.normalize("NFKC", text).casefold() for text in (original, rewrite))
    before, after = _content(original), _content(rewrite)
    lost, gained = before - after, after - before
    if before and after:
        is_swapped = len(lost) > len(before) * (1 - min_overlap) and len(gained) > len(after) * (1 - min_overlap)
        if is_swapped or len(lost) > len(before) * (1 - min_overlap / 3):
            return "rewrite_drifts"
    if _changes_a_fact(original, rewrite, lost, gained):
        return "rewrite_drifts"
    return "rewrite_answers" if before and _states_something_new(original, rewrite, before) else None


def _content(text: str) -> set[str]:
    return set(_CONTENT.findall(_STOCK.sub(" ", text)))


def _changes_a_fact(original: str, rewrite: str, lost: set[str], gained: set[str]) -> bool:
    before, after = (set(_NUMBER.findall(text.replace(",", ""))) for text in (original, rewrite))
    is_reversed = any((a in lost and b in gained) or (b in lost and a in gained) for a, b in map(tuple, _OPPOSITES))
    return is_reversed or bool(before - after and after - before)


def _states_something_new(original: str, rewrite: str, before: set[str]) -> bool:
    """An answer is a statement that holds content which the question did not."""
    if len(rewrite) > 3 * len(original) + 80:
        return True
    statements = (_content(sentence) for sentence in _SENTENCE.findall(rewrite) if not is_asking(sentence))
    return any(len(content - before) > 0.15 * len(content) for content in statements)
