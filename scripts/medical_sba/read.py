"""Read questions from tables and books, and note what only the whole source shows."""

from collections import Counter, defaultdict

from ..core import Rejected, Row
from ..core.row import OTHER_COLUMNS
from ..sources.banks import is_bank, read_bank
from ..sources.choices import comparable
from ..sources.decode import TextFile
from ..sources.pages import read_pages
from ..sources.source import DOCUMENTS, Source
from .alignment import SHIFTS
from .book import read_book
from .settings import MedicalSettings

ENOUGH_KEYS = 40  # to tell a lopsided key from chance


def read_questions(source: Source, settings: MedicalSettings) -> list[Row | Rejected]:
    rows: list[Row | Rejected] = []
    for part in source.parts():
        if isinstance(part, TextFile) and part.suffix in DOCUMENTS and not is_bank(part):
            read = list(read_book(part.path.name, read_pages(part)))
        else:
            named = {"column": settings.column, "key_column": settings.key_column}
            read = list(read_bank(part, **named, key_base=settings.key_base))
        _note_places(read, part.path.name if isinstance(part, TextFile) else source.name)
        rows += read
    questions = [row for row in rows if not isinstance(row, Rejected)]
    _mark_conflicts(questions)
    _mark_lopsided_keys(questions)
    return rows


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
