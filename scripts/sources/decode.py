"""A file's text, gzipped or not, within limits."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core import UsageError

MAX_LINE = 10_000_000  # characters
MAX_DOCUMENT = 1_000_000_000  # for formats that cannot be read a row at a time
SAMPLE = 500_000  # bytes from which the encoding is told
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What Windows and Excel write instead of Unicode, by the language of the text.
LEGACY = {"ja": ("cp932", "euc_jp"), "fa": ("cp1256",), "ar": ("cp1256",), "zh": ("gb18030",), "ko": ("cp949",)}
LEGACY["any"] = ("cp1252", "cp932", "cp1256")


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str | None = None
    language: str = "en"

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def lines(self, max_line: int = MAX_LINE) -> Iterator[str]:
        """Lines that end in `\\n`. Bytes that fit no character become U+FFFD, so that they cost only their row."""
        name, room = self.path.name, max_unpacked(self.path)
        try:
            with gzip.open(self.path) if name.lower().endswith(".gz") else self.path.open("rb") as binary:
                encoding = self.encoding or _detect(binary.read(SAMPLE), LEGACY.get(self.language, ("cp1252",)))
                binary.seek(0)
                text = io.TextIOWrapper(binary, encoding, errors="replace")
                for number, line in enumerate(iter(lambda: text.readline(min(max_line, room) + 1), ""), 1):
                    if (room := room - len(line)) < 0:
                        raise UsageError(f"{name} unpacks to over 100 times its size. If that is right, unpack it.")
                    if len(line) > max_line:
                        raise UsageError(f"{name}, line {number}: longer than the limit of {max_line:,} characters.")
                    yield line.removeprefix("\ufeff")
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            raise UsageError(f"{name} cannot be read: {error}") from None

    def text(self) -> str:
        if self.path.stat().st_size > MAX_DOCUMENT:
            raise UsageError(f"{self.path.name} is over the 1 GB limit for its format. Save it as JSON Lines.")
        return "".join(self.lines(MAX_DOCUMENT))


def max_unpacked(path: Path) -> int:
    return max(100_000_000, 100 * path.stat().st_size)


def _detect(sample: bytes, legacy: Sequence[str]) -> str:
    import chardet

    found = chardet.detect(sample, max_bytes=SAMPLE, include_encodings=[*UNICODE, *legacy], no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
