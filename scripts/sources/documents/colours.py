"""Which colours single text out. Text pasted from the web comes in many near-greys, and those do not."""

from collections.abc import Sequence


def is_coloured_text(rgb: Sequence[int]) -> bool:
    return max(rgb) - min(rgb) > 48


def is_coloured_fill(rgb: Sequence[int]) -> bool:
    """Shading is paler than text, so that the text on it can be read."""
    return max(rgb) - min(rgb) > 16
