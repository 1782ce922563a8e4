"""Rewrite the compact forms of a list of answers, and its heading in any language, as one entry a line."""

import re
from dataclasses import replace
from itertools import groupby

from ..documents.line import Line
from .key_labels import spell_out_keys
from .key_lines import ANSWER, CORRECT
from .labels import LABEL

FEWEST_ENTRIES = 6  # fewer may be the answer to one matching question: "1-b, 2-c, 3-a"
FEWEST_UNTITLED_DIGITS = 10
_TITLE = re.compile(
    rf"[【\[]?(?:(?:{CORRECT}|правильные|правильні|bảng) )?(?:answers?(?: keys?)?|respuestas|soluciones"
    r"|réponses|corrigé"
    r"|respostas|risposte|soluzioni|lösungen|antworten|(?:klucz )?odpowiedzi|cevap anahtarı|cevaplar|javoblar"
    r"|(?:(?:эталоны?|ключи?) )?ответ(?:ы|ов)|ключи?|(?:еталони )?відповід(?:і|ей)|الإجابات|پاسخنامه"
    rf"|{ANSWER})(?: (?:{CORRECT})s?)?(?![^\W\d])[】\]]?\s*[:：.]?\s*",
    re.IGNORECASE,
)
_GAP = r"(?i:anulada|annulée|nula|bonus|cancell?ed|deleted|iptal|dropped|n/a|no (?:answer|option|key))|[Xx*?#–—-]"
_BETWEEN = r"[\s,;|.，、；。]{0,9}"
_CELL = re.compile(
    rf"(?:(?i:câu|soru|вопрос|questão) ?)?(\d{{1,4}})[\s.):=．、：–—-]{{0,4}}[(（]?([A-H]{{2,5}}|{_GAP}|{LABEL})"
    rf"(?![^\W\d])[)）]?{_BETWEEN}"
)
_RANGE = re.compile(
    rf"(\d{{1,4}}) ?[-–—~～－]{{1,3}} ?(\d{{1,4}})[\s.:：．、)]{{0,4}}((?:[A-H][ ,，、]?){{2,50}}){_BETWEEN}"
)
_DIGIT_CELL = re.compile(
    rf"(?:Q\.? ?)?(\d{{1,4}})(?:[.):]?\s{{0,3}}[(\[]({_GAP}|[1-5](?: ?[,&/] ?[1-5]){{0,4}})[)\]]"
    rf"|(?: ?[:=–—-] ?|[.)]\s)({_GAP}|[1-5](?:[&/][1-5]){{0,4}})(?![.,]?\w(?!\d{{0,3}}[:=–—-]))){_BETWEEN}"
)
_NO_ROW = re.compile(r"\(?[A-Za-z][.)]|\D{60}")  # an option or prose, told apart at little cost
_CUT_ENTRY = re.compile(r"(?<=\s)(\d{1,4})[.):-]?(?: (?i:no))?$")
_NUMBERS = re.compile(r"[^\d\t]{0,20}\s?((?:\d{1,4}\.?(?:\s+|$)){3,})")
_KEY_FIRST = re.compile(r"[(（【\[]\s{0,3}([A-HＡ-Ｅ]{1,5})\s{0,3}[)）】\]] ?(\d{1,4})(?:\.(?!\d)|[．、]) ?(?=\S)")
_KEY_SECOND = re.compile(r"(\d{1,4})[.．、] ?[(（]\s{0,3}([A-HＡ-Ｅ]{1,5})\s{0,3}[)）] ?(?=[^(（]*[?？]$)")

Entries = list[tuple[int, str]]


def spread_key_rows(lines: list[Line]) -> list[Line]:
    lines = spell_out_keys(_with_keys_in_stems(lines))
    rows = [None if _NO_ROW.match(line.text) else _read_row(line.text) for line in lines]
    _read_digit_rows(lines, rows)
    for at, line in enumerate(lines):
        if rows[at] is None and line.text[:1].isdigit() and _CUT_ENTRY.search(line.text[-10:]):
            _read_wrapped_rows(lines, rows, at)
    for at in range(1, len(lines)):
        if lines[at - 1].text[-1:].isdigit() and (entries := _under_numbers(lines[at - 1].text, lines[at].text)):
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


def _read_wrapped_rows(lines: list[Line], rows: list[Entries | None], start: int) -> None:
    """A list that is set as a paragraph may wrap between a number and its key."""
    read: list[Entries] = []
    carried = ""
    for at in range(start, len(lines)):
        text = carried + lines[at].text
        cut = _CUT_ENTRY.search(text[-10:])
        row = _read_row(text.removesuffix(cut[0]) if cut else text) if text[:1].isdigit() else None
        if not row or (cut and int(cut[1]) != row[-1][0] + 1):
            break
        read.append(row)
        if not cut:
            break
        carried = f"{cut[0]} "
    if len(read) > 1:
        rows[start : start + len(read)] = read


def _read_digit_rows(lines: list[Line], rows: list[Entries | None]) -> None:
    """`1. (3) 2. (4)` or `1-3, 2-4`. Tables of figures look much the same, so no number may be missing or repeated."""
    found = {at: row for at, line in enumerate(lines) if rows[at] is None and (row := _read_digits(line.text))}
    for _, group in groupby(enumerate(found), key=lambda pair: pair[1] - pair[0]):
        block = [at for _, at in group]
        numbers = sorted(number for at in block for number, _ in found[at])
        is_titled = _TITLE.match(lines[block[0]].text) or (block[0] and rows[block[0] - 1] == [])
        is_grid = len(numbers) >= max(FEWEST_UNTITLED_DIGITS, 2 * len(block))
        if (is_titled or is_grid) and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
            rows[block[0] : block[-1] + 1] = [found[at] for at in block]


def _read_digits(text: str) -> Entries:
    if len(text) < 3 or text[-2:].isalpha() or _NO_ROW.match(text):
        return []
    at = title.end() if (title := _TITLE.match(text)) else 0
    entries: Entries = []
    while found := _DIGIT_CELL.match(text, at):
        key, at = found[2] or found[3], found.end()
        entries.append((int(found[1]), f"({key})" if key[0].isdigit() else key))
    return entries if at == len(text) else []


def _under_numbers(above: str, text: str) -> Entries:
    """A row of keys under a row of numbers. The keys may be digits only if the row says that they are answers."""
    numbers = _NUMBERS.fullmatch(above)
    if not numbers:
        return []
    title = _TITLE.match(text)
    keys, marks = text[title.end() if title else 0 :].split(), re.findall(r"\d+", numbers[1])
    key = rf"{LABEL}|[A-H]{{2,5}}|{_GAP}" + ("|[1-9]" if title else "")
    if len(keys) != len(marks) or not all(re.fullmatch(key, each) for each in keys):
        return []
    return list(zip(map(int, marks), keys, strict=True))
