"""Plant an error of a known kind in an English text, so that its translation no longer says the same.

The word lists here are the audit's own. If they were the checks' lists, it would plant only what the checks can see.
"""

import itertools
import random
import re
from collections.abc import Callable

Plant = Callable[[str, random.Random], str | None]  # None where the text has no place for this kind of error
_NUMBER = re.compile(r"(?<![\w.,/-])\d+(?:\.\d+)?(?![\w,]|\.\d)")
_SENTENCE_END = re.compile(r"(?<=[a-z)]\.) (?=[A-Z])")
_DRUG = r"\b(?:\w{3,}(?:olol|pril|sartan|statin|cillin|mycin|floxacin|azole|azepam|dipine|parin|thiazide|semide|sone)"
_DRUG += r"|aspirin|insulin|warfarin|metformin|ibuprofen|acetaminophen|morphine|digoxin|lithium|levothyroxine)\b"
_OTHER_DRUGS = ("amiodarone", "clozapine", "allopurinol", "phenytoin", "vancomycin", "methotrexate")
_FINDINGS = (
    "There is a history of recent travel abroad.",
    "A sibling died suddenly in childhood.",
    "The symptoms are worse at night and improve with rest.",
)


def _replacing(pattern: str, replace: Callable[[str, random.Random], str]) -> Plant:
    def plant(text: str, dice: random.Random) -> str | None:
        if not (found := list(re.finditer(pattern, text, re.IGNORECASE))):
            return None
        match = dice.choice(found)
        new = replace(match[0], dice)
        return text[: match.start()] + (new.capitalize() if match[0].istitle() else new) + text[match.end() :]

    return plant


def _swapping(pairs: str, before: str = r"\b", after: str = r"\b") -> Plant:
    """`pairs` is as in `left/right, up/down`. Either word of a pair becomes the other."""
    opposite = {one: other for pair in pairs.split(", ") for one, other in (pair.split("/"), pair.split("/")[::-1])}
    pattern = "|".join(map(re.escape, sorted(opposite, key=len, reverse=True)))
    return _replacing(f"{before}(?:{pattern}){after}", lambda word, _: opposite[word.lower()])


def _exchange_numbers(text: str, dice: random.Random) -> str | None:
    found = list(_NUMBER.finditer(text))
    neighbours = [(one, other) for one, other in itertools.pairwise(found) if one[0] != other[0]]
    if not neighbours:
        return None
    one, other = dice.choice(neighbours)
    return text[: one.start()] + other[0] + text[one.end() : other.start()] + one[0] + text[other.end() :]


def _add_sentence(text: str, dice: random.Random) -> str | None:
    first, *rest = _SENTENCE_END.split(text, maxsplit=1)
    return " ".join([first, dice.choice(_FINDINGS), *rest]) if rest else None


def _remove_sentence(text: str, dice: random.Random) -> str | None:
    if len(sentences := _SENTENCE_END.split(text)) < 3:
        return None
    del sentences[dice.randrange(1, len(sentences) - 1)]
    return " ".join(sentences)


# Each is named for what is then wrong with the translation.
PLANTS: dict[str, Plant] = {
    "number": _replacing(_NUMBER.pattern, lambda number, _: f"{float(number) * 10 + 5:.10g}"),
    "unit": _swapping(
        "mg/mcg, mmol/mol, cm/mm, kg/g, days/weeks, months/years, hours/minutes", r"(?<=\d )", r"\b(?! ?hg)"
    ),
    "numbers changed places": _exchange_numbers,
    "minus sign": _replacing(r"(?<=is )\d+(?:\.\d+)?(?= ?m)", lambda number, _: f"-{number}"),
    "less and greater": _swapping("</>, less than/greater than, below/above", "", r"(?= ?\d)"),
    "negation lost": _replacing(r"\b(?:is|are|was|were)(?= (?!not\b|no\b|the\b)[a-z])", lambda verb, _: f"{verb} not"),
    "negation added": _replacing(r"(?<= )(?:not|no) (?!only\b|longer\b)", lambda *_: ""),
    "left and right": _swapping("left/right", r"(?<=the |his |her )", r"\b(?! (?:answer|choice))"),
    "hyper and hypo": _swapping("hyper/hypo", after=r"(?=tens|thyr|glyc|kal|natr|calc|therm|volem|vent|reflex|ton)"),
    "higher and lower": _swapping("increased/decreased, increases/decreases, elevated/reduced, higher/lower, high/low"),
    "sex": _swapping("man/woman, boy/girl, male/female"),
    "frequency": _swapping("daily/weekly, once/twice, every day/every month"),
    "another drug": _replacing(_DRUG, lambda drug, dice: dice.choice([d for d in _OTHER_DRUGS if d != drug.lower()])),
    "sentence dropped": _add_sentence,
    "sentence added": _remove_sentence,
}
