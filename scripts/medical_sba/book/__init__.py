"""Read a question book: strip its page headers, find its questions, and match each with its answer."""

from collections import Counter
from collections.abc import Iterator

from ...core import Rejected, Row, UsageError
from ...sources.choices import new_question
from .answers import match_answers
from .lines import Text
from .page_headers import body_lines
from .questions import Found, find_questions


def read_book(name: str, pages: list[str]) -> Iterator[Row | Rejected]:
    text = Text(body_lines(pages))
    # `1.` may open a question, an option or an item in a list. Each likely style is tried, and the best fit wins.
    styles = Counter(line.style for line in text.lines if line.kind == "number")
    numberings = [style for style, _ in styles.most_common(4)]
    listings = [None, *(style for style in numberings if not style.startswith("q"))]
    readings = (match_answers(text, find_questions(text, n, listing)) for listing in listings for n in numberings)
    questions = max(readings, key=_fit, default=[])
    if not questions:
        raise UsageError(f"{name}: no numbered question with lettered or numbered options was found in it.")
    for found in questions:
        places = [found.chapter.name, f"question {found.number}", f"page {found.pages[0]}" if found.pages else ""]
        where = ", ".join(filter(None, [name, *places]))
        if found.fault or found.key is None:
            reason, cause = found.fault or ("missing_key", "no answer to it was found")
            yield Rejected(reason, f"{where}: {cause}.")
        else:
            parts = found.stem, found.options, found.key, found.explanation
            yield new_question(where, *parts, chapter=found.chapter.name, number=str(found.number), pages=found.pages)


def _fit(questions: list[Found]) -> tuple[int, int]:
    return sum(found.key is not None for found in questions), sum(bool(found.options) for found in questions)
