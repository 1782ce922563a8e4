"""Check that options, or rationales, stay apart and under their own letters."""

from collections.abc import Iterator
from itertools import combinations

from .finding import Finding, quote
from .sentences import Pair


def find_misplaced(kind: str, fields: dict[str, Pair]) -> Iterator[tuple[str, Finding]]:
    """`kind` is `option` or `rationale`, and `fields` has the two texts for each letter."""
    for (letter, (ours, theirs)), (other, (other_ours, other_theirs)) in combinations(fields.items(), 2):
        name = theirs.language.name
        if ours.plain.split() == other_ours.plain.split():
            continue
        if theirs.plain.split() == other_theirs.plain.split():
            detail = (
                f"The English {kind}s {letter} and {other} differ, but the {name} has {quote(theirs.text)} for both."
            )
            yield other, Finding(f"{kind}s_merged", detail, other_ours.text, other_theirs.text)
            continue
        # Only what tells the two English texts apart is evidence.
        common = (ours.possible_anchors | ours.names) & (other_ours.possible_anchors | other_ours.names)
        gains = []
        for english, own, crossed in ((ours, theirs, other_theirs), (other_ours, other_theirs, theirs)):
            gains.append(len(english.shared_with(crossed) - common) - len(english.shared_with(own) - common))
            if gains[-1] < 0:
                break
        is_longer = (len(ours) - len(other_ours)) * (len(theirs) - len(other_theirs))
        # Where only one text has moved evidence, the lengths must not speak against a swap.
        if min(gains) > 0 or (min(gains) == 0 and max(gains) > (is_longer > 30)):
            detail = f"The {name} {kind}s {letter} and {other} seem to have changed places: "
            detail += f"{quote(ours.text)} became {quote(theirs.text)}."
            yield letter, Finding(f"{kind}s_swapped", detail, ours.text, theirs.text)
