"""Find the words whose letter case carries meaning: Co is not CO, and mW is not MW."""

import re
import unicodedata

_TWO_LETTER_ELEMENTS = (
    "A[cglmrstu]|B[aehikr]|C[adeflmnorsu]|D[bsy]|E[rsu]|F[elmr]|G[ade]|H[efgos]|I[nr]|Kr|L[airuv]|M[cdgnot]"
    "|N[abdehiop]|O[gs]|P[abdmortu]|R[abefghnu]|S[bcegimnr]|T[abcehilms]|Xe|Yb|Z[nr]"
)
_SYMBOL = re.compile(
    rf"{_TWO_LETTER_ELEMENTS}"
    r"|(?:[A-Z][a-z]?)*(?:Co|Cs|Hf|Ni|No|Os|Pb|Si|Sn)(?:[A-Z][a-z]?)*"  # CoCl2 and COCl2 are both compounds
    r"|[mnp](?:[ACFHJMNSTVWΩ]|Hz|Pa|Wh|Ah|Sv|Gy|eV|Bq)|[MN]m|Ms|Cal"  # units, and pH
    r"|[KkMGT]b|[KkMGT]Bps"  # bits and bytes
    r"|(?:AA|Aa|aa|BB|Bb|bb|RR|Rr|rr|YY|Yy|yy)+"  # genotypes
    r"|[Α-Ω]|\\[A-Z][a-z]+"  # Δ and δ, \Delta and \delta
)
_LONGEST = 12
# The first group is English at the start of a sentence or in a title, not indium, arsenic or helium.
_WORD = re.compile(r"(?:In|As|At|He|No|Be|Am)(?= [A-Za-z0-9])|(\\?[A-Za-zΑ-Ωα-ω]+)")


def cased_symbols(text: str) -> str:
    """The symbols as they are spelled. Texts that differ only in ordinary letter case give the same string."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text))
    symbols = {word for word in words if len(word) <= _LONGEST and _SYMBOL.fullmatch(word)}
    if not symbols:
        return ""
    # Other spellings of a symbol hold their place, so that "mW to MW" differs from "MW to mW".
    lowered = {symbol.lower() for symbol in symbols}
    return " ".join(word if word in symbols else "_" for word in words if word.lower() in lowered)


def is_all_capitals(text: str) -> bool:
    """Whether a sentence is written in capitals, which says nothing about how its symbols are spelled."""
    return text.isupper() and len(text.split()) >= 3 and all(char.isupper() for char in text if char.isalpha())
