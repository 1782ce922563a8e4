"""The Symbol font prints Greek letters and signs at the codes of ordinary characters."""

_FROM_20 = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_FROM_A1 = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
SYMBOL = dict(enumerate(_FROM_20, 0x20)) | dict(enumerate(_FROM_A1, 0xA1))
# What Word's AutoCorrect makes of `-->` and the like, and the usual bullets and ticks.
WINGDINGS = dict(enumerate("←→↑↓", 0xDF)) | dict(enumerate("←→↑↓", 0xE7)) | dict(enumerate("✗✓☒☑", 0xFB))
WINGDINGS |= {0x20: " ", 0x6C: "•", 0x6F: "☐", 0x9F: "•", 0xA7: "•", 0xA8: "☐", 0xF3: "⇔"}


def from_symbol_font(text: str, font: str) -> str:
    """Word stores such a character at its code, or at U+F000 plus its code. One that is unknown becomes U+FFFD."""
    table = {"symbol": SYMBOL, "wingdings": WINGDINGS}.get(font.lower(), {})
    return "".join(
        table.get(code & 0xFF, "\ufffd") if (code := ord(character)) >> 8 in (0, 0xF0) else character
        for character in text
    )
