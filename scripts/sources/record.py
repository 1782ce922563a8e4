"""What every reader yields."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

_UNSEEN = re.compile(r"[\x00\x1b\u200b\ufeff](?:(?<=\x1b)\[[\d;]*m)?")  # NUL, colour codes, zero-width spaces
# What quiz sites add to the headers of their templates, as in "Answer 1 - max 75 characters".
_HINT = re.compile(r"\((?:s|optional|required|only [^)]{1,60})\)| - (?:max \d|choose ).*")


@dataclass(slots=True)
class Record:
    """One row of a source, or the reason it could not be read. `where` names its place, as in `a.csv, line 14`."""

    where: str
    fields: dict[str, Any]
    fault: str = ""
    columns: dict[str, Any] | None = None  # the fields under the source's own spelling of their names, if it is exact
    may_be_header: bool = False  # the first row of a table in which no header was found


def tidy(text: str) -> str:
    """Remove what cannot be seen, and differs with the program that saved the file."""
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text.replace("\r\n", "\n").replace("\xa0", " ")))


def to_record(where: str, value: Any) -> Record:
    if isinstance(value, dict):
        return Record(where, {column_name(name): cell for name, cell in value.items()}, columns=value)
    return Record(where, {"1": value}) if isinstance(value, str | list) else Record(where, {}, "not a JSON object")


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """`Option A`, ` option_a` and `OPTION-A:` are one name."""
    name = _HINT.sub("", unicodedata.normalize("NFKC", header).casefold())
    return re.sub(r"[\W_]+", "_", name.replace("question #", "question no")).strip("_")
