"""The user's glossary: English terms and their translations."""

import re

from ..core import UsageError
from ..sources.source import open_source
from ..sources.tables import cell_text
from ..text.translation import language_facts, normalize

ENGLISH = ("english", "en", "term", "source", "sourcestring", "انگلیسی", "انگليسي")
TRANSLATED = ("translation", "target", "targetstring")
OTHER_NAMES = {"fa": ("farsi", "فارسی", "فارسي")}  # for a language's column, beside its English name and its code
_WORD = re.compile(r"\w+")
_OTHER_SCRIPT = re.compile(r"[\u0400-\u1dff\u2e80-\ud7ff]")  # neither Latin nor Greek, which English terms use
_SEPARATOR = re.compile(r"[\t=:,;]")


class Glossary:
    def __init__(self, paths: list[str], language: str) -> None:
        facts = language_facts(language)
        names = (facts.name.lower(), language.replace("-", "_"), *OTHER_NAMES.get(language, ()), *TRANSLATED)
        source = open_source(paths, language=language) if paths else None
        self._terms: dict[tuple[str, ...], tuple[str, str]] = {}
        for record in source.records(frozenset(ENGLISH + names)) if source else ():
            if record.fault:
                raise UsageError(f"{record.where}: {record.fault}.")
            cells = {name: cell_text(cell).strip() for name, cell in record.fields.items()}
            for english, translated in _entries(cells, names):
                if "\ufffd" in translated:
                    raise UsageError(f"{record.where}: the {facts.name} is garbled. Save the glossary as UTF-8.")
                if translated and english and not _OTHER_SCRIPT.search(english):
                    self._terms.setdefault(_words(english), (english, normalize(translated, language)))
        usable = (not facts.is_right_to_left or _OTHER_SCRIPT.search(text) for _, text in self._terms.values())
        if source and not any(usable):
            raise UsageError(f"{source.name}: no terms found. A glossary has two columns, english and {names[0]}.")
        self._longest = max(map(len, self._terms), default=0)

    def terms_in(self, text: str) -> dict[str, str]:
        """Only the terms that a question uses are sent with it, so editing one term redoes only those questions."""
        words = _words(text) if self._terms else ()
        phrases = (words[at : at + size] for at in range(len(words)) for size in range(1, self._longest + 1))
        return dict(sorted(self._terms[phrase] for phrase in phrases if phrase in self._terms))


def _entries(cells: dict[str, str], names: tuple[str, ...]) -> list[tuple[str, str]]:
    english = next((cells[name] for name in ENGLISH if name in cells), None)
    translated = next((cells[name] for name in names if name in cells), None)
    if english is not None and translated is not None:
        return [(english, translated)]
    if not {"1", "text"} & cells.keys():  # one JSON object of terms, unless it is a table for another language
        terms = [(name.replace("_", " "), cell) for name, cell in cells.items()]
        return [] if english is not None else [term for term in terms if _OTHER_SCRIPT.search(term[1])] or terms
    texts = _SEPARATOR.split(cells["text"], maxsplit=1) if "text" in cells else list(cells.values())[:2]
    texts.sort(key=lambda text: bool(_OTHER_SCRIPT.search(text)))
    return [(texts[0].strip(), texts[1].strip())] if len(texts) == 2 else []


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in _WORD.findall(text.casefold()))
