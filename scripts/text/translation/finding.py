"""What a translation check reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    detail: str  # a plain sentence with both values
    english: str = ""  # the offending words, as they stand in each text
    translated: str = ""


def differs(code: str, language_name: str, english: str, translated: str) -> Finding:
    """Two wordings that disagree. Either may be empty, where one text lacks what the other has."""
    if english and translated:
        detail = f"The English has {english}, but the {language_name} has {translated}."
    elif english:
        detail = f"The English has {english}, but the {language_name} does not."
    else:
        detail = f"The {language_name} has {translated}, but the English does not."
    return Finding(code, detail, english, translated)


def quote(text: str) -> str:
    return f'"{text}"' if len(text) <= 120 else f'"{text[:120]}…"'
