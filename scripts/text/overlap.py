"""Find lightly edited copies of known questions, in any script.

Unlike duplicate detection, this errs towards a match: a copy that slips into a training set spoils an evaluation.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from .duplicates import fold, without_courtesy

_PLAIN = str.maketrans("يىكۀة۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩", "ییکهه01234567890123456789")
# Words that Japanese writes in kanji or in kana, as the writer pleases.
_SPELLINGS = {
    "事": "こと",
    "物": "もの",
    "時": "とき",
    "所": "ところ",
    "言う": "いう",
    "言い": "いい",
    "為": "ため",
    "出来": "でき",
}
_SPELLINGS |= {"なに": "何", "なんと": "何と", "なんて": "何て", "なんです": "何です"}
_SPELLING = re.compile("|".join(_SPELLINGS))
_CJK = re.compile(r"[ぁ-ヿ一-鿿가-힣]")
_CONTENT = re.compile(r"[ァ-ヺ一-鿿]")
_SENTENCE_END = re.compile(r"(?<=[。？?！!؟：:])\s*(?=\S)|(?<=\.)\s+|\n+")
PROBES = 24  # a question is filed under its rarest grams, up to this many
CROWD = 40  # questions compared for one gram, which keeps templated sets from taking quadratic time
LONG = 20  # grams from which a question counts as copied even inside a longer text


class Overlap:
    def __init__(self, texts: Sequence[str], threshold: float) -> None:
        forms = [_forms(text) for text in texts]
        self._threshold, self._texts = threshold, [folded for folded, _ in forms]
        self._exact = {plain: at for at, (_, plain) in enumerate(forms)}
        distinct = {text: at for at, text in enumerate(self._texts)}
        counts = Counter(gram for text in distinct for gram in _grams(text))
        self._filed: defaultdict[str, list[int]] = defaultdict(list)
        for text, at in distinct.items():
            for gram in sorted(_grams(text), key=lambda gram: (counts[gram], gram))[:PROBES]:
                if len(self._filed[gram]) < CROWD:
                    self._filed[gram].append(at)

    def matches(self, text: str) -> Iterator[int]:
        """The positions of known questions that this text copies, as a whole or in one of its sentences."""
        sentences = _SENTENCE_END.split(text.strip())
        for part in [text, *sentences] if 1 < len(sentences) <= 4 else [text]:
            folded, plain = _forms(part)
            if plain in self._exact and (part is text or len(folded) >= 4):
                yield self._exact[plain]
            grams = _grams(folded)
            votes = Counter(at for gram in grams & self._filed.keys() for at in self._filed[gram])
            for at, shared in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))[:8]:
                if shared >= min(PROBES, len(self._texts[at]) - 1) / 5 and self._is_copy(
                    folded, grams, self._texts[at]
                ):
                    yield at

    def _is_copy(self, text: str, grams: set[str], known: str) -> bool:
        allowed = (1 - self._threshold) * len(known) + 0.01
        if Levenshtein.distance(text, known, score_cutoff=int(2 * allowed)) <= int(2 * allowed):
            changed = (
                (text[edit.src_pos] if edit.tag != "insert" else "")
                + (known[edit.dest_pos] if edit.tag != "delete" else "")
                for edit in Levenshtein.editops(text, known)
            )
            if sum(map(_weigh, changed)) <= allowed:
                return True
        theirs = _grams(known)
        return len(theirs) >= LONG and len(grams & theirs) >= self._threshold * len(theirs)


def _weigh(changed: str) -> float:
    """Kana come and go in a rewording. One kanji for another is how a short question becomes a different one."""
    content = len(_CONTENT.findall(changed))
    return 3 if content == 2 else 1.25 if content else 0.8 if _CJK.search(changed) else 1


def _forms(text: str) -> tuple[str, str]:
    text = _SPELLING.sub(lambda word: _SPELLINGS[word[0]], text.translate(_PLAIN))
    return (folded := fold(text)), without_courtesy(text, folded)


def _grams(text: str) -> set[str]:
    size = 2 if _CJK.search(text) else 5
    return {text[at : at + size] for at in range(max(1, len(text) - size + 1))}
