"""The words that open an answer line."""

import re

ANSWER = (
    r"respuesta|r[ée]ponse|resposta|gabarito|risposta|antwort|antwoord|odpowied[źz]|odp|odpověď"
    r"|r[ăa]spuns|válasz"
    r"|(?:kunci )?jawa[bp]an|kunci|jawab|cevap|yanıt|javob|cavab|svar|đáp án"
    r"|ответ|відповідь|отговор|жауа[пб]ы?|απάντηση"
    r"|תשובה|پاسخ|(?:ال)?جواب|(?:ال)?[إا]جابة|उत्तर|উত্তর|คำตอบ|เฉลย|정답|正解|正答|解答|(?:正确|正確|参考|參考|标准|標準)?答案|答え?"
)
CORRECT = (
    r"corr?ec?t[aoe]?|corrett[ao]|certa|esatta|giusta|exacte|bonne|richtige?|korrekte|juiste|poprawna|prawidłowa|správná"
    r"|helyes|(?:yang )?(?:benar|tepat)|doğru|to.?g.?ri|rätt|đúng|(?:правильн|верн|вірн)(?:ый|ий|ая?|о)|дұрыс|σωστή"
    r"|נכונה|(?:ال)?صح[يی]حة?|درست|सही|সঠিক|正确|正確"
)
OPTION = r"option|choice|letter|letra|lettre|alternativa|opci[óo]n|opção|opzione|вариант|варіант|گزینه"
KEY = re.compile(
    r"(?:explanation: ?)?(?=(?:(?:choice|option|answer) )?(?-i:\(?[A-J]\)?) is "
    r"(?:(?:the )?(?:correct|best|right(?= answer| option))(?: answer| option)?|the answer)"
    r"(?:[.:]|$| because))(?:answer )?"
    r"|(?:explanation: ?)?(?:[^\w\s\"“'‘]{1,3} ?)?(?:(?:the|la|die) )?"
    rf"(?:(?:right|best|suggested|{CORRECT}) )?"
    r"(?:answer(?: (?:key|option|choice)(?=: ?(?-i:\(?[A-J]\)?)\.?$))?(?:\(s\))?"
    r"|(?<=correct )(?:answers|options?|choice|response)|ans|key|correct[ao]?"
    rf"|sol(?:ution|ución|uzione)?|lösung|clave|chọn(?: đáp án)?|(?:{OPTION}) (?:{CORRECT})"
    rf"|(?:{ANSWER})(?: (?:{CORRECT}))?)"
    r"(?: (?:is|are|es|est|ist|é|è|là|adalah)\b:?|[】\]][:：]?|[是为為][:：]?(?=\s*[A-H])|\s*[:：.=»→⇒➔➜➡►–—-]+>?"
    r"| ?\[[=+:]\]:?"
    r"|(?= (?-i:\(?[A-JА-Д]\)?\.?$|\([A-Ja-j1-9](?:[)*]| ?[,&/+]| and | or )))"
    r"|(?<=[案解답])(?=[A-H①-⑤]))\s*",
    re.IGNORECASE,
)
_OTHER_USE = re.compile(r"(?:\W*|the |la |die )(?:key|sol|lösung|clave|kunci|chọn)|correct\W*$", re.IGNORECASE)
_LONE_LABEL = re.compile(r"(?:Option )?\(?(?:[A-Ja-j1-9](?:[.),]|$)|[A-J] [A-Z&–—-]|[A-J]{2,4}$|True|False)")
_LIST = re.compile(r"\d{1,4}\W{0,3}[A-Ea-eА-Да-д]\W{1,4}\d|\d{1,4} ?[-–—~～]+ ?\d{1,4}\W{0,3}[A-E]")
KEY_ALONE = ("answer", "correct answer", "show answer", "view answer", "reveal answer")


def is_key(opening: str, rest: str) -> bool:
    """A sentence may wrap just before "solution." or "answer.", and "Key:" may head a legend."""
    if _LIST.match(rest):
        return False
    if opening[:1].islower() and ":" not in opening:
        return len(rest) < 5 and bool(rest) and not opening.endswith(". ")
    return not _OTHER_USE.match(opening) or bool(_LONE_LABEL.match(rest))
