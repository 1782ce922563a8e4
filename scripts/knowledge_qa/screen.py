"""Drop what is not worth paying for, and what repeats another question."""

from collections.abc import Callable

from ..errors import Rejected
from ..recipe import Outcome
from ..release.layout import Row
from ..text.duplicates import Seen
from ..text.language import is_in_language
from .settings import KnowledgeSettings

Check = Callable[[Row, KnowledgeSettings], Outcome]


def new_screen(settings: KnowledgeSettings) -> Check:
    dedupe = new_dedupe(settings)

    def screen(row: Row, settings: KnowledgeSettings) -> Outcome:
        question = row["question"]
        if not any(map(str.isalnum, question)):
            return Rejected("empty", "The question has no letter or digit.")
        fields = {"original_question": question, "effort": settings.effort}
        if len(question) > settings.max_question_chars:
            return Rejected("oversized", f"{len(question):,} characters; the limit is {settings.max_question_chars:,}.")
        if not is_in_language(question, settings.language, is_question=True):
            return Rejected("wrong_language", f"The question is not in {settings.language}.", fields)
        return dedupe(row, settings) or fields

    return screen


def new_dedupe(settings: KnowledgeSettings) -> Check:
    seen = Seen(settings.similarity)

    def dedupe(row: Row, _: KnowledgeSettings) -> Outcome:
        match = seen.match_or_add(row["question"], row["source_index"])
        return Rejected(match[0], f"Repeats source row {match[1]}.") if match else None

    return dedupe
