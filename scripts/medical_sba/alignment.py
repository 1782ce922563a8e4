"""Tell from the blind solver's answers whether a chapter's or a file's keys belong to other questions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

SHIFTS = (-2, -1, 1, 2)  # the neighbours whose keys are tried in place of a question's own
FEWEST = 12  # questions; fewer say too little
HARD = 0.6  # how often the solver agrees with sound keys in a hard chapter
ODDS = 20  # by which chance must explain the answers better than a hard chapter does
SHIFT_ODDS = 500  # by which a neighbour's keys must explain them better than chance does


@dataclass(frozen=True)
class Answered:
    """One question, with letters as the source has them."""

    file: str
    chapter: str
    options: int
    answer: str
    key: str
    nearby_keys: str  # one letter for each of SHIFTS, or "-"


def find_misaligned(questions: Iterable[Answered]) -> list[str]:
    """A sentence for each chapter that looks misaligned, and for each file that does so as a whole.

    The tests are likelihood ratios, which stay valid when they are repeated on more and more of the rows.
    """
    groups = defaultdict[tuple[str, str], list[Answered]](list)
    for question in questions:
        for chapter in {"", question.chapter}:
            groups[question.file, chapter].append(question)
    tested = {place: group for place, group in sorted(groups.items()) if len(group) >= FEWEST}
    return [
        f'{file}, chapter "{chapter}": {evidence}' if chapter else f"{file}: {evidence}"
        for (file, chapter), group in tested.items()
        if (evidence := _evidence(group, len(tested)))
    ]


def _evidence(group: Sequence[Answered], tests: int) -> str | None:
    """The odds that are asked for grow with the number of `tests`, so that many chapters raise no more alarms."""
    agreed = [question.answer == question.key for question in group]
    chances = [1 / question.options for question in group]
    by_chance, deviation = math.fsum(chances), math.sqrt(math.fsum(chance * (1 - chance) for chance in chances))
    if sum(agreed) > by_chance + 3 * deviation:
        return None
    said = f"the solver agrees with {sum(agreed)} of {len(group)} keys, and guessing would get {by_chance:.0f}."
    for at, shift in enumerate(SHIFTS):
        matched = [question.answer == question.nearby_keys[at : at + 1] for question in group]
        if sum(matched) > sum(agreed) and _log_odds_of_skill(matched, chances) > math.log(SHIFT_ODDS * tests):
            side = "later" if shift > 0 else "earlier"
            return f"{said} {sum(matched)} of its answers match the key of the question {abs(shift)} {side}."
    return said if -_log_odds_of_skill(agreed, chances) > math.log(ODDS * tests) else None


def _log_odds_of_skill(matched: Sequence[bool], chances: Sequence[float]) -> float:
    """How much likelier these matches are for a solver in a hard chapter than for one that guesses."""
    return math.fsum(
        math.log(HARD / chance if is_match else (1 - HARD) / (1 - chance))
        for is_match, chance in zip(matched, chances, strict=True)
    )
