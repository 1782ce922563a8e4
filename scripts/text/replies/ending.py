"""Find an answer that stops before its end, although the server said that it was complete.

A missing full stop proves nothing: labels, titles, lists, poems and code have none. So the last line must either stop
where no text can, or break the habit of the lines before it.
"""

import re
from itertools import pairwise

from ...core import Rejected
from .phrases import quote, words

_FULL_STOPS = ("。", "．", ".", "!", "?", "！", "？", "؟")
_SENTENCE_END = re.compile(r"[。．！？؟]|(?<=[^\W\d_]{3})[.!?] ")
_FENCE = re.compile(r"^[ \t>]{0,12}(?:(?:[-*]|\d{1,2}\.) )?```|```[ \t]{0,8}$", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*+•] |・|\d{1,3}[.)．、](?!\d)|[（(]\d{1,2}[）)]|[①-⑳])\s*")
_EMPTY_ITEM = re.compile(
    r"(?:[-*・]|\d{1,2}\.|#{1,6})(?: \*\*)?|#{1,6} .*"
    r"|\*\*(?:[^*。.!?！？]{1,40}[:：]|まとめ|結論|Summary|Conclusion)\*\*"
)
_CODE_LINE = re.compile(
    r"^(?: {4}|\t)|[;{}]$|^[ -~]*(?:[=<>_\\]|\w\(|--|//)[ -~]*$|://"
    r"|^(?:import|from|return|def|class|SELECT|FROM|WHERE|ORDER|GROUP|git|pip|sudo|npm|\$|#) "
)
_LABELLED = re.compile(r"[^。、,]{1,14}[:：]|[-—–―※#＃（(]")
_BRACKETS = {"「": "」", "（": "）", "『": "』", "“": "”"}
_POWER = re.compile(r"[\w)] ?\*\* ?[\d(a-z]")
_OPEN_FORMULA = re.compile(r"(?:^|\s)\$\$[^$\\_^=]*[\\_^=][^$]*\Z")
_SHORT_REMARK = 60
# A subject and then more clauses, or ten words of a sentence. A list of nouns or a title has neither.
_LONG_CLAUSE = re.compile(
    r"[^、]{1,40}[はがてで]、.{0,60}[がをに]"
    r"|(?!Wh|How|Can|Could|I )[A-Z][^ ]{0,20}(?: [^ ,]{1,20}){1,5},?(?: [a-z]{1,20}){8}"
)
_CLAUSE = re.compile(r"[はがをに、，]|\w \w+ \w")


def find_unfinished(answer: str, question: str, instructions: str) -> Rejected | None:
    text = answer.rstrip()
    if place := _find_open_block(text) or _find_open_sentence(text, question, instructions):
        return Rejected("unfinished", f"The answer stops {place}: {quote(text[-40:])}.")
    return None


def _find_open_block(text: str) -> str | None:
    if "```" in text and len(_FENCE.findall(text)) % 2 and text.count("```") % 2:
        return "in a code block"
    if "$$" in text and text.count("$$") % 2 and _OPEN_FORMULA.search(text[-800:]):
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
        is_bare = len(text) < 200 and "\n" not in text and _ends_with("announcement", text)
        return "before what it announces" if is_bare else None
    lines = [line for line in text[-3000:].splitlines() if line.strip()]
    if not lines or text.startswith(("{", "[")) or lines[-1].startswith(("|", ">")):
        return None
    if not _ITEM.match(lines[-1]) and _CODE_LINE.search(lines[-1][-200:]) and not _has_prose(lines[-1]):
        return None
    may_be_verse = "。" not in text and (len(lines) > 2 or not _has_prose(text))
    if may_be_verse and words("verse").search(question + instructions[:200]):
        return None
    return "in the middle of a sentence" if _is_cut(lines) else None


def _is_cut(lines: list[str]) -> bool:
    item = _ITEM.match(lines[-1])
    last = lines[-1][item.end() if item else 0 :].strip()
    if _leaves_mark_open(last):
        return True
    if not last[-1:].isalnum() or _ends_with("spoken_ending", last):
        return False
    is_remark = len(lines) == 1 and len(last) <= _SHORT_REMARK
    *finished, tail = _SENTENCE_END.split(last)
    if is_remark and "、" not in tail and _ends_with("trailing_ending", last):
        return False
    is_in_prose = _has_prose("\n".join(lines))
    if _ends_with("open_ending", last) and (len(tail) >= 12 or is_in_prose):
        return True
    if item:
        return _breaks_habit_of_list(lines, bool(finished))
    tail = tail.strip()
    if tail[0].islower() or (_LABELLED.match(tail) and len(tail) < 40):  # an afterthought, a source or a signature
        return False
    if finished:
        is_casual = is_remark and ("。" not in last or len(finished[0]) < 20) and _ends_with("closed_ending", tail)
        return (len(tail) >= 6 or not tail.isascii()) and not is_casual
    above = lines[-2].rstrip() if len(lines) > 1 else ""
    if (
        (above.endswith(_FULL_STOPS) or above.startswith("#") or _ITEM.match(above))
        and is_in_prose
        and not words("example").search(above[-40:])
    ):
        return bool(_CLAUSE.search(tail)) and (len(tail) >= 8 or "、" in tail)
    is_long_clause = len(tail) >= 28 and bool(_LONG_CLAUSE.match(tail))
    return is_long_clause and (is_in_prose or not _ends_with("closed_ending", tail))


def _leaves_mark_open(line: str) -> bool:
    if line.endswith(("、", "，", ",", "،", "：", ":")) and len(line) > 2:
        return True
    is_bold_open = line.count("**") == 1 and not _POWER.search(line)
    return is_bold_open or any(line.rfind(opening) > line.rfind(closing) for opening, closing in _BRACKETS.items())


def _breaks_habit_of_list(lines: list[str], has_sentence: bool) -> bool:
    """Whether the last item lacks the full stop or the paragraph that the others have, or is the only one."""
    others = [line.rstrip() for line in lines[:-1] if _ITEM.match(line)][-4:]
    if not others:
        return has_sentence or (len(lines) > 1 and lines[-1].startswith("1."))
    if len(lines[-1]) < 20 and _ends_with("closed_ending", lines[-1]):
        return False
    below = [line.rstrip() for above, line in pairwise(lines) if _ITEM.match(above)]
    lacks_paragraph = all(line.endswith(_FULL_STOPS) and not _ITEM.match(line) for line in below)
    return lacks_paragraph or all(line.endswith(_FULL_STOPS) for line in others)


def _ends_with(kind: str, text: str) -> bool:
    return bool(words(kind, "{}$").search(text[-40:]))


def _has_prose(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.replace("\n", " ")))
