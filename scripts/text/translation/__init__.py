"""Deterministic checks on a translation from English."""

from dataclasses import dataclass
from typing import Any

from babel import Locale

from . import checks


@dataclass(frozen=True)
class Finding:
    code: str
    detail: str
    english: str = ""
    translated: str = ""


@dataclass(frozen=True)
class Language:
    name: str
    answer_label: str
    is_right_to_left: bool
    translator_notes: str


def language_facts(code: str) -> Language:
    if code not in Locale("en").languages:
        raise ValueError(f"{code!r} is not a language code. Use an ISO 639 code, such as fa, es or ar.")
    return Language(Locale("en").languages[code], "پاسخ" if code == "fa" else "Answer", code in ("fa", "ar"), "")


def normalize(text: str, language: str) -> str:
    return checks.normalize(text) if language == "fa" else text.strip()


def checks_run(language: str) -> list[str]:
    return ["number_mismatch", "option_mismatch", "dropped_text", "added_text"]


def find_faults(english: str, translated: str, language: str) -> list[Finding]:
    codes = [c for c in checks.check_translation(english, translated) if language == "fa" or c in checks_run(language)]
    return [Finding(code, f"The translation fails the check {code}.") for code in codes]


def find_question_faults(
    english: dict[str, Any], translated: dict[str, Any], language: str
) -> list[tuple[str, Finding]]:
    fields = [("stem", english["stem"], translated["stem"])]
    for kind in ("option", "rationale"):
        fields += [(f"{kind} {k}", v, translated[f"{kind}s"].get(k, "")) for k, v in english[f"{kind}s"].items()]
    return [(name, found) for name, ours, theirs in fields for found in find_faults(ours, theirs, language)]


def check_translation(english: str, translated: str, language: str = "fa") -> list[str]:
    return [found.code for found in find_faults(english, translated, language)]
