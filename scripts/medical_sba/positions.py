"""Find wording that names options by their place, and so is wrong once they are shuffled."""

import re
from collections.abc import Iterable

# All that rowsmith 0.1.0 looked for, in the options and the explanation alike.
POSITIONAL = re.compile(
    r"(?i:\b(?:all|none|both|neither|any) of (?:the )?(?:above|these|them)\b|^(?:all|none|both|neither)\b)"
    r"|\b(?i:option|answer|choice|ans)s?\W{1,3}(?:is )?\(?(?:[A-J]|\d)\b|\b[A-Ea-e](?:,| and| &) [B-Eb-e]\b"
)
_JOINED = r"(?:\W{1,3}(?:and|or|but not))?\W{1,6}"
_IN_OPTION = re.compile(
    r"\b(?:the|of|as) (?:above|below|preceding|foregoing)\W{0,3}(?:$|are\b|is\b|options?\b|mentioned\b)"
    r"|^(?:above|either)(?: all| of\b.*)?\W*$|\b(?:above|other|previous) (?:options?|choices?|answers?)\b"
    rf"|^(?:only |either )?\W?(?:[a-e](?:{_JOINED}[a-e])*|[1-5](?:\W{{0,3}}(?:and|or|&)\W{{0,3}}[1-5])+)\W?"
    r"(?: only| both| are \w+)?\.?$|^a?b?c?d?e?$",
    re.IGNORECASE,
)
_IN_STEM = re.compile(r"\b(?i:option|choice)s? (?:\(?[A-E](?![\w-])|\([a-e]\))")
_IN_EXPLANATION = re.compile(
    r"\b(?i:option|answer|choice|ans)|\b(?i:above)\b|(?<![\w.])(?:[A-Ea-e][.):'’\"]|[A-E] (?:is|i\.e)\b)|^\W*[A-E1-5]\b"
)


def needs_its_order(stem: str, options: Iterable[str]) -> bool:
    return bool(_IN_STEM.search(stem)) or any(POSITIONAL.search(text) or _IN_OPTION.search(text) for text in options)


def may_name_letters(explanation: str) -> bool:
    """Errs towards yes: "Ans. C", "(b) is false", "all of the above"."""
    return bool(POSITIONAL.search(explanation) or _IN_EXPLANATION.search(explanation))
