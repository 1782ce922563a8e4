"""A document's text, page by page."""

from ..core import UsageError
from .decode import TextFile
from .record import tidy

MAX_PAGES = 50_000


def read_pages(file: TextFile) -> list[str]:
    """A text file is divided at form feeds, as `pdftotext` leaves them."""
    if file.suffix != ".pdf":
        return tidy(file.text()).split("\f")
    import pypdfium2

    name = file.path.name
    try:
        with pypdfium2.PdfDocument(file.path) as document:
            if len(document) > MAX_PAGES:
                raise UsageError(f"{name} has {len(document):,} pages; the limit is {MAX_PAGES:,}. Split it.")
            pages = []
            for page in document:
                pages.append(page.get_textpage().get_text_range())
                page.close()
    except pypdfium2.PdfiumError as error:
        raise UsageError(f"{name} cannot be read as a PDF: {error}") from None
    if sum(len(page.strip()) > 40 for page in pages) * 4 < len(pages):
        raise UsageError(
            f"{name} has next to no text layer; it looks scanned. Run OCR on it first (ocrmypdf does this)."
        )
    # PDFium joins a line that ends in a hyphen to the next one, and leaves a mark for the hyphen.
    return [tidy(page).replace("\ufffe", "-\n").replace("\x02", "-\n") for page in pages]
