"""A seeded test split that keeps alike questions on one side."""

import re

from ..steps.table import content_hash
from ..text.overlap import Overlap

ALIKE = 0.8


def choose_test_rows(questions: list[tuple[int, str]], share: float, seed: int) -> set[int]:
    """The source indexes that go to `test`. Questions that differ only in numbers are alike too, as are siblings."""
    masked = [(index, re.sub(r"\d+", "0", text)) for index, text in questions]
    texts = sorted({text for _, text in masked})
    overlap, leaders = Overlap(texts, ALIKE), list(range(len(texts)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    places, siblings = {text: at for at, text in enumerate(texts)}, dict(masked)
    for index, text in dict.fromkeys(masked):
        for other in (places[siblings[index]], *overlap.matches(text)):
            low, high = sorted((leader(places[text]), leader(other)))
            leaders[high] = low
    draws = (content_hash(f"{seed} {texts[leader(at)]}") % 10**6 for at in range(len(texts)))
    held_out = {text for text, draw in zip(texts, draws, strict=True) if draw < share * 10**6}
    return {index for index, text in masked if text in held_out}
