"""The user's English–Persian glossary."""

import re

from ..core import UsageError
from ..sources.source import open_source
from ..sources.tables import cell_text
from .checks import normalize

ENGLISH = ("english", "en", "term", "source", "sourcestring", "انگلیسی", "انگليسي")
PERSIAN = ("persian", "fa", "farsi", "translation", "target", "targetstring", "فارسی", "فارسي")
_WORD = re.compile(r"\w+")
_PERSIAN_LETTER = re.compile(r"[ء-ۿ]")
_SEPARATOR = re.compile(r"\s*(?:\t|=|:|,|;)\s*")


class Glossary:
    def __init__(self, paths: list[str]) -> None:
        source = open_source(paths, language="fa") if paths else None
        self._terms: dict[tuple[str, ...], tuple[str, str]] = {}
        for record in source.records(frozenset(ENGLISH + PERSIAN)) if source else ():
            if record.fault:
                raise UsageError(f"{record.where}: {record.fault}.")
            for english, persian in _entries({name: cell_text(cell).strip() for name, cell in record.fields.items()}):
                if "\ufffd" in persian:
                    raise UsageError(f"{record.where}: the Persian is garbled. Save the glossary as UTF-8.")
                if persian and english and not _PERSIAN_LETTER.search(english):
                    self._terms.setdefault(_words(english), (english, normalize(persian)))
        if source and not any(_PERSIAN_LETTER.search(persian) for _, persian in self._terms.values()):
            raise UsageError(f"{source.name}: no terms found. A glossary has two columns, english and persian.")
        self._longest = max(map(len, self._terms), default=0)

    def terms_in(self, text: str) -> dict[str, str]:
        """Only the terms that a question uses are sent with it, so editing one term redoes only those questions."""
        words = _words(text) if self._terms else ()
        phrases = (words[at : at + size] for at in range(len(words)) for size in range(1, self._longest + 1))
        return dict(sorted(self._terms[phrase] for phrase in phrases if phrase in self._terms))


def _entries(cells: dict[str, str]) -> list[tuple[str, str]]:
    english = next((cells[name] for name in ENGLISH if name in cells), None)
    persian = next((cells[name] for name in PERSIAN if name in cells), None)
    if english is not None and persian is not None:
        return [(english, persian)]
    if not {"1", "text"} & cells.keys():  # one JSON object of terms
        return [(name.replace("_", " "), cell) for name, cell in cells.items() if _PERSIAN_LETTER.search(cell)]
    texts = _SEPARATOR.split(cells["text"], maxsplit=1) if "text" in cells else list(cells.values())[:2]
    texts.sort(key=lambda text: bool(_PERSIAN_LETTER.search(text)))
    return [(texts[0], texts[1])] if len(texts) == 2 else []


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in _WORD.findall(text.casefold()))
