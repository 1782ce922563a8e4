"""Read a line that states an answer, and give it to a question unless it could be read two ways."""

import re
from dataclasses import dataclass

from ..choices import comparable
from .key_lines import KEY, OPTION
from .labels import LABEL, PLACES, find_label
from .pieces import HEADINGS, Piece
from .question import Question
from .roman import has_roman_labels, spell_with_letter
from .text import Text

SEVERAL = ("select_several", "its answer names more than one option")
_TRUTH = {"true": 0, "t": 0, "false": 1, "f": 1}
_MARK = re.compile(
    rf"(?:(?i:(?:(?:la|a(?= alt| letra| opç)) )?(?:{OPTION})) )?([(\[（\"“] ?)?({LABEL}|\d(?![.,]\d))"
    r"(?:\s*([.):\]）】。．\"”]|[–—-](?=\s))|(?=\s|$|[,/&;，、；【]|解析))\s*"
)
_JOINED = re.compile(r"[A-HА-Д]{2,5}(?=[.)。]?$|[\t。【]| ?解析| \(| [–—-] )")
_SECOND_MARK = re.compile(
    r"(?:(?:and|or|&|,|/|;|\+)\s*)+\(?(?:[A-J]|[b-j]|a(?! \w)|\d)\b(?![-.]\s?[a-z]| is\b| are\b)"
    r"|\d[,;] ?[B-DБ-Гb-dб-г] ?[-–—] ?\d"  # the pairs of a matching question
    r"|\(?[A-JА-Д]\)?(?: [A-JА-Д])*$"
    r"|(?:[,;/，、；和]|(?:[yeiиі]|et|und|dan|và|ve|și|en|oraz|та|или|o|ou|oder) |و) ?\(?(?:[A-Ha-hА-Еа-е\d]|[بجد])"
    r"(?:[.),;，、。]|$| \w{1,4} \w\W?$)"
)
_AGE = re.compile(r"\d+[- ]*(?:year|yr|month|week|day|hour)s?[- ]*old", re.IGNORECASE)
_DENIAL = re.compile(  # "Wrong dosage" only opens an option or an explanation
    r"is (?:incorrect|wrong|not)\b|not correct\b|(?:incorrect|wrong)\b"
    r"(?! (?!(?:because|as|since|for|due|in|answer|option|choice|statement|the|this|it|an?)\b)(?-i:[a-z]))",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?<=\w)[.:] |\n| [–—-] ")
_EXPLANATION = re.compile(r"(?:^|(?<=[\n. ]))(?:Explanation|Rationale|Discussion|EXPLANATION|解析)\s*(?:[:：]|\n|$)\s*")


@dataclass(slots=True)
class Answer:
    said: str  # all that the line says after its number and "Answer:"
    label: str  # of the option; empty where it gives only words
    form: str  # `stated` (Answer: B), `marked` (B. or B alone), `loose` (B, then words) or `words`
    rest: str
    stop: int  # the piece after it

    @property
    def is_firm(self) -> bool:
        """Whether it could not as well be the start of a sentence."""
        return self.form in ("stated", "marked") or (self.form == "loose" and self.rest[:1].isupper())

    @property
    def truth(self) -> int | None:
        """0 for true and 1 for false, if that is what it says."""
        return _TRUTH.get(re.split(r"[.,:;(]| [–—-] ", self.said[:12], maxsplit=1)[0].strip().lower())


def read_answer(pieces: list[Piece], at: int) -> Answer | None:
    """Read `12. B`, `12. Answer: B` or `Question 12` with `Answer: B` below it; or an answer line by itself."""
    piece, stop = pieces[at], at + 1
    said, is_stated = piece.rest, piece.kind == "key" or piece.style == "answer"
    for _ in range(2):
        if not said and stop < len(pieces) and pieces[stop].kind not in ("number", *HEADINGS):
            below = pieces[stop]
            if is_stated or below.kind == "key" or (len(below.text) == 1 and piece.style != "q"):
                said, stop = below.text, stop + 1
        if key := KEY.match(said):
            said, is_stated = said[key.end() :], True
    if not said:
        return None
    if _JOINED.match(said) and (is_stated or len(said) < 6):
        return Answer(said, said[0], "stated" if is_stated else "marked", f", {said[1:2]}", stop)
    mark = _MARK.match(said)
    if not mark or _DENIAL.match(said, mark.end()):
        is_truth = said.rstrip(".").lower() in _TRUTH
        return Answer(said, "", "stated" if is_stated else "marked" if is_truth else "words", said, stop)
    label, rest = mark[2], said[mark.end() :]
    is_marked = mark[3] or not rest or said[1:2] == "\t" or _SECOND_MARK.fullmatch(rest)
    form = "stated" if is_stated else "marked" if is_marked else "loose"
    # "A 54-year-old man", "A raised troponin" and "C. difficile" are not answers.
    if form == "loose" and (not label.isupper() or _AGE.match(rest)):
        return Answer(said, "", "words", said, stop)
    if form == "marked" and mark[3] == "." and not mark[1] and rest and not rest[0].isupper() and label.isupper():
        form = "loose"
    return Answer(said, label, form, rest, stop)


def _with_letter(answer: Answer, question: Question) -> Answer:
    """Where the options have Roman numerals, the same answer with a letter for its numeral."""
    if not has_roman_labels(question.option_pieces) or (said := spell_with_letter(answer.said)) == answer.said:
        return answer
    return Answer(said, said[1:2], answer.form, said[3:].strip(), answer.stop)


def position_of(answer: Answer, question: Question) -> int | None:
    """The option that an answer names, by its label or its words."""
    answer = _with_letter(answer, question)
    if not answer.label or answer.rest or answer.label.isdecimal() or answer.label in "TF":
        texts = [comparable(option) for option in question.options]
        if texts == ["true", "false"] and answer.truth is not None:
            return answer.truth
        is_numbered = any(piece.kind == "number" for piece in question.option_pieces)
        for said in (comparable(answer.said), comparable(_CLAUSE_END.split(answer.said, maxsplit=1)[0])):
            if texts.count(said) == 1 and not (said == answer.label.lower() and (is_numbered or said.isalpha())):
                return texts.index(said)
    if not answer.label:
        return None
    mark = int(answer.label) if answer.label.isdecimal() else PLACES[answer.label]
    marks = [piece.mark for piece in question.option_pieces]
    position = marks.index(mark) if mark in marks else mark - 1 if not marks or marks[0] < 2 else -1
    printed = [piece.letter for piece in question.option_pieces]
    if answer.label in PLACES and printed and all(printed) and (marks[0] < 2 or answer.label in printed):
        if (named := find_label(answer.label, printed)) is None:
            return None
        position = named
    is_word = answer.label in "AaIАаВв" or answer.label.isdecimal()
    if is_word and answer.said[1:2] == " " and answer.rest[:1].isalnum() and not answer.rest[0].isupper():
        quoted = (comparable(option) for option in question.options[position : position + 1])
        goes_on = comparable(answer.rest).startswith((*quoted, "is ", "because ", "and ", "or "))
        if not goes_on and not _SECOND_MARK.fullmatch(answer.rest):
            return None  # "A beta blocker", "2 weeks"
    return position


def give_answer(text: Text, question: Question, answer: Answer, at: int, stop: int) -> bool:
    """Set the key, and the explanation that runs up to `stop`. Return whether the answer named an option."""
    if not question.options and answer.truth is not None:
        question.options = ["True", "False"]
    answer = _with_letter(answer, question)
    position = position_of(answer, question)
    if position is None:
        return False
    if doubt := _find_doubt(text.pieces, answer, question, position):
        question.refuse(*doubt)
    is_quote = comparable(answer.rest) in map(comparable, question.options)
    is_quote = is_quote or comparable(answer.said) in map(comparable, question.options) or len(answer.rest) < 3
    explanation = text.join("" if is_quote else answer.rest, text.pieces[answer.stop : stop])
    for option in question.options[position : position + 1]:  # the answer line may quote it
        quote, body = option.rstrip("."), explanation.removeprefix("(")
        if body.startswith(quote) and (end := re.match(r"\)?(?:[.:]|\s*(?=\n|$|Explanation))", body[len(quote) :])):
            explanation = body[len(quote) + end.end() :]
    question.key = position
    question.explanation = _EXPLANATION.sub("", explanation.strip(), count=1) or question.explanation
    question.pages = list(dict.fromkeys(question.pages + text.pages(at, stop)))
    return True


def _find_doubt(pieces: list[Piece], answer: Answer, question: Question, position: int) -> tuple[str, str] | None:
    texts = [comparable(option) for option in question.options]
    if question.key not in (None, position):
        return "ambiguous_key", "it has two different answers"
    if not answer.label or not 0 <= position < len(texts):
        return None
    if answer.label.isdecimal() and not answer.rest and position != int(answer.label) - 1 < len(texts):
        return "ambiguous_key", "its answer could be an option's place or another option's text"
    rest = comparable(answer.rest)
    if comparable(answer.said) == texts[position]:
        return None
    quotes = rest.startswith(texts[position])
    if _SECOND_MARK.match(answer.rest[len(texts[position]) :].lstrip(". ") if quotes else answer.rest):
        return SEVERAL
    for below in pieces[answer.stop : answer.stop + 1]:
        if below.kind == "letter" and below.mark > position + 1 and comparable(below.rest) in texts:
            return SEVERAL
    if not quotes and comparable(_CLAUSE_END.split(answer.rest, maxsplit=1)[0].strip("()")) in texts:
        return "ambiguous_key", "its answer gives one option's letter and another's text"
    return None
