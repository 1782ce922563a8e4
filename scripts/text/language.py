"""Tell whether a text is in the wanted language.

Japanese is told by script, which is exact where statistical identifiers guess: on questions of a few characters.
"""

import re
from collections.abc import Callable
from functools import cache

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`|\$\$.*?\$\$|https?://[!-~]+", re.DOTALL)
_KANA = re.compile(r"[ぁ-ゖァ-ヺｦ-ﾝ]+")
_HAN = re.compile(r"[一-鿿]+")
_ENGLISH_WORD = re.compile(r" (the|and|is|to|that|should|with|about)(?= )")
_FOREIGN_LETTER = re.compile(r"[A-Za-zÀ-ɏЀ-ӿ؀-ۿऀ-ॿ가-힣฀-๿]")
_JAPANESE_RUN = re.compile(r"[ぁ-ゖァ-ヺーｦ-ﾝ一-鿿]+")
_FOREIGN_WORD = re.compile(r"[A-Za-zÀ-ɏ]{2,}|[Ѐ-ӿ؀-ۿऀ-ॿ가-힣]+|[฀-๿]{1,5}")
_CLAUSE = re.compile(r"[^，。！？：?!\n]+")
# Simplified characters give Chinese away by not being in Shift_JIS. Traditional text shows in its function words.
_CHINESE_WORD = re.compile(
    r"[嗎呢們麼這哪是何的了](?:(?<=[嗎呢們麼這哪])|(?<=是)(?![正非認])|(?<=為何)|(?<=如何)[一-鿿]|(?<=[一-鿿]{3}[的了])[一-鿿]{6})"
)
_JIS = "".join(map(chr, range(0x4E00, 0xA000))).encode("cp932", "ignore").decode("cp932")
_OTHER_HAN = re.compile(rf"[^\x00-\u4dff\ua000-\U0010ffff{_JIS}]")
_PARTICLE = re.compile(r"(?<=[^ぁ-ゖ])[はがのにとで]|を|って|です|どれ|ください")
_ENGLISH_ASKING = re.compile(r"(?:what|how|why|who|when|where|can|could|please|translate|explain)\b.*[ -~]$", re.I)


def is_in_language(text: str, language: str, *, is_question: bool = False) -> bool:
    """A question may quote a long foreign passage; an answer must be mostly in the language. Code does not count."""
    if language == "any":
        return True
    prose = _CODE.sub(" ", text) if "`" in text or "$$" in text or "://" in text else text
    if not any(map(str.isalpha, prose)):  # a bare number or formula belongs to every language
        return True
    return _is_japanese(prose, is_question) if language == "ja" else _is_likely(prose[:2000], language)


def language_of(text: str) -> str:
    """The ISO 639 code of the language that most of a text is in, or "und" if it has no letters."""
    sample = text if len(text) <= 600 else text[:200] + text[len(text) // 2 :][:200] + text[-200:]
    if not any(map(str.isalpha, sample)):
        return "und"
    kana, han = (sum(map(len, script.findall(sample))) for script in (_KANA, _HAN))
    if kana + han > 2 * len(_FOREIGN_WORD.findall(sample)):
        return "zh" if kana * 5 < han and (_looks_chinese(sample) or (not kana and han > 30)) else "ja"
    words = _JAPANESE_RUN.sub(" ", sample)
    if len(set(_ENGLISH_WORD.findall(words))) >= 2 or (words.isascii() and len(words) < 40):
        return "en"
    return _ranker()(words)[0][0]


def _is_japanese(text: str, is_question: bool) -> bool:
    has_chinese = _looks_chinese(text)
    if not has_chinese and not _FOREIGN_LETTER.search(text):  # the usual case, and much quicker to tell
        return bool(_JAPANESE_RUN.search(text))
    foreign = _FOREIGN_WORD.findall(text)
    japanese = sum(map(len, _JAPANESE_RUN.findall(text)))
    if not japanese:
        return len(foreign) <= 2 and all(word.isascii() and not word[1:].islower() for word in foreign)  # NaCl, DNA
    clauses = _CLAUSE.findall(text) if has_chinese else []
    chinese = sum(len(clause) for clause in clauses if not _KANA.search(clause) and _looks_chinese(clause))
    if is_question and _ENGLISH_ASKING.match(text):
        return False
    if is_question and _PARTICLE.search(text):
        return chinese <= japanese * 0.3 or "を" in text
    return japanese >= 2 * len(foreign) and chinese <= japanese * 0.3


def _looks_chinese(text: str) -> bool:
    return bool(_OTHER_HAN.search(text) or _CHINESE_WORD.search(text))


def _is_likely(text: str, language: str) -> bool:
    """Short texts are guessed poorly, so only a clear lead for another language counts against one."""
    scores = dict(_ranker()(text))
    return max(scores.values()) - scores[language] < 12


@cache
def known_languages() -> frozenset[str]:
    return frozenset(language for language, _ in _ranker()("a"))


@cache
def _ranker() -> Callable[[str], list[tuple[str, float]]]:
    from py3langid import rank

    return rank  # type: ignore[no-any-return]
