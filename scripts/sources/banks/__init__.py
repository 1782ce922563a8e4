"""Questions from a table, in the layouts of MedQA, MedMCQA, MMLU and people's own sheets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from ...core import Rejected, Row, UsageError
from ..choices import LETTERS, new_question
from ..decode import TextFile
from ..record import Record, column_name
from ..source import Part, read_records
from ..tables import cell_text, is_table
from .keys import KeyColumn

STEMS = ("question", "question_text", "question_stem", "stem", "prompt", "questions", "vignette")
LEADS = ("vignette", "case", "clinical_case", "scenario", "stem", "context")  # come before the question proper
KEYS: tuple[str, ...] = (
    "answer_idx",
    "answer_index",
    "cop",
    "correct_key",
    "answer_key",
    "answerkey",
    "key",
    "correct_answer",
)
KEYS += ("correctanswer", "correct_option", "correct_choice", "right_answer", "correct", "answer", "ans", "label")
EXPLANATIONS = ("explanation", "exp", "rationale", "explanations", "reasoning", "feedback", "full_answer", "solution")
CHAPTERS = ("chapter", "subject_name", "subject", "specialty", "speciality", "topic", "category", "section")
NUMBERS = ("question_no", "question_number", "q_no", "no", "number", "num")
IDS = ("source_id", "id", "question_id", "qid", "q_id")
_OPTION_COLUMN = re.compile(r"(?:op|opt|option|choice|answer|ending)_?([a-j]|\d\d?)|([a-j]|\d)")
_LABEL = re.compile(r"\s*\(?([A-Za-z])[.):]\s+")
_KEY_LIKE = re.compile(r"\s*\(?([A-Ja-j]|\d)[.)]?\s*")


def is_bank(file: TextFile) -> bool:
    """A `.txt` that is really a table, such as Excel's tab-separated "Unicode Text"."""
    return is_table(file, frozenset(STEMS))


def read_bank(
    part: Part, *, column: str | None = None, key_column: str | None = None, key_base: int | None = None
) -> Iterator[Row | Rejected]:
    stems = (column_name(column),) if column else STEMS
    keys = (column_name(key_column),) if key_column else KEYS
    names = frozenset([*stems, "correct_answer", "answer", "option_a", *(keys if key_column else ())])
    records = list(read_records(part, names))
    if any("1" in record.fields and names.isdisjoint(record.fields) for record in records[:1]):
        records = _name_columns(records)
    sound = [record for record in records if not record.fault]
    present = {name for record in sound for name in record.fields}
    for wanted, setting in ((stems, "column"), (keys, "key_column")):
        if sound and present.isdisjoint(wanted):
            raise UsageError(
                f'{sound[0].where}: no column is named "{wanted[0] if wanted is stems else "answer"}" or the like, '
                f"among {', '.join(list(sound[0].fields)[:12])}. Name it with --set {setting}=NAME."
            )
    options = [_options(record.fields) for record in records]
    first = next((labels[0][0] for record in sound if (labels := _option_columns(tuple(record.fields)))), "")
    base = key_base if key_base is not None else int(first) if first in ("0", "1") else None
    columns = [KeyColumn(name, records, options, base) for name in keys if name in present]
    for at, record in enumerate(records):
        if record.fault:
            yield Rejected("unreadable", f"{record.where}: {record.fault}.")
        elif len(options[at]) < 2:
            yield Rejected("unreadable", f"{record.where}: no options found, as columns A, B, … or an `options` list.")
        else:
            yield _question(record, stems, options[at], [column.read(at) for column in columns])


def _question(record: Record, stems: tuple[str, ...], options: list[str], keys: list[int | Rejected]) -> Row | Rejected:
    def first(names: tuple[str, ...]) -> str:
        return next((text for name in names if (text := cell_text(record.fields.get(name)).strip())), "")

    found = {key for key in keys if isinstance(key, int)}
    if len(found) > 1:
        return Rejected("ambiguous_key", f"{record.where}: its key columns name different options.")
    if not found:
        return next(key for key in keys if isinstance(key, Rejected))
    stem, lead = first(stems), first(LEADS)
    return new_question(
        record.where,
        (stem if lead in stem else f"{lead}\n\n{stem}"),
        options,
        found.pop(),
        first(EXPLANATIONS),
        source_id=first(IDS),
        chapter=first(CHAPTERS),
        number=first(NUMBERS),
        pages=[int(page) for page in re.findall(r"\d{1,6}", first(("source_pages", "pages", "page")))],
    )


def _options(fields: dict[str, Any]) -> list[str]:
    listed = next((fields[name] for name in ("options", "choices", "answers") if fields.get(name)), None)
    if isinstance(listed, str):
        with suppress(orjson.JSONDecodeError):
            listed = orjson.loads(listed)
    if isinstance(listed, str):
        listed = [line for line in listed.splitlines() if line.strip()]
    if isinstance(listed, list) and all(isinstance(item, dict) for item in listed):
        labels = [item.get("key") or item.get("label") or LETTERS[at % 26] for at, item in enumerate(listed)]
        listed = {str(label): item.get("value", item.get("text")) for label, item in zip(labels, listed, strict=True)}
    if isinstance(listed, dict):
        listed = listed.get("text") or _in_label_order({column_name(str(name)): text for name, text in listed.items()})
    texts = [cell_text(item).strip() for item in (listed if isinstance(listed, list) else _in_label_order(fields))]
    while texts and not texts[-1]:
        texts.pop()
    labels = [_LABEL.match(text) for text in texts]
    if all(label and label[1].upper() == letter for label, letter in zip(labels, LETTERS, strict=False)):
        return [_LABEL.sub("", text, count=1) for text in texts]
    return texts


def _in_label_order(fields: dict[str, Any]) -> list[Any]:
    """A label that is skipped leaves a gap, so that later options do not slide under another letter."""
    names = dict(_option_columns(tuple(fields)))
    if not names or len({label.isdigit() for label in names}) > 1:
        return []
    numbered = range(0 if "0" in names else 1, 27)
    labels = map(str, numbered) if min(names).isdigit() else LETTERS.lower()
    return [fields.get(names.get(label, "")) for label in labels]


@lru_cache(maxsize=64)
def _option_columns(names: tuple[str, ...]) -> list[tuple[str, str]]:
    return sorted((found[1] or found[2], name) for name in names if (found := _OPTION_COLUMN.fullmatch(name)))


def _name_columns(records: list[Record]) -> list[Record]:
    """Without a header, as in MMLU: perhaps a number, the question, its options, the key, perhaps an explanation."""
    rows = [[cell_text(cell) for cell in record.fields.values()] for record in records]
    whole = [row for row in rows if row]

    def mostly(at: int, pattern: re.Pattern[str]) -> bool:
        return sum(at < len(row) and bool(pattern.fullmatch(row[at])) for row in whole) * 2 > len(whole)

    width, stem = max(map(len, whole)), int(mostly(0, re.compile(r"\s*\d+\.?\s*")))
    while width > 1 and not any(row[width - 1 :] and row[width - 1].strip() for row in whole):
        width -= 1
    key = width - 2 if not mostly(width - 1, _KEY_LIKE) and mostly(width - 2, _KEY_LIKE) else width - 1
    if key - stem < 3 or mostly(stem, _KEY_LIKE):
        raise UsageError(
            f"{records[0].where}: without a header, the columns must be the question, its options, the key."
        )
    names = ["no"] * stem + ["question", *LETTERS.lower()[: key - stem - 1], "answer", "explanation"]
    return [
        Record(record.where, dict(zip(names, row, strict=False)), record.fault)
        for record, row in zip(records, rows, strict=True)
    ]
