"""Load the wording that the checks look for, from one data file for each language.

Under `[replies.words]`, each key is a list of regular expressions. Every other table under `[replies]` is a fault, with
`patterns` (regular expressions) and `cues` (plain strings). The patterns run only on a text that holds a cue, which
keeps a good reply quick to check. All languages apply to every reply, since models refuse in any of them.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_FILES = ("ja", "en", "zh", "others")
_CODE = r"```.*?(?:```|\Z)|`[^`\n]{1,200}`"
_QUOTATION = r'「[^「」]{0,300}」|『[^『』]{0,300}』|“[^“”]{0,300}”|«[^«»]{0,300}»|"[^"\n]{0,300}"|^>[^\n]*'
_QUOTED = re.compile(f"{_CODE}|{_QUOTATION}", re.DOTALL | re.MULTILINE)
# Brackets that end as a Japanese sentence does hold part of the text, not a gloss.
_GLOSS = re.compile(r"[（(][^（()）\n]{0,120}(?<![まで]す)[）)]|《[^《》\n]{0,60}》|https?://\S+")


@cache
def words(kind: str, template: str = "{}") -> re.Pattern[str]:
    """One pattern for a kind of word in all languages, put in the place of `{}` in `template`."""
    return re.compile(template.replace("{}", f"(?:{'|'.join(listed('words', kind))})"))


@cache
def cues(fault: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, listed(fault, "cues"))))


@cache
def patterns(fault: str, name: str = "") -> list[re.Pattern[str]]:
    return [re.compile(pattern.replace("{name}", name)) for pattern in listed(fault, "patterns")]


@cache
def rule_topics() -> list[re.Pattern[str]]:
    """One pattern, in all languages, for each thing that a system prompt may give a rule on."""
    names = dict.fromkeys(name for language in _languages() for name in language.get("rule_topics", {}))
    return [re.compile("|".join(listed("rule_topics", name))) for name in names]


def listed(table: str, key: str) -> list[str]:
    return [entry for language in _languages() for entry in language.get(table, {}).get(key, [])]


def own_words(text: str, keep_under: int = 0) -> str:
    """The text without its code and quotations, except those shorter than `keep_under` characters."""
    return _QUOTED.sub(lambda found: found[0] if len(found[0]) < keep_under else "「」", text)


def without_glosses(text: str) -> str:
    """The running prose of a text: no code, quotations, links or notes in brackets."""
    return _GLOSS.sub(" ", own_words(text))


def quote(text: str) -> str:
    """A short quotation on one line, for a rejection's detail."""
    line = " ".join(text.split()).lstrip("。、.,! ")
    return f'"{line}"' if len(line) <= 60 else f'"{line[:60]}…"'


@cache
def _languages() -> list[dict[str, Any]]:
    folder = Path(__file__).parent.parent / "languages"
    return [tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))["replies"] for name in _FILES]
