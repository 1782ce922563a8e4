"""The Persian translation checks of rowsmith 0.1.0, frozen. Only `rules_version = 1` uses them.

Checks decide which drafts are redone and which pairs are held, so that version's releases reproduce only with its own.
"""

from ...core import Row
from ...sources.choices import comparable
from ...text.translation import Finding
from . import checks


def normalize(text: str, language: str) -> str:
    return checks.normalize(text)


def find_faults(english: str, translated: str, language: str) -> list[Finding]:
    detail = "It fails this check of rowsmith 0.1.0."
    return [Finding(code, detail) for code in checks.check_translation(english, translated)]


def find_question_faults(english: Row, translated: Row, language: str) -> list[tuple[str, Finding]]:
    texts = {"stem": (english["stem"], translated["stem"])}
    for group in ("options", "rationales"):
        texts |= {f"{group}.{letter}": (text, translated[group][letter]) for letter, text in english[group].items()}
    findings = [(field, finding) for field, pair in texts.items() for finding in find_faults(*pair, language)]
    ours, theirs = ({comparable(text) for text in parts["options"].values()} for parts in (english, translated))
    return findings + [("options", Finding("options_merged", "Two options read the same."))] * (len(theirs) < len(ours))
