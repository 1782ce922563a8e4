"""What the simulated provider gives as a Persian translation."""

import re

_WORD = re.compile(r"[A-Za-z]+(?:['’]t\b)?")
_KEPT = re.compile(
    r"[A-Z]+|[A-Za-z]{1,2}|(?i:two|twice|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|half|hundred"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|one|thousand|million|mcg|[mnpμ]?mol|meq|mosm(?:ol)?|mmhg|miu|kpa|per|units?"
    r"|(?:kilo|milli|micro)?grams?|\w*lit(?:er|re)s?|\w*met(?:er|re)s?|lbs|pounds?|inch(?:es)?|feet|foot|miles?|ounces?)"
)
_NEGATION = re.compile(
    r"no|not|never|without|cannot|none|neither|nor|nothing|nobody|except|denie[sd]|unable|absent|afebrile|asymptomatic"
    r"|painless(?:ly)?|undetectable|non\w+|\w+n['’]t"
)
_TRANSLATED = {
    "left": "چپ",
    "right": "راست",
    "is": "است",
    "he": "او",
    "cells": "سلول",
    "beats": "ضربه",
    "copies": "کپی",
}
_PAIRS = {"ph": "ف", "ch": "ک", "sh": "ش", "th": "ت", "ce": "سه", "ci": "سی", "cy": "سی", "x": "کس"}
_PAIR = re.compile("|".join(_PAIRS))
_PERSIAN = str.maketrans("abcdefghijklmnopqrstuvwyz", "آبکدعفگحئجکلمنوپقرستؤوویز")


def persianize(text):
    """Persian-shaped text: words in Persian letters, with numbers, units and abbreviations left alone."""
    return _WORD.sub(lambda word: _word(word[0]), text)


def _word(word):
    lower = word.lower()
    if _NEGATION.fullmatch(lower):
        return "فاقد" if len(word) < 6 else "فاقد " + _spell(lower)
    if lower in _TRANSLATED:
        return _TRANSLATED[lower]
    return word if _KEPT.fullmatch(word) else _spell(lower)


def _spell(word):
    return _PAIR.sub(lambda pair: _PAIRS[pair[0]], word).translate(_PERSIAN)
