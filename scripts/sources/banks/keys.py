"""Read a column of answer keys. Whether `2` is an option's text or its number is decided from the whole column."""

import re
from collections import Counter

from ...core import Rejected, UsageError
from ..choices import LETTERS, comparable
from ..record import Record
from ..tables import cell_text

_KEY = re.compile(r"(?:(?:option|choice|answer|ans)\W*)?[(\[]?([a-z]|\d\d?)(?:\.0)?(?:\s*[.):\]–-]+(?:\s+(.+))?)?")


class KeyColumn:
    def __init__(self, name: str, records: list[Record], options: list[list[str]], base: int | None) -> None:
        self._name, self._records, self._options, self._base = name, records, options, base
        self._cells = [cell_text(record.fields.get(name)).strip() for record in records]
        self._readings = [_read_cell(cell, texts) for cell, texts in zip(self._cells, options, strict=True)]
        self._votes = Counter(way for readings in self._readings for way in readings)

    def read(self, at: int) -> int | Rejected:
        """The option's position from 0."""
        cell, readings, where = self._cells[at], self._readings[at], self._records[at].where
        if cell in ("", "-1"):
            return Rejected("missing_key", f"{where}: there is no key.")
        if not readings:
            last = LETTERS[min(len(self._options[at]), len(LETTERS)) - 1]
            return Rejected("key_out_of_range", f'{where}: the key is "{cell[:40]}" but the options are A to {last}.')
        most = max(self._votes[way] for way in readings)
        ways = [way for way in readings if self._votes[way] == most]
        # A stray number in a column of letters or texts has nothing to say where it counts from.
        is_stray = ways == ["number"] and most * 2 < max(self._votes.values()) and self._base is None
        positions = {readings[way] - (0 if way != "number" or is_stray else self._find_base()) for way in ways}
        if len(positions) > 1 or is_stray:
            return Rejected(
                "ambiguous_key", f'{where}: the key "{cell}" could mean more than one option. Use a letter.'
            )
        return positions.pop()

    def _find_base(self) -> int:
        if self._base is None:
            numbers = [
                (r["number"], len(o)) for r, o in zip(self._readings, self._options, strict=True) if "number" in r
            ]
            zeros, tops = sum(number == 0 for number, _ in numbers), sum(number == top for number, top in numbers)
            if max(zeros, tops) <= 10 * min(zeros, tops):  # a few typos do not outweigh a whole file
                raise UsageError(
                    f'{self._records[0].where}: the numbers in "{self._name}" could count from 0 or from 1. '
                    "Say which with --set key_base=0 or --set key_base=1."
                )
            self._base = int(tops > zeros)
        return self._base


def _read_cell(cell: str, options: list[str]) -> dict[str, int]:
    """Every way in which the cell names an option."""
    cell, texts = comparable(cell), [comparable(option) for option in options]
    readings = {"text": texts.index(cell)} if cell and cell in texts else {}
    if found := _KEY.fullmatch(cell):
        mark, quoted = found.groups()
        position = int(mark) if mark.isdigit() else LETTERS.index(mark.upper())
        if quoted and mark.isdigit() and quoted in texts[max(position - 1, 0) : position + 1]:
            readings["text"] = texts.index(quoted)
        elif mark.isdigit() and not quoted and position <= len(texts):
            readings["number"] = position
        elif mark.isalpha() and position < len(texts) and quoted in (None, texts[position]):
            readings["letter"] = position
    return readings
