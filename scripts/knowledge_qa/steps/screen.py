"""Drop what is not worth paying for, and what repeats another question."""

from datasets import Dataset, Features, Value

from ...core import DatasetStep, Outcome, Rejected, Row, Step
from ...steps.call_checks import find_private_in
from ...steps.dedupe import find_repeat
from ...steps.read import read_dataset
from ...steps.session import Session
from ...text.duplicates import Seen
from ...text.language import is_in_language
from .. import RECIPE
from ..settings import KnowledgeSettings

FEATURES = Features(original_question=Value("string"), effort=Value("string"))


def screen_rows(rows: Dataset, session: Session[KnowledgeSettings]) -> Dataset:
    seen = Seen(session.settings.similarity)

    def screen_row(row: Row, settings: KnowledgeSettings) -> Outcome:
        question = row["question"]
        if not any(map(str.isalnum, question)):
            return Rejected("empty", "The question has no letter or digit.")
        fields = {"original_question": question, "effort": settings.effort}
        if len(question) > settings.max_question_chars:
            return Rejected("oversized", f"{len(question):,} characters; the limit is {settings.max_question_chars:,}.")
        if private := find_private_in(row, question, settings):
            return Rejected(private.reason, private.detail, fields)
        if not is_in_language(question, settings.language, is_question=True):
            return Rejected("wrong_language", f"The question is not in {settings.language}.", fields)
        return find_repeat(seen, question, row) or fields

    rows = read_dataset(rows, RECIPE, session.settings, session.scratch)
    return session.map(rows, Step("screen", screen_row, features=FEATURES, input_columns=["question"]))


screen = DatasetStep("screen", screen_rows)
