"""Find questions that ask the same thing.

Similarity scores cannot do this: 最大 and 最小 differ by one character, and so do 3 and 8. Two questions are duplicates
only when every word that carries content is the same, in the same order. That is a dictionary look-up, so it stays
linear however alike the questions are.
"""

import re
import unicodedata

from rapidfuzz.distance import Indel

from .symbols import cased_symbols, is_all_capitals

# Punctuation and spaces go, except where they are part of a number, a formula or a name such as C#.
_NOISE = re.compile(r"[^\w+*/^=<>%#&|×÷±√≠≤≥−$¥€£°←-⇿∀-⋿☀-➿🌀-🫿\u0300-\u036f\u0900-\u0eff\ue000-\uf8ff]+")
_MEANINGFUL = re.compile(
    r"[\s,.:、・~〜!()-](?:(?<=\d[\s.:、・~〜])(?=\s*[\d(])|(?<=\d,)(?!\d{3}(?!\d))(?=\s*[\d(])|(?<=[\d)]!)"
    r"|(?<=[-.])(?=\d)|(?<=-)(?=\()|(?<=\b[a-z0-9]-)|(?<=\b[a-z0-9] -)|(?<=[()])(?=[-+*/^=])|(?<=[-+*/^=]\())"
)
_COURTESY = re.compile(
    r"(?=[すこあねち質どよ宜おにをか詳く簡わ分教説知とっはなのんでだ下])"  # skips most positions at once
    r"(?:^(?:すみません|すいません|こんにちは|あの(?=[ー、])ー?|ねえ|ちょっと|質問(?:です|があります)が?)+"
    r"|(?:どうぞ)?(?:よろしく|宜しく)?お(?:願|ねが)い(?:いた|致)?します$"
    r"|(?:について|に関して|を|か)?(?:詳しく|くわしく|簡単に|[わ分]かりやすく)?(?:教えて|おしえて|説明して|知りたい)"
    r"(?:ください|下さい|[ほ欲]しい|くれ(?:ますか|ませんか|る|ない)?|(?:もらえ|いただけ|頂け)(?:ますか|ませんか|る))?(?:です)?"
    r"|(?:とは|って|は)(?:一体|いったい)?(?:何|なに|なん)(?=$|で[すし]|な?の$|か$)"
    r"|(?:な?の|な?ん)?(?:ですか|でしょうか?|だろうか?)ね?|(?<=て)(?:ください|下さい))"
)
_ENDING = re.compile(r"(?:とは|って|は|なの|かな|の|か|ね|よ){1,3}$")
_ENGLISH_COURTESY = re.compile(r"\b(?:please|kindly|(?:can|could|would) you(?: tell me)?|tell me|the|thanks)\b")
_HIRAGANA = re.compile(r"[ぁ-ゖ]+")
_SOFT_KANA = frozenset("はがのねよおごっ")
_SPELLINGS = 64  # compared for one set of content words; exact matches are found beyond it


def fold(text: str) -> str:
    """Drop differences of width, letter case, spacing and punctuation."""
    text = unicodedata.normalize("NFKC", text).casefold()
    kept = _MEANINGFUL.sub(lambda mark: chr(0xE000 + ord(mark[0].replace("、", ",")) % 0x1000), text)  # out of reach
    return _NOISE.sub("", kept) or text.strip()


def identity(text: str) -> str:
    """The folded text, and the case of its symbols. No two questions of a release may share it."""
    return f"{fold(text)}\0{cased_symbols(text)}"


class Seen:
    """The questions kept so far."""

    def __init__(self, similarity: float) -> None:
        self._similarity = similarity
        self._exact: dict[str, dict[str | None, int]] = {}  # by folded text, then by symbols
        self._by_content: dict[str, list[tuple[str, str | None, int]]] = {}

    def match_or_add(self, text: str, index: int) -> tuple[str, int] | None:
        """Return a reason code and the index of the question that this one repeats; otherwise remember this one."""
        exact = fold(text)
        symbols = None if is_all_capitals(text) else cased_symbols(text)  # None matches any symbols
        if cases := self._exact.get(exact):
            first = next(iter(cases.values())) if symbols is None else cases.get(symbols, cases.get(None))
            if first is not None:
                return "duplicate", first
        if self._similarity < 1:
            plain = without_courtesy(text, exact)
            spellings = self._by_content.setdefault(_HIRAGANA.sub("", plain) or plain, [])
            for other, other_symbols, other_index in spellings:
                has_same_symbols = symbols == other_symbols or None in (symbols, other_symbols)
                if has_same_symbols and self._differs_only_in_particles(plain, other):
                    return "near_duplicate", other_index
            if len(spellings) < _SPELLINGS:
                spellings.append((plain, symbols, index))
        self._exact.setdefault(exact, {})[symbols] = index
        return None

    def _differs_only_in_particles(self, one: str, other: str) -> bool:
        if Indel.normalized_similarity(one, other) < self._similarity:
            return False
        changed = [
            one[edit.src_pos] if edit.tag == "delete" else other[edit.dest_pos] for edit in Indel.editops(one, other)
        ]
        return len(changed) <= 2 and _SOFT_KANA.issuperset(changed)


def without_courtesy(text: str, folded: str) -> str:
    """The folded text without the stock phrases of asking."""
    plain = fold(_ENGLISH_COURTESY.sub("", text.lower())) if text.isascii() else _COURTESY.sub("", folded)
    return (_ENDING.sub("", plain) if _HIRAGANA.sub("", plain) else plain) or folded
