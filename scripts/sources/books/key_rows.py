"""Rewrite the compact forms of a list of answers, and its heading in any language, as one entry a line."""

import re
from dataclasses import replace
from itertools import groupby

from ..documents.line import Line
from .key_lines import ANSWER, CORRECT
from .labels import LABEL

FEWEST_ENTRIES = 6  # fewer may be the answer to one matching question: "1-b, 2-c, 3-a"
_TITLE = re.compile(
    rf"[【\[]?(?:(?:{CORRECT}|правильные|правильні|bảng) )?(?:answers?(?: keys?)?|respuestas|soluciones"
    r"|réponses|corrigé"
    r"|respostas|risposte|soluzioni|lösungen|antworten|(?:klucz )?odpowiedzi|cevap anahtarı|cevaplar|javoblar"
    r"|(?:(?:эталоны?|ключи?) )?ответ(?:ы|ов)|ключи?|(?:еталони )?відповід(?:і|ей)|الإجابات|پاسخنامه"
    rf"|{ANSWER})(?: (?:{CORRECT})s?)?(?![^\W\d])[】\]]?\s*[:：.]?\s*",
    re.IGNORECASE,
)
_GAP = r"(?i:anulada|annulée|nula|bonus|cancell?ed|deleted|iptal)|[Xx*?#–—-]"
_BETWEEN = r"[\s,;|.，、；。]{0,9}"
_CELL = re.compile(
    rf"(?:(?i:câu|soru|вопрос|questão) ?)?(\d{{1,4}})[\s.):=．、：–—-]{{0,4}}[(（]?([A-H]{{2,5}}|{_GAP}|{LABEL})"
    rf"(?![^\W\d])[)）]?{_BETWEEN}"
)
_RANGE = re.compile(
    rf"(\d{{1,4}}) ?[-–—~～－]{{1,3}} ?(\d{{1,4}})[\s.:：．、)]{{0,4}}((?:[A-H][ ,，、]?){{2,50}}){_BETWEEN}"
)
_NUMBERS = re.compile(r"[^\d\t]{0,20}\s?((?:\d{1,4}\.?(?:\s+|$)){3,})")
_KEY_FIRST = re.compile(r"[(（【\[]\s{0,3}([A-HＡ-Ｅ]{1,5})\s{0,3}[)）】\]] ?(\d{1,4})(?:\.(?!\d)|[．、]) ?(?=\S)")
_KEY_SECOND = re.compile(r"(\d{1,4})[.．、] ?[(（]\s{0,3}([A-HＡ-Ｅ]{1,5})\s{0,3}[)）] ?(?=[^(（]*[?？]$)")

Entries = list[tuple[int, str]]


def spread_key_rows(lines: list[Line]) -> list[Line]:
    lines = _with_keys_in_stems(lines)
    rows = [_read_row(line.text) for line in lines]
    for at in range(1, len(lines)):
        if entries := _under_numbers(lines[at - 1].text, lines[at].text):
            rows[at - 1], rows[at] = [], entries
    spread: list[Line] = []
    for _, group in groupby(zip(lines, rows, strict=True), key=lambda pair: pair[1] is None):
        block = list(group)
        numbers = [number for _, row in block for number, _ in row or []]
        is_list = len(set(numbers)) >= FEWEST_ENTRIES
        for line, row in block:
            if not is_list or row is None:
                spread.append(line)
                continue
            texts = [f"{number}. {key}" for number, key in row if not re.fullmatch(_GAP, key)]
            if _TITLE.match(line.text) and (not row or row[0][0] == 1):
                texts.insert(0, "Answers")
            spread += [replace(line, text=text, marked=(), is_wrapped=False, heading=0) for text in texts]
    return spread


def _with_keys_in_stems(lines: list[Line]) -> list[Line]:
    """`(B) 1. Which` would read as an option and `1. (B) Which…?` as an answer. `1. 【B】Which` reads as neither."""
    moved = {}
    for at, line in enumerate(lines):
        if found := _KEY_FIRST.match(line.text):
            moved[at] = f"{found[2]}. 【{found[1]}】{line.text[found.end() :]}"
        elif found := _KEY_SECOND.match(line.text):
            moved[at] = f"{found[1]}. 【{found[2]}】{line.text[found.end() :]}"
    apart = [at for at in moved if at + 1 not in moved]
    if len(apart) < max(FEWEST_ENTRIES, 0.9 * len(moved)):
        return lines
    return [replace(line, text=moved[at], marked=()) if at in moved else line for at, line in enumerate(lines)]


def _read_row(text: str) -> Entries | None:
    """The entries of a line that holds nothing else but a title: `1-б, 2-а` or `1-5 BCDAB`."""
    at = title.end() if (title := _TITLE.match(text)) else 0
    entries: Entries = []
    while at < len(text):
        if found := _RANGE.match(text, at):
            numbers, keys = range(int(found[1]), int(found[2]) + 1), re.findall("[A-H]", found[3])
            if len(numbers) != len(keys):
                keys = found[3].split()  # some have several letters
            if len(numbers) == len(keys):  # or else any of them may have slipped
                entries += zip(numbers, keys, strict=True)
        elif (found := _CELL.match(text, at)) and not (found[2] in "-–—" and text[found.end(2) :][:1].isdigit()):
            entries.append((int(found[1]), found[2]))
        else:
            return None
        at = found.end()
    return entries


def _under_numbers(above: str, text: str) -> Entries:
    """A row of keys under a row of numbers. The keys may be digits only if the row says that they are answers."""
    numbers = above[-1:].isdigit() and _NUMBERS.fullmatch(above)
    if not numbers:
        return []
    title = _TITLE.match(text)
    keys, marks = text[title.end() if title else 0 :].split(), re.findall(r"\d+", numbers[1])
    key = rf"{LABEL}|[A-H]{{2,5}}|{_GAP}" + ("|[1-9]" if title else "")
    if len(keys) != len(marks) or not all(re.fullmatch(key, each) for each in keys):
        return []
    return list(zip(map(int, marks), keys, strict=True))
