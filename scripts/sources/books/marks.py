"""Find the keys that are marked in the questions themselves: on an option, or in the stem.

Bold, a sign or a letter in brackets has other uses, so each is a key only in a book where most questions have it.
"""

import re
from collections.abc import Collection

from ..choices import comparable
from .key_lines import ANSWER, CORRECT
from .pieces import Piece
from .question import Question
from .text import Text

Marked = dict[Question, list[int]]

_VERDICT = re.compile(
    rf" ?(?:[(\[（【]|(?:<-{{1,3}}|←) ?)(?:(?:{CORRECT}|right) (?:{ANSWER}|answer|option)"
    rf"|(?:{ANSWER}) ?(?:{CORRECT})|correct|正确答案|正確答案)[)\]）】]?\.?$",
    re.IGNORECASE,
)
_SIGNS = [
    re.compile(sign, re.IGNORECASE)
    for sign in (
        r"^[#@=] ?",
        r" ?\+{1,3}[.;]?$",
        r"^\+ ?",
        r" ?[(\[]\+[)\]][.;]?$|^[(\[]\+[)\]] ?",
        rf" ?[(\[（【](?:{CORRECT}|{ANSWER}|answer|ans|key|right|[x*✓✔√])[)\]）】][.;]?$",
        r"^(?:\*|\[x\]|[✓✔✅☑]\ufe0f?) ?| ?(?:\*{1,3}|[✓✔✅☑√]\ufe0f?)[.;]?$",
    )
]
_CROSS = re.compile(r"^[-–✗✘❌] ?| ?(?:[✗✘❌]|\(-\))$")
_LETTERS = r"(?P<key>[A-HＡ-Ｅ](?:[ ,，、]?[A-HＡ-Ｅ]){0,5})"
_IN_STEM = [  # each with what takes its place
    (re.compile(rf"\A[(\[（【] ?{_LETTERS} ?[)\]）】]\s*"), ""),
    (re.compile(rf" ?[(（\[【]\s{{0,9}}{_LETTERS}\s{{0,9}}[)）\]】]\Z"), ""),
    (re.compile(rf"[(（]\s{{0,9}}{_LETTERS}\s{{0,9}}[)）]"), "( )"),
    (re.compile(rf"(?<!_)_{{2,20}} ?{_LETTERS} ?_{{2,20}}"), "____"),
    (re.compile(rf"(?<=[?？:：。])\s?{_LETTERS}\Z"), ""),
]
_ID = re.compile(r"[A-Z]{1,4}-?\d[\w.-]{0,12} ?(?P<after>\((?P<key>[A-H])\)(?: ?\[[^\n]{0,80})?)")
_PLACES = {letter: at for letters in ("ABCDEFGH", "ＡＢＣＤＥ") for at, letter in enumerate(letters)}
_QUOTE = re.compile(r"(?:[\^=>→✓✔✅]|=>|->)\s*(.+)")
ENOUGH_FOR_EVERY_LETTER = 20


def marked_options(questions: list[Question]) -> Marked:
    """The options that are marked as right. The marks are taken out of their text."""
    asked = [question for question in questions if question.option_pieces]
    marked: Marked = {}
    for is_marked in (_has_bold_label, _is_bold):
        found = _on_some({q: [n for n, piece in enumerate(q.option_pieces) if is_marked(piece)] for q in asked})
        # The bold of a stem may run on into the first label.
        are_keys = not _are_stripes(found) if is_marked is _is_bold else _look_like_keys(found, asked)
        if _is_usual(found, asked) and are_keys:
            marked = found
    for sign in (*_SIGNS, _VERDICT):
        found = _on_some({q: [n for n, option in enumerate(q.options) if sign.search(option)] for q in asked})
        if sign is _VERDICT or _is_usual(found, asked):
            marked = marked | found
            for question, positions in found.items():
                _remove_signs(question, sign, positions)
    for question in asked:
        if ticked := [n for n, piece in enumerate(question.option_pieces) if piece.is_ticked]:
            marked[question] = ticked
    return marked


def keys_in_stems(text: Text, questions: list[Question], marked: Marked) -> Marked:
    """The keys that the stems give, if most questions have no other. They are taken out of the stems."""
    asked = [question for question in questions if question.option_pieces]
    unanswered = [question for question in asked if question.key is None and question not in marked]
    if 2 * len(unanswered) <= len(asked):
        return {}
    return _quoted_options(text, asked) or _letters_beside_ids(text, asked) or _letters_in_stems(asked)


def _quoted_options(text: Text, asked: list[Question]) -> Marked:
    """A line between the stem and the options repeats the right one after a sign: `^ Paris`."""
    found: Marked = {}
    stems = {}
    for question in asked:
        first = question.option_pieces[0]
        for piece in text.pieces[question.start + 1 : question.stop]:
            if piece is first:
                break
            if (quote := _QUOTE.fullmatch(piece.text)) and question.stem.endswith(piece.text):
                said = comparable(quote[1])
                if positions := [n for n, option in enumerate(question.options) if comparable(option) == said]:
                    found[question], stems[question] = positions, question.stem.removesuffix(piece.text).strip()
    if not _is_usual(found, asked):
        return {}
    for question, stem in stems.items():
        question.stem = stem
    return found


def _letters_beside_ids(text: Text, asked: list[Question]) -> Marked:
    """A line above the stem has the question's id, its key and perhaps a reference: `T1A02 (C) [97.1]`."""
    ids = {}
    for question in asked:
        for piece in text.pieces[max(0, question.start - 1) : question.stop]:
            if piece is question.option_pieces[0]:
                break
            if found := _ID.fullmatch(piece.text):
                ids[question] = found
    keys = {question: [_PLACES[found["key"]]] for question, found in ids.items()}
    # If the first question has none, each line may belong to the question before it.
    if asked[0] not in keys or not _look_like_keys(keys, asked):
        return {}
    for question, found in ids.items():
        question.stem = question.stem.split(found[0], 1)[-1].removeprefix(found["after"]).strip()
    return keys


def _letters_in_stems(asked: list[Question]) -> Marked:
    """A letter in brackets: at the start of the stem, at its end, or in its blank."""
    ways = []
    for pattern, blank in _IN_STEM:
        keys = {q: [match["key"] for match in pattern.finditer(q.stem)] for q in asked}
        found = {q: [_PLACES[c] for c in said[0] if c in _PLACES] for q, said in keys.items() if len(said) == 1}
        ways.append((found, pattern, blank))
    found, pattern, blank = max(ways, key=lambda way: len(way[0]))
    opening = [question for question in found if _ID.match(question.stem) or _IN_STEM[0][0].match(question.stem)]
    may_be_shifted = 2 * len(opening) > len(found) and asked[0] not in found  # each may end the question before
    if may_be_shifted or not _look_like_keys(found, asked):
        return {}
    for question in found:
        question.stem = pattern.sub(blank, question.stem).strip()
    return found


def _look_like_keys(found: Marked, asked: list[Question]) -> bool:
    """The letter of "Assertion (A)" never changes, and grades of difficulty stop short of the last option."""
    used = {positions[0] for positions in found.values()}
    fewest = min(4, *(len(q.options) for q in found)) if len(found) >= ENOUGH_FOR_EVERY_LETTER else 2
    in_range = [question for question, positions in found.items() if max(positions) < len(question.options)]
    return 2 * len(found) > len(asked) and len(used) >= fewest and len(in_range) >= 0.9 * len(found)


def _are_stripes(found: Marked) -> bool:
    """A table may shade every second row. Some books do put the right option first every time."""
    patterns = {tuple(positions) for positions in found.values()}
    return len(found) >= 5 and len(patterns) == 1 and patterns != {(0,)}


def _on_some(found: Marked) -> Marked:
    return {question: positions for question, positions in found.items() if 0 < len(positions) < len(question.options)}


def _is_usual(found: Marked, asked: Collection[Question]) -> bool:
    return 2 * sum(len(positions) == 1 for positions in found.values()) > len(asked)


def _remove_signs(question: Question, sign: re.Pattern[str], positions: list[int]) -> None:
    """Crosses on all the wrong options would give the key away too. A minus on a number is no cross."""
    wrong = [option for n, option in enumerate(question.options) if n not in positions]
    are_crossed = all(_CROSS.search(option) and not re.match(r"[-–]\d", option) for option in wrong)
    question.options = [
        sign.sub("", option) if n in positions else _CROSS.sub("", option, count=1) if are_crossed else option
        for n, option in enumerate(question.options)
    ]


def _is_bold(piece: Piece) -> bool:
    stop = piece.offset + len(piece.text)
    return _marked_length(piece, stop - len(piece.rest), stop) > 0.7 * len(piece.rest)


def _has_bold_label(piece: Piece) -> bool:
    return _marked_length(piece, piece.offset, piece.offset + len(piece.text.removesuffix(piece.rest).rstrip())) > 0


def _marked_length(piece: Piece, start: int, stop: int) -> int:
    return sum(max(0, min(stop, b) - max(start, a)) for a, b in piece.line.marked)
