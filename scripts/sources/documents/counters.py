"""A list item's number, in the formats that Word names."""

_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}


def format_number(number: int, style: str) -> str:
    """A format that is not known here gives digits, which keep the order."""
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if not 0 < number < 4000 or not style.endswith(("Letter", "Roman")):
        return str(number)
    if style.endswith("Letter"):
        laps, letter = divmod(number - 1, 26)
        text = chr(ord("A") + letter) * (laps + 1)  # after Z come AA and BB
    else:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.lower() if style.startswith("lower") else text
