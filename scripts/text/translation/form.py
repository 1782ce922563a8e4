"""Check a translation's outline: its option letters, length and language, and that it is only a translation."""

import re
from collections.abc import Iterator
from functools import cache

from ..degenerate import is_garbled
from .finding import Finding, differs, quote
from .language import Language
from .passage import Passage

_LATIN_WORD = re.compile(r"\b[A-Za-z][a-z]+\b")
_GRAMMAR = re.compile(
    r"\b(?:the|is|are|was|were|has|have|with|which|what|that|this|he|she|his|her|for|not|should)\b", re.I
)
_LATIN_RUN = re.compile(r"[A-Za-z][ -~]{20,}")
_QUOTED = re.compile(r"\([^()]*\)|«[^«»]*»|\"[^\"]*\"|“[^“”]*”|https?://\S+")
_OTHER_SCRIPTS = {  # each with the ISO 15924 codes of the writing systems that use it
    re.compile("[ぁ-ヿ一-鿿]+"): ("Jpan", "Hans", "Hant", "Kore"),
    re.compile("[가-힣]+"): ("Kore",),
    re.compile("[Ѐ-ӿ]+"): ("Cyrl",),
}
_DENSE_SCRIPTS = ("Jpan", "Hans", "Hant", "Kore", "Ethi", "")
_LETTER = re.compile(r"(?<![A-Za-z0-9°/])[A-J](?![A-Za-z0-9])")
_NAMED_OPTIONS = re.compile(r"\b(?i:answer|option|choice)s?(?: is|:)? ?\(?([A-J](?:(?:, | and | or )[A-J])*)\b(?![-'])")


@cache
def option_line(language: Language) -> re.Pattern[str]:
    letters = "|".join(["[A-J]", *language.data.get("option_letters", ())])
    return re.compile(rf"^[ \t]*\(?({letters})[ \t]*[.):]\s", re.MULTILINE)


def find_changed_letters(english: str, translated: str, language: Language) -> Iterator[Finding]:
    own = language.data.get("option_letters", {})
    ours, theirs = (
        [own.get(one, one) for one in option_line(language).findall(text)] for text in (english, translated)
    )
    is_species = len(ours) == 1 and re.match(r"[A-J]\. [a-z]", english)  # E. coli
    if ours != theirs and not is_species:
        listed = [", ".join(letters) or "none" for letters in (ours, theirs)]
        detail = f"The English has the options {listed[0]}, but the {language.name} has {listed[1]}."
        yield Finding("option_mismatch", detail)
        return
    if not (named := _LETTER.findall(" ".join(_NAMED_OPTIONS.findall(english)))):
        return
    if own:
        pattern = rf"(?:{language.data['option_words']})\W{{0,9}}({'|'.join(own)})\b"
        translated = re.sub(pattern, lambda option: f" {own[option[1]]} ", translated)
    letters = iter(_LETTER.findall(translated))
    if lost := next((letter for letter in named if letter not in letters), None):
        yield Finding("option_mismatch", f"The English names option {lost}, but the {language.name} does not.", lost)


def find_wrong_language(english: str, translated: str, language: Language) -> Iterator[Finding]:
    if left := _untranslated(english, translated, language):
        yield Finding("untranslated", f"The {language.name} leaves {quote(left)} in English.", translated=left)
    if foreign := _foreign(english, translated, language):
        yield Finding(wrong_language_code(language), f"{quote(foreign)} is not {language.name}.", translated=foreign)


def wrong_language_code(language: Language) -> str:
    return f"not_{language.name.split()[0].lower()}" if language.data else "wrong_script"


def find_wrong_length(english: Passage, translated: Passage) -> Iterator[Finding]:
    language, ours, theirs = translated.language, len(english), len(translated)
    least = 0.5 if ours > 100 else 0.38 if ours > 45 else 0
    if language.script in _DENSE_SCRIPTS:
        least /= 3
    elif not language.data:
        least *= 0.85
    detail = f"The English has {ours} characters, but the {language.name} has {theirs}."
    if theirs < least * ours:
        yield Finding("dropped_text", detail)
    elif theirs > 2 * ours + 60:
        yield Finding("added_text", detail)
    elif english.plain.endswith("?"):
        sentences = english.sentences(by_line=False)
        theirs_after = translated.plain.rpartition("?")[2]
        if "?" not in translated.plain and len(translated.sentences(by_line=False)) < len(sentences):
            if language.data and theirs < 0.9 * ours:
                question = sentences[-1].text
                yield Finding("dropped_text", f"The {language.name} leaves out {quote(question)}", question)
        elif "?" in translated.plain and len(theirs_after) > 8 and not theirs_after.strip().startswith("("):
            added = translated.part(translated.end - len(theirs_after), translated.end).text
            yield Finding("added_text", f"The {language.name} adds {quote(added)} after the question.", "", added)


def find_commentary(english: Passage, translated: Passage) -> Iterator[Finding]:
    """A translator's preamble or note, or an answer to the question."""
    for meaning in ("translator", "answer"):
        if (terms := translated.sure(meaning)) and not english.count(meaning):
            yield differs("added_text", translated.language.name, "", translated.words_of(terms[0]))
    first, _, rest = translated.plain.partition("\n")
    if rest and first.rstrip(" *").endswith(":") and ":" not in english.plain:
        preamble = translated.part(0, len(first)).text
        yield Finding("added_text", f"The {translated.language.name} opens with {quote(preamble)}", "", preamble)


def _untranslated(english: str, translated: str, language: Language) -> str:
    """Terms, names and abbreviations may stay in Latin letters. A sentence may not."""
    if language.script in ("Latn", ""):
        words = set(english.lower().split())
        for sentence in re.split(r"[.?!]\s|\n", _QUOTED.sub("", translated)):
            is_copied = sum(word in words for word in sentence.lower().split()) > 0.8 * len(sentence.split())
            if is_copied and len({word.lower() for word in _GRAMMAR.findall(sentence)}) >= 2:
                return sentence
        return ""
    if not re.search(language.data.get("letters", r"[^\W\d_a-zA-Zμµ]"), translated):
        long_words = [word for word in _LATIN_WORD.findall(_QUOTED.sub("", english)) if len(word) > 3]
        return translated if len(long_words) > 2 or (long_words and _GRAMMAR.search(english)) else ""
    for run in _LATIN_RUN.findall(_QUOTED.sub("،", translated)):
        lower_case = re.findall(r"\b[a-z]{3,}\b", run)
        if (len(_GRAMMAR.findall(run)) >= 2 and len(lower_case) >= 2) or len(lower_case) >= 6:
            return str(run).strip()
    return ""


def _foreign(english: str, translated: str, language: Language) -> str:
    if is_garbled(translated):
        return translated
    data = language.data
    patterns = [letters for letters, scripts in _OTHER_SCRIPTS.items() if language.script not in (*scripts, "")]
    for letters in patterns + ([re.compile(data["neighbour_letters"])] if data else []):
        if (found := letters.search(translated)) and not letters.search(english):
            return found[0]
    if data and (neighbours := re.findall(data["neighbour_words"], translated)):
        is_clear = len(neighbours) >= 2 or len(neighbours[0]) == 1  # one letter of its own is enough
        if is_clear and len(neighbours) > 2 * len(re.findall(data["own_words"], translated)):
            return translated
    return ""
