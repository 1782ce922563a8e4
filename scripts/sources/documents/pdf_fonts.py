"""What a PDF's characters mean, given their font and their place above or below the line."""

import re
from functools import lru_cache
from typing import NamedTuple

from .symbol_font import SYMBOL, WINGDINGS

PRIVATE = 0xF000  # Word stores a symbol font's character as this plus its code in the font
UNREADABLE = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})

_SYMBOL = {PRIVATE + code: sign for code, sign in SYMBOL.items()}
_GREEK = {code: SYMBOL[code] for code in range(128) if chr(code).isalpha()}
_WINGDINGS = {PRIVATE + code: sign for code, sign in WINGDINGS.items()}
_SIGNS = {"symbol": _SYMBOL | _GREEK, "wingdings": _WINGDINGS, "mathtechnicalp02": {ord("r"): "→", ord("s"): "⇌"}}
_BULLET = re.compile(r"^[!-ÿ\uf021-\uf0ff](?=\s*$)")
_PRIVATE_BULLET = re.compile(r"^[\uf0b7\uf0a7\uf0d8\uf076](?=\s|$)")  # Word's own, whatever the font is called
_RENUMBERED = re.compile(r"[!\"#$&']")  # the first codes of a Symbol font whose characters were numbered anew
_ASCII = re.compile(r"[!-~]")
_BOLD = re.compile(r"bold|black|heavy|demi|-bd|-medi(?:ital)?$|cmbx|sfbx|cmb10", re.IGNORECASE)
_UNKNOWN_SIGNS = re.compile(r"mathtechnicalp(?!02)|math\w*-?pi|mt-?\s?extra|greekwith|webdings|wingdings\s?[23]")
_RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_NO_EXPONENT = re.compile(r"st|nd|rd|th|TM|[®™©°º˚*†‡§¶'’′″,.⁰¹²³⁴-⁹]+")


class Font(NamedTuple):
    is_bold: bool
    signs: str  # its family, or `unknown`, for a font of signs; empty for a font of letters


@lru_cache(maxsize=1024)
def font_named(raw_name: bytes) -> Font:
    name = raw_name.decode("latin-1").rpartition("+")[2].lower()
    signs = next((family for family in _SIGNS if name.startswith(family)), "")
    return Font(bool(_BOLD.search(name)), "unknown" if _UNKNOWN_SIGNS.search(name) else signs)


def decode_signs(text: str, font: Font, starts_line: bool) -> str:
    """Text in a font of signs as Unicode, with U+FFFD for each sign that is not known."""
    if font.signs == "symbol":
        return _RENUMBERED.sub("\ufffd", text).translate(_SIGNS["symbol"])
    text = text.translate(_SIGNS.get(font.signs, {}))
    is_bullet = starts_line and font.signs == "wingdings"
    return _ASCII.sub("\ufffd", _BULLET.sub("•", text) if is_bullet else text)


def with_bullet(line: str) -> str:
    return _PRIVATE_BULLET.sub("•", line)


def as_script(text: str, is_raised: bool) -> str:
    """An exponent or an index. An index with letters stays plain, as HbA1c and Ksp are commonly typed."""
    core = text.strip()
    if is_raised and core == "o":
        return text.replace("o", "°")
    if not core or _NO_EXPONENT.fullmatch(core):
        return text
    table = _RAISED if is_raised else _LOWERED
    packed = core.replace(" ", "")
    if all(ord(character) in table for character in packed):
        return text.replace(core, packed.translate(table))
    return text.replace(core, f"^({core})") if is_raised else text
