"""Read questions from tables and books, and note what only the whole source shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..core import Rejected, Row, UsageError
from ..core.row import OTHER_COLUMNS
from ..sources.banks import is_bank, read_bank
from ..sources.books import read_book
from ..sources.choices import comparable, new_question
from ..sources.decode import TextFile
from ..sources.documents import SCANNED, read_lines
from ..sources.rows import LEFT_OVER
from ..sources.source import DOCUMENTS, Source
from .alignment import SHIFTS
from .settings import MedicalSettings

ENOUGH_KEYS = 40  # to tell a lopsided key from chance


def read_questions(source: Source, settings: MedicalSettings) -> list[Row | Rejected]:
    rows: list[Row | Rejected] = []
    for part in source.parts():
        if isinstance(part, TextFile) and part.suffix in DOCUMENTS and not is_bank(part):
            read = list(read_document(part))
        else:
            named = {"column": settings.column, "key_column": settings.key_column}
            read = list(read_bank(part, **named, key_base=settings.key_base))
        _note_places(read, part.path.name if isinstance(part, TextFile) else source.name)
        rows += read
    questions = [row for row in rows if not isinstance(row, Rejected)]
    _mark_conflicts(questions)
    _mark_lopsided_keys(questions)
    return rows


def read_document(file: TextFile) -> Iterator[Row | Rejected]:
    name, lines = file.path.name, read_lines(file)
    book = read_book([line for line in lines if line.fault != SCANNED], is_typeset=file.suffix == ".pdf")
    if not book.questions:
        raise UsageError(
            f"{name}: no question with options was found in its {len(lines):,} lines, of which {book.numbered:,} are "
            f"numbered and {len(book.left_over):,} look like answers. docs/books.md lists the layouts that are read."
        )
    for question in book.questions:
        chapter, number = question.chapter.name, str(question.number or "")
        place = _place(question.pages[0] if question.pages else 0, question.line)
        where = ", ".join(filter(None, [name, chapter, number and f"question {number}", place]))
        if question.fault:
            yield Rejected(question.fault[0], f"{where}: {question.fault[1]}.")
        elif question.key is not None:
            parts = question.stem, question.options, question.key, question.explanation
            yield new_question(where, *parts, chapter=chapter, number=number, pages=question.pages)
    for line in lines:
        if line.fault == SCANNED:
            yield Rejected("unreadable", f"{name}, page {line.page}: {SCANNED}.")
    for answer, line in book.left_over:
        where = f"{name}, {_place(line.page, line.number)}"
        yield Rejected(LEFT_OVER, f'{where}: the answer "{answer[:40]}" could not be matched with a question.')


def _place(page: int, line: int) -> str:
    return f"page {page}" if page else f"line {line}"


def _note_places(rows: list[Row | Rejected], file: str) -> None:
    """With its neighbours' keys on each row, even a sample can show that a list of keys has slipped."""
    keys = {at: row["correct_key"] for at, row in enumerate(rows) if not isinstance(row, Rejected)}
    for at, row in enumerate(rows):
        if not isinstance(row, Rejected):
            place = {"source_file": file, "nearby_keys": "".join(keys.get(at + shift, "-") for shift in SHIFTS)}
            row[OTHER_COLUMNS] = row.get(OTHER_COLUMNS, {}) | place


def _mark_conflicts(questions: list[Row]) -> None:
    """Where copies of a question have different keys, one is wrong, and keeping either would be a guess."""
    copies: defaultdict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in questions:
        copies[comparable(row["stem"]), *sorted(map(comparable, row["options"].values()))].append(row)
    for same in copies.values():
        if len({comparable(row["options"][row["correct_key"]]) for row in same}) > 1:
            for row in same:
                row["conflicting_key"] = True


def _mark_lopsided_keys(questions: list[Row]) -> None:
    """Some banks list the right option first. `shuffle_options = "auto"` shuffles only those."""
    keys = Counter(row["correct_key"] for row in questions if len(row["options"]) > 2)
    if keys.total() >= ENOUGH_KEYS and max(keys.values()) > 0.55 * keys.total():
        for row in questions:
            row["lopsided_key"] = True
