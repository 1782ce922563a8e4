"""Check that a rewritten question is still the question that was asked."""

import re
import unicodedata

from ..core import Rejected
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


def find_rewrite_fault(original: str, rewrite: str, language: str, min_overlap: float) -> Rejected | None:
    if rewrite == original:
        return None
    if not any(map(str.isalnum, rewrite)) or is_garbled(rewrite):
        return Rejected("bad_rewrite", "The rewrite is garbled, or has no letter or digit.")
    if not is_in_language(rewrite, language, is_question=True):
        return Rejected("wrong_language", f"The rewrite is not in {language}.")
    original, rewrite = (unicodedata.normalize("NFKC", text).casefold() for text in (original, rewrite))
    before, after = _content(original), _content(rewrite)
    lost, gained = before - after, after - before
    if before and after:
        is_swapped = len(lost) > len(before) * (1 - min_overlap) and len(gained) > len(after) * (1 - min_overlap)
        if is_swapped or len(lost) > len(before) * (1 - min_overlap / 3):
            return Rejected("rewrite_drifts", f"The rewrite drops {len(lost) / len(before):.0%} of the content.")
    if change := _changed_fact(original, rewrite, lost, gained):
        return Rejected("rewrite_drifts", f"The rewrite changes {change[0]} to {change[1]}.")
    if before and len(rewrite) > 3 * len(original) + 80:
        return Rejected("rewrite_answers", f"The question grew from {len(original):,} to {len(rewrite):,} characters.")
    if before and (statement := _new_statement(rewrite, before)):
        return Rejected("rewrite_answers", f'The rewrite adds the statement "{statement.strip()[:100]}".')
    return None


def _content(text: str) -> set[str]:
    return set(_CONTENT.findall(_STOCK.sub(" ", text)))


def _changed_fact(original: str, rewrite: str, lost: set[str], gained: set[str]) -> tuple[str, str] | None:
    """A number or a direction as it was, and as it is now."""
    for pair in _OPPOSITES:
        for old, new in (pair[0], pair[1]), (pair[1], pair[0]):
            if old in lost and new in gained:
                return old, new
    before, after = (set(_NUMBER.findall(text.replace(",", ""))) for text in (original, rewrite))
    if before - after and after - before:
        return ", ".join(sorted(before - after)[:5]), ", ".join(sorted(after - before)[:5])
    return None


def _new_statement(rewrite: str, before: set[str]) -> str | None:
    """An answer is a statement that holds content which the question did not."""
    for sentence in _SENTENCE.findall(rewrite):
        content = _content(sentence)
        if not is_asking(sentence) and len(content - before) > 0.15 * len(content):
            return str(sentence)
    return None
