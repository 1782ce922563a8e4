"""Options with Roman numerals. Most papers use those for statements in a stem, so the whole paper decides."""

import re

from .pieces import BOX, BULLET, Piece

ROMAN = "roman"  # in the style of such an option
FEWEST_QUESTIONS = 3
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi")
_NUMERAL = "(?i:iv|vi?|i{1,3})"
_LABEL = re.compile(rf"(\(?)({_NUMERAL})(\)|\.(?= ))\s*")
_NAMED = re.compile(rf"(?:(?i:option) )?\(?({_NUMERAL})(?:[.)]|$)")
_ANY = re.compile(rf"\b{_NUMERAL}\b")


def read_roman_labels(pieces: list[Piece]) -> None:
    """Make options of the lines with numerals, if most questions have them and few have any other list."""
    labels = {piece: found for piece in pieces if (found := _LABEL.match(piece.text))}
    lists = sum(found[2].lower() == "ii" for found in labels.values())
    if lists < FEWEST_QUESTIONS:
        return
    others = sum(piece.mark == 2 for piece in pieces) + sum(piece.style in (BOX, BULLET) for piece in pieces) / 4
    if lists < 3 * others or 2 * lists <= sum(piece.kind == "number" for piece in pieces):
        return
    for piece, found in labels.items():
        piece.kind, piece.rest, piece.letter = "letter", piece.text[found.end() :], ""
        piece.style = f"{found[1]}{ROMAN.upper() if found[2].isupper() else ROMAN}{found[3]}"
        piece.mark = _NUMERALS.index(found[2].lower()) + 1


def has_roman_labels(options: list[Piece]) -> bool:
    return bool(options) and ROMAN in options[0].style.lower()


def spell_with_letter(said: str) -> str:
    """An answer such as `(ii) Pear` as `(B) Pear`. Empty if it goes on to another numeral."""
    found = _NAMED.match(said)
    if not found:
        return "" if _ANY.match(said) else said
    rest = said[found.end() :]
    return "" if _ANY.search(rest[:12]) else f"({'ABCDEF'[_NUMERALS.index(found[1].lower())]}){rest}"
