"""The words that open an answer line."""

import re

KEY = re.compile(
    r"(?:explanation: ?)?(?=(?:(?:choice|option|answer) )?(?-i:\(?[A-J]\)?) is (?:the )?(?:correct|best)(?: answer)?"
    r"(?:[.:]|$| because))(?:answer )?"
    r"|(?:explanation: ?)?[(\[✅✔✓👉➡•-]?\ufe0f? ?(?:the )?(?:(?:correct|right|best|suggested) )?"
    r"(?:answer(?:\(s\))?|(?<=correct )(?:answers|options?|choice|response)|ans|key|correct|sol(?:ution)?"
    r"|respuesta(?: correcta)?|réponse|resposta|antwort|正解|正答|解答|答え?|(?:پاسخ|جواب)(?: صحیح| درست)?)"
    r"(?: (?:is|are)\b:?|\s*[:：.=»→–—-]+|(?= (?-i:\(?[A-J]\)?\.?$|\([A-Ja-j1-9]\))))\s*",
    re.IGNORECASE,
)
_OTHER_USE = re.compile(r"(?:the )?(?:key|sol|correct\W*$)", re.IGNORECASE)
_LONE_LABEL = re.compile(r"(?:Option )?\(?(?:[A-Ja-j1-9](?:[.),]|$)|[A-J] [A-Z&–—-]|[A-J]{2,4}$|True|False)")
KEY_ALONE = ("answer", "correct answer", "show answer", "view answer", "reveal answer")


def is_key(opening: str, rest: str) -> bool:
    """A sentence may wrap just before "solution." or "answer.", and "Key:" may head a legend."""
    if opening[:1].islower() and ":" not in opening:
        return len(rest) < 5 and bool(rest) and not opening.endswith(". ")
    return not _OTHER_USE.match(opening) or bool(_LONE_LABEL.match(rest))
