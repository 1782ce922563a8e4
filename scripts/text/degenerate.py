"""Replies that are whole and fluent, and still worthless."""

import re

from .duplicates import fold

# The replacement character, or UTF-8 that was once decoded as Windows-1252 or -1256.
_GARBLED = re.compile(r"\ufffd|[ÃÂØÙطظ][¡-ª¬-º¼-¿]|â€")
_LIST_MARKS = " \t\n-*・#.)、0123456789"


def is_garbled(text: str) -> bool:
    return bool(_GARBLED.search(text))


def is_looping(text: str) -> bool:
    return _repeats_a_stretch(text) or _repeats_sentences(text)


def is_echo(answer: str, question: str) -> bool:
    """Whether the answer is the question again, with next to nothing added."""
    if len(answer) > 3 * len(question) + 40:
        return False
    answer, question = fold(answer), fold(question)
    rest = answer.replace(question, "")
    if rest != answer:
        return rest in ("", "か", "ですか", "ですね", "質問", "回答", "q", "question", "answer")
    return answer in question and len(answer) > 0.8 * len(question)


def _repeats_a_stretch(text: str) -> bool:
    """Whether some stretch of words comes five times running over 150 characters, or twelve times over 60."""
    for start in range(0, len(text) - 60, max(30, len(text) // 8)):
        period = text.find(text[start : start + 24], start + 1, start + 2000) - start
        if period > 0:
            unit = text[start : start + period]
            times = max(5, 150 // period)
            if "|" not in unit and not unit.isascii():  # cells of a table and values in code do repeat
                times = min(times, max(12, 60 // period))
            if text.startswith(unit * times, start) and any(map(str.isalpha, unit)):
                return True
    return False


def _repeats_sentences(text: str) -> bool:
    """Whether most of the prose, or its end, is sentences or items already said, even if numbered or shuffled."""
    prose = "".join(text.split("```")[::2])
    pieces = prose.replace("\n", "。").replace(". ", "。").split("。")
    if len(pieces) < 6:
        return False
    said = [words for piece in pieces if (words := piece.lstrip(_LIST_MARKS))]
    if len(said) - len(set(said)) < 4:
        return False
    last = said[-12:]
    if len(last) == 12 and _is_cycle(last):
        return True
    sentences = [sentence for sentence in said if len(sentence) >= 6]
    return len(sentences) >= 6 and sum(map(len, set(sentences))) < sum(map(len, sentences)) * 0.4


def _is_cycle(items: list[str]) -> bool:
    """Whether the same words come round in the same order, which a list of marks or of yes and no seldom does."""
    is_words = all(item[0].isalpha() for item in items) and any(len(item) > 1 for item in items)
    return is_words and any(items[period:] == items[:-period] for period in (1, 2, 3, 4))
