"""Measure how well a simple classifier tells chosen from rejected without seeing the question."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable

from ..core import Row
from ..sources.choices import digest

FOLDS = 5
FEWEST_QUESTIONS = 50  # with fewer, the margin of error is wider than any shortcut worth knowing of
CUES = ("letter", "length", "words")
_WORD = re.compile(r"\w+")
Feature = tuple[str, str]  # one of CUES, and its value


def measure_shortcuts(read_pairs: Callable[[], Iterable[Row]], suffix: str) -> Row | None:
    """The share of pairs that naive Bayes gets right, by each cue and by `all`; None if there are too few.

    Each pair is scored with counts from the other folds only, and a question's pairs share a fold.
    """
    counts = [(Counter[Feature](), Counter[Feature]()) for _ in range(FOLDS)]  # in chosen only, in rejected only
    questions = set[str]()
    for pair in read_pairs():
        questions.add(question_of(pair))
        for count, features in zip(counts[_fold(pair)], _differences(pair, suffix), strict=True):
            count.update(features)
    if len(questions) < FEWEST_QUESTIONS:
        return None
    in_chosen, in_rejected = (sum(side, Counter[Feature]()) for side in zip(*counts, strict=True))
    right, pairs = dict.fromkeys((*CUES, "all"), 0.0), 0
    for pair in read_pairs():
        (own_chosen, own_rejected), weights = counts[_fold(pair)], {cue: list[float]() for cue in CUES}
        for sign, features in zip((1, -1), _differences(pair, suffix), strict=True):
            for feature in features:
                chosen, rejected = (
                    in_chosen[feature] - own_chosen[feature],
                    in_rejected[feature] - own_rejected[feature],
                )
                weights[feature[0]].append(sign * (math.log(chosen + 1) - math.log(rejected + 1)))
        scores = {cue: math.fsum(values) for cue, values in weights.items()}
        for cue, score in (scores | {"all": math.fsum(scores.values())}).items():
            right[cue] += 0.5 if abs(score) < 1e-9 else score > 0
        pairs += 1
    margin = 1.96 * math.sqrt(0.25 / len(questions))
    return {cue: count / pairs for cue, count in right.items()} | {"margin": margin}


def question_of(pair: Row) -> str:
    return str(pair["pair_id"]).partition("-")[0]


def _fold(pair: Row) -> int:
    return int(digest(question_of(pair), "fold"), 16) % FOLDS


def _differences(pair: Row, suffix: str) -> tuple[set[Feature], set[Feature]]:
    """What only the chosen reply has, and what only the rejected one has."""

    def features(reply: str, letter: str, other: str) -> set[Feature]:
        words = {("words", word) for word in _WORD.findall(reply.partition(f"{letter}. ")[2].lower())}
        return words | {("letter", letter), ("length", "longer" if len(reply) > len(other) else "not longer")}

    chosen, rejected = pair["chosen" + suffix], pair["rejected" + suffix]
    ours, theirs = features(chosen, pair["correct_key"], rejected), features(rejected, pair["rejected_key"], chosen)
    return ours - theirs, theirs - ours
