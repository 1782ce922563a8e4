"""Read a column of answer keys. Whether `2` is an option's text or its number is decided from the whole column."""

import re
import unicodedata
from collections import Counter
from typing import Any

from ...core import Rejected, UsageError
from ..cells import unpack
from ..choices import LETTERS, comparable
from ..record import Record
from ..tables import cell_text
from .options import Options

_KEY = re.compile(
    r"(?:(?:option|choice|answer|ans)\W*)?[(\[]?([a-z]|\d\d?)(?:\.0)?(?:\s*[.):\]–-]+(?:(?:\s+|(?<=[a-z]\)))(.+))?)?"
)
_SEVERAL = re.compile(r"(?:[a-j]|\d)(?:(?:[\s,;/&|+、，]|and|or)++(?:[a-j]|\d))++|(?=..)a?b?c?d?e?f?g?h?")


class KeyColumn:
    def __init__(self, name: str, records: list[Record], options: list[Options], base: int | None) -> None:
        self._name, self._records, self._options, self._base = name, records, options, base
        self._cells = [_keys_in(r.fields.get(name), o.texts) for r, o in zip(records, options, strict=True)]
        self._readings = [_read_cell(cell, found.texts) for cell, found in zip(self._cells, options, strict=True)]
        self._votes = Counter(way for readings in self._readings for way in readings)
        numbers = [(r["number"], len(o.texts)) for r, o in zip(self._readings, options, strict=True) if "number" in r]
        # How many keys are possible only when counted from 0, and only when counted from 1.
        self._evidence = sum(number == 0 for number, _ in numbers), sum(number == top for number, top in numbers)

    def read(self, at: int) -> int | Rejected:
        """The option's position from 0."""
        keys, readings, where = self._cells[at], self._readings[at], self._records[at].where
        cell, options = ", ".join(keys), self._options[at]
        if cell in ("", "-1"):
            return marked_key(where, [])
        if not readings and (len(keys) > 1 or _SEVERAL.fullmatch(comparable(cell))):
            return Rejected("several_keys", f'{where}: the key "{cell[:40]}" names more than one option.')
        if not readings:
            last = LETTERS[min(len(options.texts), len(LETTERS)) - 1]
            return Rejected("key_out_of_range", f'{where}: the key is "{cell[:40]}" but the options are A to {last}.')
        most = max(self._votes[way] for way in readings)
        ways = [way for way in readings if self._votes[way] == most]
        # A stray number in a column of letters or texts has nothing to say where it counts from.
        is_stray = ways == ["number"] and most * 2 < max(self._votes.values())
        is_stray = is_stray and self._base is None and options.first_number is None
        positions = {readings[way] - (0 if way != "number" or is_stray else self._find_base(options)) for way in ways}
        if len(positions) > 1 or is_stray:
            return Rejected(
                "ambiguous_key", f'{where}: the key "{cell}" could mean more than one option. Use a letter.'
            )
        return positions.pop()

    def _find_base(self, options: Options) -> int:
        if self._base is not None:
            return self._base
        zeros, tops = self._evidence
        if (first := options.first_number) is not None:
            # The options' own numbers decide, unless many keys do not fit them, as with `choice1` and a key of 0.
            if self._evidence[1 - first] * 10 <= max(self._votes["number"], 10 * self._evidence[first] - 1):
                return first
        elif max(zeros, tops) > 10 * min(zeros, tops):  # a few typos do not outweigh a whole file
            return int(tops > zeros)
        raise UsageError(
            f'{self._records[0].where}: the numbers in "{self._name}" could count from 0 or from 1. '
            "Say which with --set key_base=0 or --set key_base=1."
        )


def marked_key(where: str, marked: list[int]) -> int | Rejected:
    """The key of a question whose options say which of them are right."""
    if len(marked) > 1:
        return Rejected("several_keys", f"{where}: {len(marked)} options are marked as right.")
    return marked[0] if marked else Rejected("missing_key", f"{where}: there is no key.")


def _keys_in(cell: Any, options: list[str]) -> list[str]:
    """A cell is one key or a list of keys. Text that looks like a list, such as `[0, 1]`, may be an option."""
    keys = cell if cell in options else unpack(cell)
    return [cell_text(key).strip() for key in (keys if isinstance(keys, list) else [cell])]


def _read_cell(keys: list[str], options: list[str]) -> dict[str, int]:
    """Every way in which the cell names one option."""
    if len(keys) != 1:
        return {}
    cell, texts = comparable(keys[0]), [comparable(option) for option in options]
    readings = {"text": texts.index(cell)} if cell and cell in texts else {}
    if len(cell) == 1:
        cell = unicodedata.normalize("NFKC", cell)  # a full-width letter
    if readings and options.count(keys[0]) == 1:  # options may differ only in case, as genotypes do
        readings["text"] = options.index(keys[0])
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
