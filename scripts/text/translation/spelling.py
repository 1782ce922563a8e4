"""Text in the one spelling that the checks compare, with the way back to the words as they stand."""

import re
import unicodedata
from functools import cache, lru_cache

from .language import Language

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_SAME = dict(zip("٫٬،؛؟٪·−–‐‑’º˚⁄\u200c", ".,,;?%.----'°°/ ", strict=True))
_POWER = re.compile(r"\^|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_FRACTIONS = {"½": " 0.5", "¼": " 0.25", "¾": " 0.75"}


def normalize(text: str, language: Language) -> str:
    return text.translate(_respelling(language)).strip()


class Spelling:
    """`plain` is in lower case, with ASCII digits and punctuation, and without vowel marks."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._places: list[int] | None = None
        pieces = list(map(_plain, text))
        for power in _POWER.finditer(text):
            at = power.start()
            if power[0] == "^" and text[at - 1 : at].isalpha():  # m^2 is the unit m2
                pieces[at] = ""
            elif power[0] != "^" and text[at - 1 : at].isdecimal():  # 10⁹ is not 109
                pieces[at] = "^" + pieces[at]
        self._pieces, self.plain = pieces, "".join(pieces)

    def original(self, start: int, end: int) -> str:
        """The text that `plain[start:end]` came from."""
        if self._places is None:
            self._places = [at for at, piece in enumerate(self._pieces) for _ in piece] + [len(self.text)]
        return self.text[self._places[start] : self._places[end]].strip()


@cache
def _respelling(language: Language) -> dict[int, str]:
    pairs = dict.fromkeys(_DIRECTION_MARKS, "") | language.data.get("respell", {})
    return {ord(letter): spelled for letter, spelled in pairs.items()}


@lru_cache(maxsize=20_000)
def _plain(letter: str) -> str:
    if letter.isdecimal():
        return str(unicodedata.decimal(letter))
    if letter in _SAME or letter in _FRACTIONS:
        return _SAME.get(letter) or _FRACTIONS[letter]
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return ""
    return "".join(_SAME.get(part, part) for part in unicodedata.normalize("NFKC", letter).lower())
