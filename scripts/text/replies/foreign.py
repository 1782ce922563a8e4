"""Find words of another script that slipped into a sentence, as when a model falls back on Chinese or Korean."""

import re
from functools import cache

from ...core import Rejected
from .phrases import listed, quote, without_glosses, words

_KANA, _HAN = "ぁ-ゖァ-ヺ", "一-鿿"
_LETTERS = {
    "latin": "A-Za-z",
    "chinese": _KANA + _HAN,
    "korean": "가-힣",
    "cyrillic": "Ѐ-ӿ",
    "arabic": "ء-يپچژکگی",
    "devanagari": "ऀ-ॿ",
    "thai": "ก-๎",
    "hebrew": "א-ת",
}
_SCRIPTS = {name: re.compile(f"[{letters}]+") for name, letters in _LETTERS.items()}
_ANY_KANA = re.compile(f"[{_KANA}]")


def find_foreign_words(answer: str, question: str, instructions: str) -> Rejected | None:
    """Quotations, glosses in brackets, and replies that are about the other language are left alone."""
    if answer.isascii():
        return None
    is_japanese = bool(_ANY_KANA.search(answer))
    if is_japanese and not _suspect_in_japanese().search(answer):
        return None
    prose = without_glosses(answer)
    sizes = {name: sum(map(len, script.findall(prose))) for name, script in _SCRIPTS.items()}
    sizes["latin"] //= 3
    main = max(sizes, key=sizes.__getitem__)
    for name, script in _SCRIPTS.items():
        if name == "chinese" == main and len(_ANY_KANA.findall(prose)) * 8 > sizes[name]:
            found = _simplified().search(prose) or words("chinese_only", f"(?<![{_HAN}]){{}}").search(prose)
        elif name in (main, "latin") or not sizes[name] or script.search(question):
            continue
        else:  # one letter alone is a symbol or part of an emoticon, except where it is a whole syllable
            shortest = 1 if name in ("chinese", "korean") else 2
            found = next((word for word in script.finditer(prose) if len(word[0]) >= shortest), None)
        if found and found[0] not in question + instructions and not _is_subject(name, found, question):
            around = prose[max(0, found.start() - 12) : found.end() + 12]
            return Rejected("mixed_script", f"The answer slips into {name.title()} script: {quote(around)}.")
    return None


def _is_subject(script: str, found: re.Match[str], question: str) -> bool:
    """Whether the question, or the answer near the word, names the language or speaks of words as such."""
    nearby = found.string[max(0, found.start() - 40) : found.end() + 20]
    if script in ("chinese", "korean", "cyrillic") and words(script).search(question + found.string):
        return True
    return bool(words("language").search(question) or words("language").search(nearby))


@cache
def _suspect_in_japanese() -> re.Pattern[str]:
    """A quick first look. It starts with one character class, which the search skips through fastest."""
    others = "".join(letters for name, letters in _LETTERS.items() if name not in ("latin", "chinese"))
    certain = others + _simplified_characters()
    chinese = listed("words", "chinese_only")
    starts = "".join(word[0] for word in chinese)
    rests = "|".join(word[1:] for word in chinese)
    return re.compile(f"[{certain}{starts}](?:(?<![{starts}])|{rests})")


@cache
def _simplified() -> re.Pattern[str]:
    return re.compile(f"[{_simplified_characters()}]+")


@cache
def _simplified_characters() -> str:
    """Those in the mainland's character set but not in Japan's, whose third level has the rare forms of names."""
    han = "".join(map(chr, range(0x4E00, 0xA000)))
    mainland, japanese = (set(han.encode(codec, "ignore").decode(codec)) for codec in ("gb2312", "cp932"))
    rare = {character for character in mainland - japanese if len(character.encode("euc_jis_2004", "ignore")) == 2}
    return "".join(sorted(mainland - japanese - rare)) + "你們嗎呢很哪"
