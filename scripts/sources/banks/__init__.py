"""Multiple-choice questions from a table, in the layouts of published banks and of people's own sheets."""

import html
import re
from collections.abc import Iterator
from typing import Any

from ...core import Rejected, Row, UsageError
from ..cells import IMAGES, PASSAGES, find_image, passage_text
from ..choices import new_question
from ..decode import TextFile
from ..nested import flatten
from ..record import Record, column_name
from ..source import InMemory, Part, read_records
from ..tables import cell_text, is_table
from .columns import CHAPTERS, EXPLANATIONS, IDS, KEYS, LEADS, NUMBERS, OTHER_KEYS, OTHER_STEMS, STEMS, name_columns
from .keys import KeyColumn, marked_key
from .labels import split_options, without_bare_labels, without_copy
from .options import Options, find_options, from_distractors, option_columns

HEADER_NAMES = ("correct_answer", "answer", "option_a")
_PAGES = ("source_pages", "pages", "page")
_ENTITY = re.compile(r"&#?\w{2,8};")
_ANSWER_PROMPT = re.compile(r"\s(?:answer|答案|答え)[:：]\Z", re.IGNORECASE)


def is_bank(file: TextFile) -> bool:
    """A `.txt` that is really a table, such as Excel's tab-separated "Unicode Text"."""
    return is_table(file, frozenset([*STEMS, *HEADER_NAMES]), fewest_columns=3)


def read_bank(
    part: Part, *, column: str | None = None, key_column: str | None = None, key_base: int | None = None
) -> Iterator[Row | Rejected]:
    stems = (column_name(column),) if column else STEMS
    named_key = [column_name(key_column)] if key_column else []
    names = frozenset([*stems, *HEADER_NAMES, *named_key])
    records = list(flatten(read_records(part, names), may_split=not isinstance(part, InMemory)))
    if any("1" in record.fields and names.isdisjoint(record.fields) for record in records[:1]):
        records = name_columns(records)
    present = {name for record in records for name in record.fields}

    def among(wanted: tuple[str, ...] | list[str]) -> list[str]:
        return [name for name in wanted if name in present]

    # An `input` beside an `instruction` is only a part of the question.
    if not (stem_names := among(stems) or among(() if column or "instruction" in present else OTHER_STEMS)):
        _refuse(records, stems[0], "column")
    keys = among(named_key) if named_key else among(KEYS) or among(OTHER_KEYS)
    read = [_stem_and_options(record, stem_names, keys) for record in records]
    options = [found for _, found in read]
    if not keys and (named_key or all(found.marked is None for found in options)):
        _refuse(records, key_column or "answer", "key_column")
    _strip_bare_labels(records, options)
    columns = [KeyColumn(name, records, options, key_base) for name in keys]
    leads = [among(LEADS), among(PASSAGES), among(("text",))]
    details = [among(wanted) for wanted in (EXPLANATIONS, IDS, CHAPTERS, NUMBERS, _PAGES)]
    may_need_image = "text_only" in present or not IMAGES.isdisjoint(present)
    for at, (record, (stem, found)) in enumerate(zip(records, read, strict=True)):
        if record.fault:
            yield Rejected("unreadable", f"{record.where}: {record.fault}.")
        elif may_need_image and (image := find_image(record)):
            yield image
        elif len(found.texts) < 2:
            yield Rejected("unreadable", f"{record.where}: no options found, as columns A, B, … or an `options` list.")
        elif isinstance(key := _agreed_key(record.where, found, [column.read(at) for column in columns]), Rejected):
            yield key
        else:
            explanation, source_id, chapter, number, pages = (_first(record.fields, wanted) for wanted in details)
            yield new_question(
                record.where,
                _with_passage(record.fields, stem, leads),
                found.texts,
                key,
                explanation,
                source_id=source_id,
                chapter=chapter,
                number=number,
                pages=[int(page) for page in re.findall(r"\d{1,6}", pages)],
            )


def _refuse(records: list[Record], name: str, setting: str) -> None:
    """Where no record could be read at all, their own faults say more than a missing column."""
    if sound := next((record for record in records if not record.fault), None):
        raise UsageError(
            f'{sound.where}: no column is named "{name}" or the like, '
            f"among {', '.join(list(sound.fields)[:12])}. Name it with --set {setting}=NAME."
        )


def _stem_and_options(record: Record, stems: list[str], keys: list[str]) -> tuple[str, Options]:
    fields = record.fields
    stem = _first(fields, stems)
    try:
        options = find_options(fields)
    except ValueError as fault:
        record.fault = str(fault)
        return stem, Options()
    if len(options.texts) > 1:
        return without_copy(stem, options.texts), options
    if option_columns(tuple(fields))[2]:
        options = from_distractors(fields, _first(fields, keys))
        # Trivia services, which use this layout, write quotation marks and accents as HTML entities.
        stem, *options.texts = (_ENTITY.sub(lambda found: html.unescape(found[0]), t) for t in (stem, *options.texts))
        return stem, options
    before, texts = split_options(_ANSWER_PROMPT.sub("", stem).rstrip())
    if texts and "\n" in texts[-1]:
        record.fault = "its options are inside the question, and more text follows the last one"
    return before, Options(texts)


def _strip_bare_labels(records: list[Record], options: list[Options]) -> None:
    stripped = [without_bare_labels(found.texts) for found in options]
    if sum(map(bool, stripped)) * 2 > len(options):
        for record, found, texts in zip(records, options, stripped, strict=True):
            if not texts and found.texts and found.texts[0].startswith("A "):
                record.fault = "its options are not labelled A, B, … in order, as those of the other rows are"
            found.texts = texts or found.texts


def _agreed_key(where: str, options: Options, keys: list[int | Rejected]) -> int | Rejected:
    if options.marked is not None:
        # Options that were gathered from a right answer and wrong ones have no letters for a key to name.
        keys = [marked_key(where, options.marked), *(keys if options.column else ())]
    faults = [key for key in keys if isinstance(key, Rejected)]
    if several := next((fault for fault in faults if fault.reason == "several_keys"), None):
        return several
    found = {key for key in keys if isinstance(key, int)}
    if len(found) > 1:
        return Rejected("ambiguous_key", f"{where}: its key columns name different options.")
    if found:
        return found.pop()
    return next((fault for fault in faults if fault.reason != "missing_key"), marked_key(where, []))


def _with_passage(fields: dict[str, Any], stem: str, leads: list[list[str]]) -> str:
    """A case opens the stem, and a passage opens both. A `text` that holds the question is a copy, not a passage."""
    whole = stem
    for names in leads:
        for name in names:
            if (lead := passage_text(fields.get(name))) not in whole and not (name == "text" and stem in lead):
                whole = f"{lead}\n\n{whole}"
                break
    return whole


def _first(fields: dict[str, Any], names: list[str]) -> str:
    for name in names:
        if text := cell_text(fields.get(name)).strip():
            return text
    return ""
