"""Check that a rewrite has as many negations as its question, in Japanese and English.

They are counted, not matched, so that 正しくない may become 誤っている.
"""

import re
import unicodedata

from ..core import Rejected
from ..text.asking import is_asking

_NOT = r"(?:な(?:い|く|かっ)|ません)"
# These look negative, but say nothing about what is asked: courtesy, the asker's doubt, and set phrases.
_IDIOM = re.compile(
    rf"す[みい]ません|申し訳(?:あり|ござい)?{_NOT}|[てで](?:は|も)?(?:くれ|もらえ|貰え|いただけ|頂け|ください|下さい){_NOT}"
    r"(?=(?:です|でしょう)?か|[?。]|$)"
    rf"|(?:[わ分判解]か?[らりん]|知[らり]|しら|理解(?:が)?でき|思い出せ|覚えてい?|詳しく(?:あり)?|自信が?(?:あり)?"
    rf"|ピンと[こき来]|かも[し知]れ|[構かま]い|違い(?:あり)?(?=ない。))(?:{_NOT}|ず)"
    rf"|な(?:ければ|くては|くちゃ|いと|きゃ)(?:な[らり]|いけ){_NOT}|(?:だけ|のみ|ばかり)(?:で|じゃ)は?なく"
    r"|(?:少|すく|危|あぶ|もったい|汚|切|行|おこ|[どこそあみろ]ん|何と|なんと|[間ま]も|間違い)な[いくか]|[がはもを]い?[な無]く[なすし]"
    rf"|しか[^、。?\n]{{0,10}}?{_NOT}"
    r"|(?:かなら|とりあえ|取りあえ|相変わら|(?:かか|関)わら|思わ|問わ|絶え)ず|非常|不思議|不明|未来|是非|正誤"
    r"|\b(?:(?:i|we)(?: \w+)? (?:do ?n'?t|do not|did ?n'?t|can'?t|cannot|could ?n'?t|never)(?: \w+)?"
    r" (?:know|underst\w+|get|remember|recall|figure|see|find)|not (?:quite |really )?sure|no (?:idea|clue)"
    r"|or (?:not|no|false|wrong)|not only|no\. ?\d|(?:is|are|does|do|was)n'?t (?:it|they)(?=\?))"
)
_NEGATION = re.compile(
    rf"{_NOT}|無[いくしか]|(?<![はこみ])なし|(?:[わかがさたばらせれえきけめべ]|[一-鿿]ま)ず(?![かつっれら])|以外|を[除の]ぞ?[くきい]"
    r"|誤[りっ]|間違[いっえ]|まちが[いっえ]|不(?:適|正[確解]|可|要|必要|向き|十分)|無(?:効|関係|理)"
    r"|\b(?:not|no|never|none|neither|cannot|except|excluding|other than|without|incorrect|false|wrong|untrue"
    r"|unable|impossible|(?:do|does|did|is|are|was|were|ca|wo|could|would|should|has|have)n'?t)\b"
)
_PREFIXED = re.compile(r"[不非無未]([一-鿿]|[ァ-ヺー]{2})|\b(?:un|in|im|ir|il|non-?|dis)([a-z]{4,})")
# 「ありませんか」 may mean 「ありますか」, unless the question asks why, how or which.
_MAY_BE_POLITE = re.compile(rf"{_NOT}(?:の|ん)?(?:です|でしょう|だろう|でした|た)?(?:か|っけ|よね|\?)")
_OPEN_QUESTION = re.compile(r"なぜ|何故|なんで|何で|どんな|ど[のれう](?!か)")
_CLAUSE_END = re.compile(r"(?<=[。?!\n])|(?<=\. )|(?<=ので|けど|すが)|(?<=ごめん)|(?<=, but)")


def find_negation_fault(original: str, rewrite: str) -> Rejected | None:
    before, after = (unicodedata.normalize("NFKC", text).casefold().replace("’", "'") for text in (original, rewrite))
    before = _without_dropped_remarks(before, after)
    (old, old_polite), (new, new_polite) = _negations(before, after), _negations(after, before)
    for verb, more, fewer in (("adds", new, old + old_polite), ("drops", old, new + new_polite)):
        if len(more) > len(fewer):
            place = next((place for place in more if place not in fewer), more[0])
            return Rejected("rewrite_drifts", f'The rewrite {verb} a negation: "{place}".')
    return None


def _negations(text: str, other: str) -> tuple[list[str], list[str]]:
    """Each negation with the words round it: the certain ones, and those that may be only politeness."""
    masked = _IDIOM.sub(lambda idiom: " " * len(idiom[0]), text)
    found = {match.start(): match for match in _NEGATION.finditer(masked)}
    words = {*other, *re.findall(r"[a-z]+", other), *re.findall(r"(?=([ァ-ヺー]{2}))", other)}
    for match in _PREFIXED.finditer(masked):
        # A prefix counts when the other text has the word too: 飽和 and 不飽和, soluble and insoluble.
        if (match[1] or match[2]) in words or match[0] in words:
            found.setdefault(match.start(), match)
    certain: list[str] = []
    polite: list[str] = []
    is_open = bool(_OPEN_QUESTION.search(text))
    for start, match in found.items():
        is_polite = not is_open and _MAY_BE_POLITE.match(masked, start)
        reach = 12 if match[0].isascii() else 5
        (polite if is_polite else certain).append(text[max(0, start - reach) : match.end() + reach].strip())
    return certain, polite


def _without_dropped_remarks(original: str, rewrite: str) -> str:
    """The formatter may drop a remark that leads up to the question, and any negation goes with it."""
    *remarks, last = [clause for clause in _CLAUSE_END.split(original) if clause.strip()] or [""]
    return "".join(clause for clause in remarks if is_asking(clause) or _is_kept(clause, rewrite)) + last


def _is_kept(clause: str, rewrite: str) -> bool:
    words = re.findall(r"[一-鿿]|[ァ-ヺー]{2,}|[a-z]{4,}", _NEGATION.sub(" ", clause))
    return 2 * sum(word in rewrite for word in words) >= max(1, len(words))
