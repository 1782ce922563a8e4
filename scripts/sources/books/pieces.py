"""What a line of a book looks like by itself: a numbered line, an option, an answer line, a heading or plain text."""

import re
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

from ..documents.line import Line
from .key_lines import KEY, KEY_ALONE, is_key
from .labels import LABEL as LABEL
from .labels import PLACES as PLACES

Kind = Literal["text", "number", "letter", "key", "note", "chapter", "questions", "answers"]
HEADINGS = ("chapter", "questions", "answers")
BOX, BULLET, BARE = "[ ]", "-", "A "  # the styles of options that have no label, or no punctuation after it
WEIGHTED = "~%"  # that of options with their share of the marks, in braces: {~%100% Liver ~%0% Heart}

UNSPACED = "[\u3040-\u30ff\u4e00-\u9fff]"  # Chinese and Japanese
_CAPITAL = "[A-ZÀ-ÖØ-ÞĆČĐİŁŚŞŠŹŻŽЀ-ЯΆ-Ω]"
_QUESTION_WORDS = (
    "quest[ãa]o|pergunta|domanda|quesito|vraag|aufgabe|fråga|spørsmål|spørgsmål|kysymys|pytanie|zadanie|otázka|pitanje"
    "|[îi]ntrebarea|soru|sual|savol|soal|soalan|nomor|câu(?: hỏi)?|вопрос|задание|питання|запитання|завдання|въпрос"
    "|сұрақ|ερώτηση|問題?|问题|题目|문제|문|ข้อ(?:ที่)?|प्रश्न|প্রশ্ন|שאלה|(?:ال)?س[وؤ]ال"
)
_NUMBER = re.compile(
    r"(?P<word>(?:new )?question(?: no| number| id)?|ques|que|q(?:\.? ?no)?|case|mcq|sba|item|problem|pregunta|frage"
    rf"|{_QUESTION_WORDS}|第(?= ?\d+ ?[問题題])|№|[(\[【]q)\s*(?:n[º°]|nr|[.#:№-])?\.?\s*#?"
    r"(?:\d+\.)?(?P<named>\d{1,5})"
    r"(?: ?[問题題])?(?: of \d+)?(?: ?\([\d.,]{1,4} ?[^\W\d]{1,8}\.?\))?"
    r"(?:\s*[.):：．、\]】–—-]+(?!\d)\s*|[:：]|\s+|$|(?<=[問题題]))(?:topic \d+$)?"
    r"|(?P<before_word>\d{1,4})[.-]? ?(?:savol|soru|сұрақ|вопрос|kérdés|feladat|번)(?:[.:)]\s*|$)"
    r"|(?P<answer>answer|ans\.?|solution|(?-i:A)(?=\d+[.:]))\s*(?:to )?(?:question |q)?(?P<answered>\d{1,5})"
    r"\s*(?:[.):–—-]\s*|$)"
    r"|(?:_+ ?|(?P<tick>[*+✓])(?=\(?[1-6][.)] ))?"
    r"(?P<open>[(\[（【#])?(?P<bare>\d{1,5})(?P<close>\.\)|\.-|[ªº°]\)|/(?= \D)|\s?[.):\]–）】．、-])"
    rf"(?:\s+|$|(?=(?-i:{_CAPITAL}(?:[^\W\d]| |$)|\([A-Za-z]\))|[¿«“]|{UNSPACED}|(?<=\.)[^\W\d]{{3}})"
    r"|(?<=[）】．、])|(?<=\))(?=[^\W\d]))"
    r"|[1-9]\d?[.-](?P<dotted>[1-9]\d{0,2})[.)]?\s+(?=(?-i:[A-Z][a-z]|A |[A-J][.)]?$|\(|[A-J][.)] ))"
    rf"|(?P<spaced>\d{{1,4}})(?:\s+(?=(?-i:{_CAPITAL}(?:[a-zß-žа-џά-ώ \t.:)]|$)|\([A-Za-z]\))|¿)"
    r"|\t(?=.{0,30}[a-z]{3}|[A-Z]))",
    re.IGNORECASE,
)
_UNNUMBERED = re.compile(
    rf"(?:question(?: type)?|q|pregunta|frage|{_QUESTION_WORDS})\s*[:：]\)?\s*"
    r"|question$|q[.)]\s+|#q\b:?\s*|<question>\s*",
    re.IGNORECASE,
)
_ID = re.compile(r"[A-Z]{1,4}-?\d[A-Z\d.-]{2,14} (?=\([A-H]\)(?:$| ?\[))")  # T1A01 (C), with its key
_TICK = r"\[[xX✓✔ ]?\]|\([xX ]\)|[☐☑☒✓✔✅√*+=]\ufe0f?|X(?=[a-h]\)| [A-Ha-h]\))"
_LETTER = re.compile(
    rf"(?:[-•○◯o▪●\uf0b7] |-(?=.\)))?(?:(?P<tick>{_TICK}) ?)?(?:(?:Option|Choice) )?"
    rf"(?P<open>[(\[（])?(?P<label>{LABEL})(?P<verdict>:(?i:correct)(?=\)))?"
    r"(?:(?P<close>[.:]\)|\.-|/(?= )| ?[)\]）．、：])\.?\s*"
    rf"|(?P<stop> ?[.:])(?:\s+|$|(?={_CAPITAL}(?:[^\W\d]| )|[\d$+*]|[^\W\dA-Z]{{3}}|{UNSPACED})"
    r"|(?<=[a-h]\.)(?=[a-z]{2}\b|a |[(\"“]))"
    rf"|\s?[-–—]\s+|(?P<bare>\s+|$|(?<=[①-⑤Ⓐ-ⓔ])|[-=](?=\w)|(?<=[A-H])(?={UNSPACED})))"
)
_MATH_LETTERS = {chr(a + n) for a in (0x1D400, 0x1D41A, 0x1D434, 0x1D44E, 0x1D468, 0x1D482) for n in range(6)}
_BOX = re.compile(r"(?:- )?(\[[xX✓✔ ]?\]|\([xX ]\)|[☐☑☒])\s*")
_WEIGHT = re.compile(r"(?:[a-h]\. )?\{? ?~ ?%(-?\d{1,3})(?:[.,]\d+)?%\s*")
_ORDINAL = r"\d+|[IVX]+|(?-i:[A-H])|one|two|three|four|five|six|seven|eight|nine|ten"
_CHAPTER = re.compile(rf"(?:chapter|section|part|unit|paper|test|quiz)\s+({_ORDINAL})\b[\s.:–—-]*(.*)", re.IGNORECASE)
_SECTION = re.compile(
    r"(?:(?P<before>.{1,60}?)[\s:–—(-]+)??"
    r"(?:(?P<answers>answers(?: (?:and|&|with) \w+)?|answer keys?(?: (?:and|&|with) \w+)?|solutions|mark scheme|^key)"
    r"|questions)\)?(?:\s*(?:[:–—-]|to|for)\s*(?P<after>.{0,60}))?",
    re.IGNORECASE,
)
_HEADING_WORD = re.compile("answer|question|solution|chapter|section|part |unit |paper|test |quiz|key|scheme")
_ASKS = re.compile(r"\?(?:$| ?\()|\((?:choose|select|pick) ", re.IGNORECASE)
_SMALL_WORDS = {"and", "of", "the", "in", "to", "for", "with", "&"}
_NO_TITLE = ("explanation", "options", "rationale", "discussion", "reference", "solution", "choices")


@dataclass(slots=True, eq=False)
class Piece:
    """A line, or a part of a line that holds several options or answers."""

    text: str
    line: Line
    kind: Kind = "text"
    rest: str = ""  # after the marker; a heading's title
    style: str = ""  # of its marker, such as `1)` or `(a)`
    mark: int = 0  # the marker's number; A is 1
    label: str = ""  # a chapter's number
    is_ticked: bool = False
    letter: str = ""  # an option's label, as printed
    offset: int = 0  # in its line

    @property
    def after_gap(self) -> bool:
        return self.line.after_gap and not self.offset


def parse(text: str, line: Line, offset: int = 0) -> Piece:
    piece = _parse(text, line)
    piece.offset = offset
    return piece


def looks_like_title(text: str) -> bool:
    words = text.split()
    return 0 < len(words) <= 7 and text[0].isupper() and (text[-1].isalnum() or text[-1] == ")")


def _parse(text: str, line: Line) -> Piece:
    if len(text) < 100 and _HEADING_WORD.search(lowered := text.lower()):
        if lowered in KEY_ALONE:
            return Piece(text, line, "key")
        if heading := _parse_heading(text, line):
            return heading
    if text[1:3] == ". " and text[0] in "ABCDEabcde" and (piece := _parse_option(text, line)):
        return piece  # the commonest line of all, which none of the patterns below can match
    if found := _NUMBER.match(text):
        number = found["bare"] or found["named"] or found["answered"] or found["dotted"] or found["spaced"]
        number, is_named = number or found["before_word"], found["word"] or found["before_word"]
        style = "q" if is_named else "answer" if found["answer"] else "1.1" if found["dotted"] else "1"
        style = f"{found['open'] or ''}{style}{(found['close'] or '').strip()}"
        return Piece(text, line, "number", text[found.end() :], style, int(number), is_ticked=bool(found["tick"]))
    if _ID.match(text):
        return Piece(text, line, "number", text, "q:")
    if found := _UNNUMBERED.match(text):
        return Piece(text, line, "number", text[found.end() :], "q:type" if "type" in found[0].lower() else "q:")
    if (found := KEY.match(text)) and is_key(found[0], text[found.end() :]):
        return Piece(text, line, "key", text[found.end() :])
    if piece := _parse_option(text, line):
        return piece
    if line.heading and looks_like_title(text.lstrip("0123456789.: ")) and not text.lower().startswith(_NO_TITLE):
        return Piece(text, line, "chapter", text)
    return Piece(text, line, "text", text)


def _parse_option(text: str, line: Line) -> Piece | None:
    if found := _WEIGHT.match(text):
        return Piece(text, line, "letter", text[found.end() :].rstrip("} "), WEIGHTED, is_ticked=int(found[1]) > 0)
    if text[0] in _MATH_LETTERS and text[1:2] in (")", "."):  # the label was typed inside an equation
        text = normalize("NFKC", text[0]) + text[1:]
    found = _LETTER.match(text)
    if (
        found
        and not (found["label"] in "xX" and _BOX.match(text))
        and not (found["bare"] is not None and (found["tick"] or found["open"] or found.start("label")))
    ):
        label, is_bare = found["label"], found["bare"] is not None
        close = " " if is_bare else (found["close"] or found["stop"] or "-").strip()
        close = ")" if close == ":)" else close
        style = f"{found['open'] or ''}{'a' if label.islower() else 'A'}{close}"
        is_ticked = bool(found["verdict"] or (found["tick"] or "").strip("[]() ☐"))
        # A bare label may as well be a word, so its line stays text until a run of options claims it.
        kind: Kind = "text" if is_bare else "letter"
        return Piece(text, line, kind, text[found.end() :], style, PLACES[label], is_ticked=is_ticked, letter=label)
    if found := _BOX.match(text):
        return Piece(text, line, "letter", text[found.end() :], BOX, is_ticked=bool(found[1].strip("[]() ☐")))
    if text[:2] in ("- ", "• ", "* ", "○ "):
        return Piece(text, line, "text", text[2:], BULLET)
    return None


def _parse_heading(text: str, line: Line) -> Piece | None:
    kind: Kind = "chapter"
    title = text
    if section := "best answer" not in text.lower() and _SECTION.fullmatch(text):
        title = (section["before"] or section["after"] or "").strip()
        is_titled = all(word[0].isupper() or not word[0].isalpha() or word in _SMALL_WORDS for word in title.split())
        is_item = _NUMBER.match(text) or _LETTER.match(text) or (section["before"] and text.endswith(" questions"))
        if KEY.match(text) and section["after"]:
            return None
        if not line.heading and (not is_titled or text[0].islower() or text[-1] == "." or is_item):
            return None
        if _ASKS.search(text) or (_NUMBER.match(text) and not section["answers"] and len(text) > 40):
            return None
        kind = "answers" if section["answers"] else "questions"
    chapter = _CHAPTER.fullmatch(title)
    if chapter and sum(word.islower() and word not in _SMALL_WORDS for word in chapter[2].split()) <= 4:
        is_plain = title[0].isupper() and not chapter[2][:1].islower() and title[-1] not in ".,)?" and "\t" not in title
        if line.heading or is_plain:
            return Piece(text, line, kind, chapter[2], label=chapter[1].lower())
    return Piece(text, line, kind, title) if section else None
