"""What is known of a language: its name, and the contents of its data file if it has one.

A data file is `languages/CODE.toml`, and `english.toml` is its counterpart for the source text. Its keys:

- `length`: the usual length of a translation, as a share of the English.
- `letters`, `own_words`, `neighbour_words`, `neighbour_letters`: patterns that tell it from related languages.
- `sounds`: the letters for each consonant, by which transliterated names are compared.
- `numbers`, `units`: how quantities are spelled. Units are patterns, and the rest are words.
- `words`, `contrasts`, `topics`: lists of terms, under the same names as in `english.toml`. `_` joins the words of a
  phrase, `*` stands for any start or end, and any word may take one of the `endings`. Terms before a `|` surely have
  the meaning. Those after it only may, so they can explain a word in the other text but never raise an alarm.
"""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale

_HERE = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    answer_label: str = "Answer"
    is_right_to_left: bool = False
    translator_notes: str = ""
    script: str = "Latn"  # ISO 15924, or empty if unknown
    data: dict[str, Any] = field(default_factory=dict, repr=False)


@cache
def language_facts(code: str) -> Language:
    """`code` is an ISO 639 code, perhaps with a script or a region, as in `pt-BR`."""
    base = code.replace("_", "-").partition("-")[0].lower()
    try:
        locale = Locale.parse(code.replace("-", "_"))
        name, is_right_to_left = locale.english_name, locale.text_direction == "rtl"
        script = locale.script or _usual_script(base)
    except (UnknownLocaleError, ValueError):
        name, is_right_to_left, script = Locale("en").languages.get(code), False, ""
    if not name or base in ("und", "root", "mul", "zxx"):
        raise ValueError(f"{code!r} is not a known language code. Use an ISO 639 code, such as fa, es or pt-BR.")
    path = _HERE.parent / "languages" / f"{base}.toml"
    data = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    label, notes = data.get("answer_label", "Answer"), data.get("translator_notes", "")
    # Some languages' files serve only the checks on replies.
    return Language(name, label, is_right_to_left, notes, script, data if "contrasts" in data else {})


@cache
def english_facts() -> Language:
    return Language("English", data=tomllib.loads((_HERE / "english.toml").read_text(encoding="utf-8")))


def _usual_script(base: str) -> str:
    return parse_locale(get_global("likely_subtags").get(base, base))[2] or ""
