"""Pair each English sentence with its translation, by length and by what they share."""

import itertools
from collections.abc import Iterator

from .finding import Finding, quote
from .passage import Passage

Pair = tuple[Passage, Passage]
# How many sentences of each side may go together, and the cost of doing so.
_SHAPES = {(1, 1): 0, (2, 1): 1, (1, 2): 0.7, (3, 1): 2, (1, 3): 1.5, (2, 2): 2, (4, 1): 3, (1, 0): 3, (0, 1): 4.5}
_VARIANCE = 3.5  # of a translation's length, for each character
_BEAM = 6  # paths kept for each English sentence, which makes the search linear
_SHORTEST = 18  # characters; anything shorter is a label or a fragment


def align(english: Passage, translated: Passage) -> list[Pair]:
    """One side of a pair is empty where a sentence was dropped or added."""
    by_line = english.plain.count("\n") == translated.plain.count("\n")
    ours, theirs = english.sentences(by_line), translated.sentences(by_line)
    if len(ours) == len(theirs) == 1 or not ours or not theirs:
        return [(english, translated)]
    # Without a data file the usual length is unknown, so the text itself has to give it.
    share = len(translated) / len(english)
    if usual := translated.language.data.get("length"):
        share = (share + 2 * usual) / 3
    if len(ours) == len(theirs):
        pairs = list(zip(ours, theirs, strict=True))
        if all(_length_cost(len(one), len(other), share) < 2.5 for one, other in pairs):
            return pairs
    path = _cheapest_path(ours, theirs, share)
    if not path:
        return [(english, translated)]
    return [
        (_joined(english, ours[i:next_i]), _joined(translated, theirs[j:next_j]))
        for (i, j), (next_i, next_j) in itertools.pairwise(path)
    ]


def find_unpaired(pairs: list[Pair], english: Passage, translated: Passage) -> Iterator[Finding]:
    name, usual = translated.language.name, translated.language.data.get("length")
    if not usual:
        return
    surplus = len(translated) - usual * len(english)
    for ours, theirs in pairs:
        if not theirs and len(ours) >= _SHORTEST and (surplus < 0 or ours.anchors - translated.possible_anchors):
            yield Finding("dropped_text", f"The {name} leaves out {quote(ours.text)}", english=ours.text)
        if not ours and len(theirs) >= _SHORTEST and surplus > len(theirs) / 2:
            yield Finding("added_text", f"The {name} adds {quote(theirs.text)}", translated=theirs.text)


def _cheapest_path(ours: list[Passage], theirs: list[Passage], share: float) -> list[tuple[int, int]]:
    """Each step of the path says how many sentences of each side are used up."""
    rows: list[dict[int, tuple[float, tuple[int, int]]]] = [{} for _ in range(len(ours) + 1)]
    rows[0][0] = (0, (0, 0))
    shared: dict[tuple[int, int], set[object]] = {}

    def cost(i: int, j: int, take: int, give: int) -> float:
        if not take or not give:
            # A question is often put far more briefly, and is still there.
            return 9 if take and ours[i].plain.endswith("?") and theirs[-1].plain.endswith("?") else 0
        total = _length_cost(sum(map(len, ours[i : i + take])), sum(map(len, theirs[j : j + give])), share)
        for one in range(i, i + take) if total < 12 else ():
            found: set[object] = set()
            for other in range(j, j + give):
                if (one, other) not in shared:
                    shared[one, other] = set(ours[one].shared_with(theirs[other]))
                found |= shared[one, other]
            total += 0.6 * len(ours[one].anchors - found) - 0.7 * len(found)
        return total

    for i, row in enumerate(rows):
        best = sorted(row, key=row.__getitem__)[:_BEAM]
        for j in sorted({*best, *(j + 1 for j in best if j < len(theirs))}):
            if j not in row or row[j][0] > row[best[0]][0] + 9:
                continue
            for (take, give), penalty in _SHAPES.items():
                if i + take <= len(ours) and j + give <= len(theirs):
                    total = row[j][0] + penalty + cost(i, j, take, give)
                    if j + give not in rows[i + take] or total < rows[i + take][j + give][0]:
                        rows[i + take][j + give] = (total, (i, j))
    if len(theirs) not in rows[-1]:
        return []
    path = [(len(ours), len(theirs))]
    while path[-1] != (0, 0):
        path.append(rows[path[-1][0]][path[-1][1]][1])
    return path[::-1]


def _length_cost(english: int, translated: int, share: float) -> float:
    return (translated / share - english) ** 2 / (_VARIANCE * (english + translated / share) + 60)


def _joined(whole: Passage, sentences: list[Passage]) -> Passage:
    if len(sentences) == 1:
        return sentences[0]
    return whole.part(sentences[0].start, sentences[-1].end) if sentences else whole.part(0, 0)
