"""What the simulated provider gives as a Persian translation."""

import re

_WORD = re.compile(r"[A-Za-z]{3,}")
_KEPT = re.compile(
    r"[A-Z]+|(?i:two|twice|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|half|hundred|thousand"
    r"|million|mcg|[mnpμ]?mol|meq|mosm|mmhg|miu|per|units?|\w*grams?|\w*lit(?:er|re)s?|\w*met(?:er|re)s?|lbs|pounds?)"
)
_PERSIAN = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ابچدژفگهحجکظمنخپقرستعوشصغز")


def persianize(text):
    """Persian-shaped text: each word in Persian letters, with numbers, units and abbreviations left alone."""
    return _WORD.sub(lambda word: word[0] if _KEPT.fullmatch(word[0]) else word[0].lower().translate(_PERSIAN), text)
