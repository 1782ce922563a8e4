"""Choose, among the numbered lines before a run of options, those that open questions."""

from .answers import read_answer
from .pieces import Piece
from .text import is_mid_sentence

STEM_LINES = 120


def may_open_question(pieces: list[Piece], at: int) -> bool:
    """A numbered line does not, if it is a line of an answer form or plainly an answer."""
    piece = pieces[at]
    if piece.style in ("answer", "grid") or (piece.rest and not piece.rest.strip("_ ")):
        return False
    if piece.rest.startswith(("I.", "I)", "(I)")) and any("II" in each.text for each in pieces[at : at + 4]):
        return True  # its stem opens with statements I, II and III
    answer = read_answer(pieces, at)
    return not answer or answer.form in ("loose", "words")


def in_lists(pieces: list[Piece], numbers: list[int]) -> set[int]:
    """Those of the numbered lines that count up from a 1 among them, as the items of a list do."""
    listed: set[int] = set()
    expected: dict[str, int] = {}
    for at in numbers:
        piece = pieces[at]
        if piece.mark in (1, expected.get(piece.style)):
            listed.add(at)
            expected[piece.style] = piece.mark + 1
        elif not is_mid_sentence(pieces, at):
            expected.pop(piece.style, None)
    return listed


def choose_openings(pieces: list[Piece], numbers: list[int], stop: int, last: Piece | None) -> list[int]:
    """The line that opens the question whose options start at `stop`, after any that open questions without options.

    `last` opened the question before.
    """
    near = [at for at in numbers if stop - at < STEM_LINES]
    if last and last.style == "q" and (named := [at for at in near if pieces[at].style == "q"]):
        return named
    labels = [at for at in near if not pieces[at].mark and pieces[at].style.startswith("q:")]
    near = [at for at in near if pieces[at].mark]
    firm = [at for at in near if not is_mid_sentence(pieces, at)]
    expected = last.mark + 1 if last else 1
    if labels and last and not last.mark:
        return labels[-1:]
    for candidates in (firm, near):
        if chain := _from_expected(pieces, candidates, expected, last.style if last else ""):
            return chain
    ends = _ends_of_lists(pieces, firm)
    # A bare number is too common in text to open a question out of turn, unless the book numbers that way.
    ends = [at for at in ends if pieces[at].style not in ("1", "1.1") or not last or last.style == pieces[at].style]
    listed = in_lists(pieces, firm)
    for matches in (
        [at for at in ends if pieces[at].style == "q"],
        [at for at in ends if expected < pieces[at].mark <= expected + 3 and at not in listed],
        [at for at in ends if pieces[at].mark == 1],
        [at for at in ends if at not in listed],
        labels,
        [at for at in ends if expected < pieces[at].mark <= expected + 3],
    ):
        if matches:
            return matches[-1:]
    return []


def _from_expected(pieces: list[Piece], numbers: list[int], expected: int, style: str) -> list[int]:
    listed, ends = in_lists(pieces, numbers), set(_ends_of_lists(pieces, numbers))
    matches = [at for at in numbers if pieces[at].mark == expected and (at in ends or at not in listed)]
    if not matches:
        return []
    if expected == 1:  # question 1 may hold a list, and instructions before it may be one
        return [max(matches, key=lambda at: (pieces[at].style == "q", pieces[at].style != "1", at))]
    chain = [max(matches, key=lambda at: (pieces[at].style == style, at not in listed, pieces[at].after_gap, -at))]
    for at in numbers:
        is_next = pieces[at].mark == expected + len(chain) and pieces[at].style == pieces[chain[0]].style
        if at > chain[-1] and is_next and at not in listed:
            chain.append(at)
    return chain


def _ends_of_lists(pieces: list[Piece], numbers: list[int]) -> list[int]:
    """A list can run on into the next question's number, so the last item of each list may open a question."""
    ends, following = [], dict[str, int]()
    for at in reversed(numbers):
        if following.get(pieces[at].style) != pieces[at].mark + 1:
            ends.append(at)
        following[pieces[at].style] = pieces[at].mark
    return ends[::-1]
