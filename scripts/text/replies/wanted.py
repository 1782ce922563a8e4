"""Tell whether an answer is in the wanted language, allowing for what has no language and what was asked for."""

import re

from ..language import is_in_language
from .phrases import without_glosses, words

_CODE_LINE = re.compile(
    r"^(?: {2}|\t)|[;{}]$|[\w\])] ?[-+*/:<>!=]?= ?\S|\w\([^ )]*[,)(]|\w\.\w+\(|\\[a-z]{2}|</?\w+>|(?:^| )--?[a-z]"
    r"|^(?:import|from|return|def|class|SELECT|FROM|WHERE|ORDER|GROUP|JOIN|git|pip|sudo|npm|docker|cd|\$|#include) "
)
_WORD = re.compile(r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ'’]*")
_NOT_LATIN = re.compile(r"[^\W\d_A-Za-zÀ-ɏΑ-ω]")
_ITEM = re.compile(r"(?:[-*+•] |・|\d{1,3}[.)] |\|)")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|because|can|don['’]t)\b")
_NAME = re.compile(r"(?<![A-Za-zÀ-ɏ])[A-Z][A-Za-zÀ-ɏ]*(?: (?:of|the|and|de|in|for)\b)*")
_JAPANESE_GRAMMAR = re.compile(r"です|ます|である|[A-Za-z」』][はのがを]")
_LONGEST_TERM = 5


def is_answer_in_language(answer: str, question: str, language: str) -> bool:
    if is_in_language(answer, language) or words("translation").search(question):
        return True
    lines = "".join(answer.split("```")[::2]).splitlines()
    prose = [line for line in lines if not _is_neutral(line.rstrip(), question)]
    text = "\n".join(prose)
    if language == "ja" and _JAPANESE_GRAMMAR.search(text):  # names and quoted titles do not make a sentence English
        text = _NAME.sub("", without_glosses(text))
    return is_in_language(text, language)


def _is_neutral(line: str, question: str) -> bool:
    """Whether a line is code, a name, a title or a term, which reads the same in every language."""
    found = _WORD.findall(line)
    plain = [word for word in found if word.islower() and len(word) > 3 and word not in question]
    is_sentence = line.endswith((".", "!", "?")) and len(found) > 2
    if _CODE_LINE.search(line[:300]) and not (is_sentence and len(plain) > 3) and not _ITEM.match(line.lstrip()):
        return True
    if _NOT_LATIN.search(line):
        return bool(_ITEM.match(line.lstrip())) and len(found) > 2 * len(plain)
    if _VERB.search(line) and (is_sentence or plain):
        return False
    return len(plain) * 4 <= len(found) or (len(found) <= _LONGEST_TERM and not is_sentence)
