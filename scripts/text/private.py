"""Keys, passwords, and personal email addresses and phone numbers, which must not reach a provider or a release."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..core import Rejected
from .private_contacts import find_emails, find_phones
from .private_secrets import find_assigned_secrets, find_keys, find_url_passwords

_PUNCTUATION = re.compile(r"[ ().-]")


def find_private(text: str, known: str = "") -> Rejected | None:
    """The first piece of private data that `known` does not also hold. The detail shows it only masked."""
    known_values = None
    for kind, value, masked in _findings(text):
        if known_values is None:
            known_values = _comparable(_to_ascii(known))
        if _comparable(value) not in known_values:
            return Rejected("private_data", f"The text holds {kind}: {masked}")
    return None


def _findings(text: str) -> Iterator[tuple[str, str, str]]:
    """Each finding's kind, value and masked form."""
    plain = _to_ascii(text)
    yield from find_keys(plain)
    yield from find_url_passwords(plain)
    yield from find_assigned_secrets(plain, text)
    yield from find_emails(plain)
    yield from find_phones(plain, text)


def _comparable(plain: str) -> str:
    return _PUNCTUATION.sub("", plain).lower()


def _to_ascii(text: str) -> str:
    """Fold digits, hyphens, spaces and full-width forms to ASCII and all else to NUL, with positions unchanged.

    `str.translate` would take several times as long as the whole check.
    """
    if text.isascii():
        return text
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    return _ascii_table().take(points, mode="clip").tobytes().decode("ascii")


@cache
def _ascii_table() -> NDArray[np.uint8]:
    table = np.zeros(0x10000, np.uint8)
    table[:0x80] = range(0x80)
    table[0xFF01:0xFF5F] = range(0x21, 0x7F)  # full-width forms
    for digit in "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹":
        table[ord(digit)] = ord("0") + unicodedata.digit(digit)
    for look_alikes, plain in (
        ("‐‑‒–—―−﹣ーｰ─ـ・", "-"),
        ("\u00a0\u2009\u202f\u3000\u200c\u200e\u200f", " "),
        ("“”「」«»", '"'),
    ):
        table[[ord(char) for char in look_alikes]] = ord(plain)
    return table
