"""A line of a document, whatever its format."""

from dataclasses import dataclass

# The fault of a line that stands in for a scanned page.
SCANNED = "the page is a picture without text, so any questions on it need OCR first (ocrmypdf --redo-ocr does this)"


@dataclass(slots=True)
class Line:
    """One printed line, or one paragraph where the format has no lines. It is never blank.

    A list's automatic number or letter is part of the text, as in `3. Which…` or `(B) Radial`. A task-list mark stays
    as `[x] `, and a table row's cells are joined by tabs. Exponents and indices are Unicode (10⁹, H₂O) or else `^(…)`.
    """

    text: str
    page: int = 0  # from 1; 0 in a format without pages
    number: int = 0  # the line or paragraph in its file, from 1, to name a place where there are no pages
    after_gap: bool = False  # a blank line, extra space or a new paragraph comes before it
    is_wrapped: bool = False  # it runs to the margin, so the next line may carry on its sentence
    heading: int = 0  # its level, where the format marks it as a heading
    indent: float = 0  # from the left edge of its column, in characters, roughly
    marked: tuple[tuple[int, int], ...] = ()  # stretches of the text that are bold, coloured, underlined or shaded
    has_picture: bool = False  # a picture or drawing is in this line, or between it and the next
    fault: str = ""  # why its text cannot be trusted, such as characters of a font that has no Unicode map
