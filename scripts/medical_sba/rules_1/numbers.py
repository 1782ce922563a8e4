"""The numbers in English or Persian text, however they are written."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

_ENGLISH = (
    "zero|no one|first|once|single two|second|twice|both|double|couple|pair "
    "three|third|thrice|triple|trimester|trimesters "
    "four|fourth|quarter five|fifth six|sixth seven|seventh eight|eighth nine|ninth ten|tenth|decade eleven|eleventh "
    "twelve|twelfth|dozen thirteen|thirteenth fourteen|fourteenth fifteen|fifteenth sixteen|sixteenth "
    "seventeen|seventeenth eighteen|eighteenth nineteen|nineteenth twenty|twentieth thirty|thirtieth forty fifty "
    "sixty seventy eighty ninety"
)
_PERSIAN = (
    "صفر یک|اول|نخست|تک دو|دوم سه|سوم چهار پنج شش هفت هشت نه ده|دهه یازده دوازده سیزده چهارده پانزده شانزده هفده "
    "هجده|هیجده نوزده بیست سی چهل پنجاه شصت هفتاد هشتاد نود صد|یکصد دویست سیصد چهارصد پانصد ششصد هفتصد هشتصد نهصد"
)
_VALUES = [*range(20), *range(20, 100, 10), *range(100, 1000, 100)]
_WORDS = {
    word: Decimal(value)
    for names in (_ENGLISH, _PERSIAN)
    for spellings, value in zip(names.split(), _VALUES, strict=False)
    for word in spellings.split("|")
} | {"half": Decimal("0.5"), "نیم": Decimal("0.5"), "نصف": Decimal("0.5")}
# Ordinals and other endings, as in چهارم, هفتمین and دوبار.
_WORDS |= {
    word + ending: value
    for word, value in _WORDS.items()
    if not word.isascii()
    for ending in ("م", "مین", "ین", "ی", "بار", "ساله", "روزه", "ماهه", "گانه", "برابر")
    if word + ending not in _WORDS
}
_WORDS |= {
    name: Decimal(value) for value, name in enumerate(["ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"], 2)
}
_WORDS |= {"i": Decimal(1), "xi": Decimal(11), "xii": Decimal(12)}
# Spelled-out counts that a translation has to keep. "One", "second" and the like are as often not counts at all.
_FIRM = {spellings.split("|")[0] for names in (_ENGLISH, _PERSIAN) for spellings in names.split()[2:]} | {"twice"}
_FIRM -= {"نه", "سی", "دو", "ده", "صد"}  # also: no, the letter C, both, village, and part of "per cent"
_TERMS = {"سر", "لتی", "قلو", "حلقه", "دست", "بعدی", "انگشتی", "گانه"}  # after a numeral, as in triceps and tricuspid
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"هزار": 1000, "میلیون": 10**6, "ملیون": 10**6, "میلیارد": 10**9, "تریلیون": 10**12}
_SCALES |= {f"{word}ی": scale for word, scale in _SCALES.items() if not word.isascii()}

_DIGITS = str.maketrans("۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩٫٬،·−", "01234567890123456789.,,.-")
_TOKEN = re.compile(r"(\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.)])\.\d+)|[^\W\d_]+|[^\s\u200c-]")
_IDIOMS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"[\u064b-\u0654]|(?<=\d):00\b|(?<=\d)\+(?= )", ""),  # vowel marks, whole hours, 300+
        (r"(?:یک|دو|سه|چهار|پنج) شنبه", "شنبه"),  # weekdays are numbered
        (r"\band a half\b", "و نیم"),
        (r"\b((19|20)\d\d) ?[-–/] ?(\d\d)\b(?![-/.]\d)", r"\1 \2\3"),  # 2019-20
        (r"(?<![-/\d])\b(\d\d)[-–]((19|20)\d\d)\b", r"\3\1 \2"),  # the same, from right to left
        (r"(?<=دهه )(?:19|20)(\d0)\b|\b(?:19|20)(\d0)s\b", r"\1\2"),  # the 1930s, دهه 30
    )
]
_NAME_BEFORE = re.compile(r"[A-Za-z]-?$|(?:کووید|کوید|کوئید)\W{0,3}$")


@dataclass(frozen=True, slots=True)
class Number:
    value: Decimal
    end: int
    is_digits: bool
    is_firm: bool  # must be found on the other side
    is_name: bool = False  # as in COVID-19, which a translator may repeat or replace with a pronoun


def plain_digits(text: str) -> str:
    """ASCII digits and spaces, with idioms put in the one form that is compared."""
    text = text.translate(_DIGITS).replace("\u200c", " ")
    for idiom, plain in _IDIOMS:
        text = idiom.sub(plain, text)
    return text


def find_numbers(text: str) -> list[Number]:
    """`text` has been through `plain_digits`."""
    tokens, numbers, at = list(_TOKEN.finditer(text)), [], 0
    words = [token[0].lower() for token in tokens]
    while at < len(tokens):
        if not (tokens[at][1] or words[at] in _WORDS or words[at] in _SCALES):
            at += 1
            continue
        value, stop = _read(words, at)
        is_digits, start = bool(tokens[at][1]), tokens[at].start()
        is_name = is_digits and bool(_NAME_BEFORE.search(text, max(0, start - 9), start))
        is_term = words[at + 1 : at + 2] and words[at + 1] in _TERMS
        is_firm = is_digits or (not is_term and (words[at] in _FIRM or stop > at + 1))
        numbers.append(Number(value, tokens[stop - 1].end(), is_digits, is_firm, is_name))
        at = stop
    return numbers


def unmatched(numbers: list[Number], others: list[Number]) -> list[Decimal]:
    """The firm numbers of one side that the other side lacks, or has fewer times."""
    have = Counter(number.value for number in others)
    need = Counter(number.value for number in numbers if number.is_digits and not number.is_name)
    need |= Counter({number.value for number in numbers if number.is_firm})
    return list(need - have)


def _read(words: list[str], at: int) -> tuple[Decimal, int]:
    """Read one number, such as `1.5 million`, `twenty-five` or `2 میلیون و 300 هزار`, and say where it stops."""
    total, part = Decimal(0), _value(words[at])
    if part is None:  # a bare "thousand"
        part = Decimal(1)
    else:
        at += 1
    room = _room(part) if not words[at - 1][-1].isdigit() else 0
    while at < len(words):
        if scale := _SCALES.get(words[at]):
            total, part = (total, part * scale) if scale == 100 else (total + part * scale, Decimal(0))
            room, at = scale, at + 1
            continue
        following = at + (words[at] in ("و", "and"))
        is_joined = following > at or words[at].isascii()
        value = _value(words[following]) if following < len(words) and is_joined else None
        if value == Decimal("0.5") and words[at] == "و" and not words[following][-1].isdigit():
            room = 1
        if not value or value >= room or (words[following][-1].isdigit() and (room < 1000 or words[at] != "و")):
            break
        if words[at] == "and" and room < 100:
            break
        part, room, at = part + value, _room(value), following + 1
    return total + part, at


def _room(value: Decimal) -> int:
    """What may still be added after a number word: units after tens, tens after hundreds."""
    return 100 if value >= 100 else 10 if value >= 20 else 0


def _value(word: str) -> Decimal | None:
    return Decimal(word.replace(",", "")) if word[-1].isdecimal() else _WORDS.get(word)
