"""CSV files and spreadsheets, with every cell as text."""

import csv
import datetime
import itertools
import re
import zipfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core import UsageError
from .decode import MAX_LINE, TextFile, max_unpacked
from .record import Record, column_name, tidy

_FENCE = re.compile(r"```\w*")  # left by a copy from a chat
HEAD = 30  # rows searched for the header
Line = tuple[int, list[str] | None]  # a row's number and its cells; None where its quotes are broken


def is_table(file: TextFile, names: frozenset[str], fewest_columns: int = 2) -> bool:
    """Whether a `.txt` file holds tab-separated cells: under a known header, or at least four in every row."""
    if file.suffix != ".txt":
        return False
    csv.field_size_limit(MAX_LINE)
    head = list(itertools.islice(_split(itertools.islice(file.lines(), 2000), "\t"), HEAD))
    widths = [len(cells or ()) for _, cells in head]
    if (header := _find_header(head, names)) is not None and _filled(head[header][1]) >= fewest_columns:
        return sum(width >= fewest_columns for width in widths[header + 1 :]) * 2 > len(widths[header + 1 :])
    return len(set(widths)) == 1 and all(_filled(cells) >= 4 for _, cells in head)


def read_csv(file: TextFile, names: frozenset[str]) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE)
    sample = list(itertools.islice(file.lines(), 2000))

    def fit(separator: str) -> tuple[int, float, int]:
        head = list(itertools.islice(_split(sample, separator), HEAD))
        header = _find_header(head, names)
        widths = Counter(len(cells) for _, cells in head if cells and len(cells) > 1)
        width, rows = widths.most_common(1)[0] if widths else (0, 0)
        return (0 if header is None else _filled(head[header][1])), rows if rows * 2 > len(head) else 0, width

    separator = max("\t,;|" if file.suffix == ".tsv" else ",\t;|", key=fit)
    return _records(f"{file.path.name}, line", _split(file.lines(), separator), names, separator)


def read_spreadsheet(path: Path, names: frozenset[str]) -> Iterator[Record]:
    """Read each sheet that has a known header, or else the first one with anything in it."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > max_unpacked(path):
                    raise UsageError(f"{path.name} unpacks to over 100 times its size. Save it as CSV.")
        book = CalamineWorkbook.from_path(path)
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise UsageError(f"{path.name} cannot be read as a spreadsheet: {error}") from None
    sheets: dict[str, list[Line]] = {}
    for name, grid in grids.items():
        if lines := [(n, cells) for n, row in enumerate(grid, 1) if _filled(cells := [cell_text(c) for c in row])]:
            sheets[name] = list(lines)
    headed = [name for name, sheet in sheets.items() if _find_header(sheet[:HEAD], names) is not None]
    for name in headed or list(sheets)[:1]:
        yield from _records(f"{path.name}, sheet {name}, row", iter(sheets[name]), names, "")


def cell_text(value: object) -> str:
    """A typed cell as a person would have typed it."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else tidy(str(value))


def _split(lines: Iterable[str], separator: str) -> Iterator[Line]:
    """Rows that are not blank. A quote left open would swallow the next rows, so those lines are read again."""
    numbered, again = enumerate(lines, 1), deque[tuple[int, str]]()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(numbered, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                if _filled(cells) and not _FENCE.fullmatch(separator.join(cells)):
                    yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            number, first = taken[0]
            # Quotes that pair up within the line are text, as in: "Dished face" is a sign of what?
            cells = first.rstrip("\n").split(separator)
            is_text = all(cell.count('"') % 2 == 0 for cell in cells)
            yield number, cells if is_text else None
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _records(place: str, lines: Iterator[Line], names: frozenset[str], separator: str) -> Iterator[Record]:
    """Name cells by the header. Without one, columns are named `1`, `2` and so on."""
    head = list(itertools.islice(lines, HEAD))
    start = _find_header(head, names)
    has_no_header = start is None
    if start is None:
        widths = Counter(len(cells) for _, cells in head if cells)
        width = max(widths, key=lambda width: (widths[width], width), default=1)
        is_wide = sum(_filled(cells) > 1 for _, cells in head) * 2 > len(head)
        start = next(at for at, (_, cells) in enumerate(head) if _filled(cells) != 1) if is_wide else 0  # a title
        header = [str(column) for column in range(1, width + 1)]
    else:
        header = [column_name(cell) for cell in head[start][1] or ()]
        if repeated := [name for name in names if header.count(name) > 1]:
            raise UsageError(f'{place} {head[start][0]}: two columns are named "{repeated[0]}". Rename one.')
        start += 1
    for number, cells in itertools.chain(head[start:], lines):
        where = f"{place} {number}"
        if cells is None:
            yield Record(where, {}, "a quotation mark is left open")
        elif len(header) == 1:  # in a list of questions, a comma is only a comma
            is_first = has_no_header and number == head[start][0]
            yield Record(where, {header[0]: separator.join(cells).rstrip(separator)}, may_be_header=is_first)
        elif _filled(cells[len(header) :]):
            yield Record(
                where, {}, f"{len(cells)} cells where there are {len(header)} columns; quote any {separator!r}"
            )
        elif len(cells[0]) > 40 or column_name(cells[0]) != header[0] or list(map(column_name, cells)) != header:
            padded = itertools.chain(cells, itertools.repeat(""))
            yield Record(where, {name: cell for name, cell in zip(header, padded, strict=False) if name})


def _find_header(head: list[Line], names: frozenset[str]) -> int | None:
    """The fullest row with a known column name in it: a title above the header may use such a word too."""
    found = [at for at, (_, cells) in enumerate(head) if cells and not names.isdisjoint(map(column_name, cells))]
    return max(found, key=lambda at: (_filled(head[at][1]), -at), default=None)


def _filled(cells: list[str] | None) -> int:
    return sum(bool(cell.strip()) for cell in cells or ())
