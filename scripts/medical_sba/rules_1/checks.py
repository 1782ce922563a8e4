"""Deterministic checks on a Persian translation."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal

from ...text.degenerate import is_garbled
from .numbers import Number, find_numbers, plain_digits, unmatched
from .units import agree, units_after

_LETTERS = str.maketrans("يىك", "ییک", "\u200e\u200f\u202a\u202b\u202c\u0640")
_PERSIAN_LETTER = re.compile(r"[ء-يپچژکگی]")
_LATIN_WORD = re.compile(r"\b[A-Za-z][a-z]+\b")
_GRAMMAR = re.compile(
    r"\b(?:the|is|are|was|were|has|have|with|which|what|that|this|he|she|his|her|for|not|should)\b", re.I
)
_LATIN_RUN = re.compile(r"[A-Za-z][ -~]{20,}")
_QUOTED = re.compile(r"\([^()]*\)|«[^«»]*»|\"[^\"]*\"|“[^“”]*”|https?://\S+")
_ARABIC = re.compile(r"ة|\b(?:فی|من ال|إلی|علی ال|عن|هذا|هذه|التی|الذی|مع|أو|أن|هو|هی|ال\w{3,})")
_OTHER_LETTER = re.compile(r"[ぁ-ヿ一-鿿Ѐ-ӿٹڈڑںے]")  # Japanese, Chinese, Cyrillic, Urdu
_SENTENCE_END = re.compile(r"[.?!؟؛](?=\s|$)")
_PERSIAN = re.compile(r"[پچژگ\u200c]|\b(?:است|را|از|در|به|که|با|این|برای|های|شود|شده?|بود|دارد|یک)\b")
_OPTION = re.compile(r"^[ \t]*\(?([A-J]|الف|ب|ج|د|هـ?)[ \t]*[.):]\s", re.MULTILINE)
_LETTER = re.compile(r"(?<![A-Za-z0-9°/])[A-J](?![A-Za-z0-9])")
_NAMED_OPTIONS = re.compile(r"\b(?i:answer|option|choice)s?(?: is|:)? ?\(?([A-J](?:(?:, | and | or )[A-J])*)\b(?![-'])")
_ABJAD = {"الف": "A", "ب": "B", "ج": "C", "د": "D", "ه": "E"}
_SLASHED = re.compile(r"(?<![\d/.])(\d+)[/,](\d+)(?![\d/])")


def normalize(persian: str) -> str:
    """Write Arabic ي and ك as Persian ی and ک, and drop direction marks. ZWNJ is part of the spelling, and stays."""
    return persian.translate(_LETTERS).strip()


def check_translation(english: str, persian: str) -> list[str]:
    """Reason codes for what is wrong with a Persian translation; empty when it is sound."""
    english, persian = (unicodedata.normalize("NFKC", text).strip() for text in (english, normalize(persian)))
    if not persian:
        return ["dropped_text"] if english else []
    parts = [_OPTION.split(text)[::2] for text in (english, persian)]
    pieces = zip(*parts, strict=True) if len(parts[0]) == len(parts[1]) else [(english, persian)]
    numbers_agree, units_agree = map(all, zip(*(_compare_quantities(*piece) for piece in pieces), strict=True))
    failures = {
        "number_mismatch": not numbers_agree,
        "unit_mismatch": not units_agree,
        "option_mismatch": not _options_agree(english, persian),
        "untranslated": _is_untranslated(english, persian),
        "dropped_text": _drops_text(english, persian),
        "added_text": len(persian) > 2 * len(english) + 60,
        "not_persian": _is_other_script(english, persian),
    }
    return [reason for reason, has_failed in failures.items() if has_failed]


def _compare_quantities(english: str, persian: str) -> tuple[bool, bool]:
    english, persian = plain_digits(english), plain_digits(persian)
    ours = find_numbers(english)
    values = {number.value for number in ours if number.is_digits}

    def as_decimal(slashed: re.Match[str]) -> str:
        """Persian also writes 2.5 as 2/5. That reading is taken only where the English has the decimal."""
        decimal = f"{slashed[1]}.{slashed[2]}"
        return (
            decimal if slashed[0] not in english and decimal in english and Decimal(decimal) in values else slashed[0]
        )

    persian = _SLASHED.sub(as_decimal, persian)
    theirs = find_numbers(persian)
    numbers_agree = not unmatched(ours, theirs) and not unmatched(theirs, ours)
    wanted, found = _units_by_value(english, ours), _units_by_value(persian, theirs)
    # Each side's quantities need a partner on the other, which also catches doses that swapped their units.
    units_agree = all(
        any(agree(units, other) for other in others[value])
        for one, others in ((wanted, found), (found, wanted))
        for value in wanted.keys() & found.keys()
        for units in one[value]
        if units
    )
    return numbers_agree, units_agree


def _units_by_value(text: str, numbers: list[Number]) -> dict[Decimal, list[tuple[str, ...]]]:
    lowered, units = text.replace("İ", "I").lower(), defaultdict(list)
    for number in numbers:
        if not number.is_name:
            units[number.value].append(units_after(lowered, number.end))
    return units


def _options_agree(english: str, persian: str) -> bool:
    listed = [[_ABJAD.get(letter, letter) for letter in _OPTION.findall(text)] for text in (english, persian)]
    is_species = len(listed[0]) == 1 and re.match(r"[A-J]\. [a-z]", english)  # E. coli
    if listed[0] != listed[1] and not is_species:
        return False
    spelled = re.sub(r"(?:گزینه|پاسخ)\W*(الف|ب|ج|د|ه)\b", lambda named: f" {_ABJAD[named[1]]} ", persian)
    letters = iter(_LETTER.findall(spelled))
    return all(letter in letters for named in _NAMED_OPTIONS.findall(english) for letter in _LETTER.findall(named))


def _drops_text(english: str, persian: str) -> bool:
    """Persian runs about as long as English. Somewhat shorter is a fault only if a sentence is missing too."""
    share = len(persian) / max(len(english), 1)
    if len(_SENTENCE_END.findall(persian)) < len(_SENTENCE_END.findall(english)) > 1:
        return share < 0.75 or (english.endswith("?") and not re.search(r"[?؟]", persian))
    return len(english) > 30 and share < (0.6 if len(english) > 100 else 0.45)


def _is_untranslated(english: str, persian: str) -> bool:
    """Terms, names and abbreviations may stay in Latin letters. A sentence may not."""
    if not _PERSIAN_LETTER.search(persian):
        words = [word for word in _LATIN_WORD.findall(_QUOTED.sub("", english)) if len(word) > 3]
        return len(words) > 2 or bool(words and _GRAMMAR.search(english))
    runs = _LATIN_RUN.findall(_QUOTED.sub("،", persian))
    return any(len(_GRAMMAR.findall(run)) >= 2 or len(re.findall(r"\b[a-z]{3,}\b", run)) >= 6 for run in runs)


def _is_other_script(english: str, persian: str) -> bool:
    if is_garbled(persian) or any(letter not in english for letter in _OTHER_LETTER.findall(persian)):
        return True
    arabic = len(_ARABIC.findall(persian))
    return (arabic >= 2 or "ة" in persian) and arabic > 2 * len(_PERSIAN.findall(persian))
