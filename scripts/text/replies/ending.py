"""Find an answer that stops before its end, although the server said that it was complete.

A missing full stop proves nothing: labels, titles, lists, poems and code have none. So the last line must either stop
where no text can, or break the habit of the lines before it.
"""

import re

from ...core import Rejected
from .phrases import quote, words

_FULL_STOPS = ("。", "．", ".", "!", "?", "！", "？", "؟")
_SENTENCE_END = re.compile(r"[。．！？؟]|(?<=[^\W\d_]{3})[.!?] ")
_FENCE = re.compile(r"^[ \t>]{0,12}(?:(?:[-*]|\d{1,2}\.) )?```|```[ \t]{0,8}$", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*+•] |・|\d{1,3}[.)．、](?!\d)|[（(]\d{1,2}[）)]|[①-⑳])\s*")
_EMPTY_ITEM = re.compile(r"(?:[-*・]|\d{1,2}\.|#{1,6})(?: \*\*)?|#{1,6} .*|\*\*[^*。.!?！？]{1,40}[:：]\*\*")
_CODE_LINE = re.compile(
    r"^(?: {4}|\t)|[;{}]$|^[ -~]*(?:[=<>_\\]|\w\(|--|//)[ -~]*$|://"
    r"|^(?:import|from|return|def|class|SELECT|FROM|WHERE|ORDER|GROUP|git|pip|sudo|npm|\$|#) "
)
_LABELLED = re.compile(r"[^。、,]{1,14}[:：]|[-—–―※#＃（(]")
_BRACKETS = ("「」", "（）", "『』", "“”")
_CLAUSE = re.compile(r"[はがをに、，]|\w \w+ \w")


def find_unfinished(answer: str, question: str, instructions: str) -> Rejected | None:
    text = answer.rstrip()
    if place := _find_open_block(text) or _find_open_sentence(text, question, instructions):
        return Rejected("unfinished", f"The answer stops {place}: {quote(text[-40:])}.")
    return None


def _find_open_block(text: str) -> str | None:
    if "```" in text and len(_FENCE.findall(text)) % 2 and text.count("```") % 2:
        return "in a code block"
    if "$$" in text and text.count("$$") % 2 and "\\" in text.rpartition("$$")[2]:
        return "in a formula"
    before, _, last = text.rpartition("\n")
    above = before.rpartition("\n")[2].strip()
    if last.startswith("|") and above.startswith("|"):
        is_rule = not last.strip("|-: ") and "-" in last
        is_short = last.count("|") < above.count("|") or (above.endswith("|") and not last.endswith("|"))
        return "in a table" if is_rule or is_short else None
    if last.startswith("|") and before and "|" not in before:
        return "in a table" if last.count("|") > 2 else None
    if before and _EMPTY_ITEM.fullmatch(last.strip()) and not above.startswith("#") and _has_prose(before):
        return "at a heading or an empty list item"
    return None


def _find_open_sentence(text: str, question: str, instructions: str) -> str | None:
    if text.endswith(_FULL_STOPS):
        is_bare = len(text) < 200 and words("announcement", "{}$").search(text[-40:]) and "\n" not in text
        return "before what it announces" if is_bare else None
    lines = [line for line in text[-3000:].splitlines() if line.strip()]
    if not lines or text.startswith(("{", "[")) or lines[-1].startswith(("|", ">")):
        return None
    if not _ITEM.match(lines[-1]) and _CODE_LINE.search(lines[-1][-200:]) and not _has_prose(lines[-1]):
        return None
    if not _has_prose(text) and words("verse").search(question + instructions[:200]):
        return None
    return "in the middle of a sentence" if _is_cut(lines) else None


def _is_cut(lines: list[str]) -> bool:
    item = _ITEM.match(lines[-1])
    last = lines[-1][item.end() if item else 0 :].strip()
    *finished, tail = _SENTENCE_END.split(last)
    if last.endswith(("、", "，", ",", "،", "：", ":", "「", "（", "(")) and len(last) > 3:
        return True
    if any(last.rfind(opening) > last.rfind(closing) for opening, closing in _BRACKETS):
        return True
    if last.count("**") == 1 and not re.search(r"[\w)] ?\*\* ?[\d(]", last):
        return True
    if not last[-1:].isalnum() or words("closed_ending", "{}$").search(tail[-12:]):
        return False
    is_in_prose = bool(finished) or any(line.rstrip().endswith(_FULL_STOPS) for line in lines[-3:-1])
    if words("open_ending", "{}$").search(last[-40:]) and (len(tail) >= 12 or (is_in_prose and not item) or finished):
        return True
    if item:
        others = [line.rstrip() for line in lines[:-1] if _ITEM.match(line)][-4:]
        return bool(others) and all(line.endswith(_FULL_STOPS) for line in others)
    tail = tail.strip()
    if _LABELLED.match(tail) or tail[0].islower():  # a source, a signature or a casual afterthought
        return False
    if finished:
        return len(tail) >= 6 or not tail.isascii()
    above = lines[-2].rstrip() if len(lines) > 1 else ""
    if above.endswith(_FULL_STOPS) or (above.startswith("#") and _has_prose("\n".join(lines))):
        return len(tail) >= 10 and bool(_CLAUSE.search(tail)) and not words("example").search(above[-40:])
    return False


def _has_prose(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.replace("\n", " ")))
