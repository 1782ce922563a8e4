"""Hold back, before paying, questions that cannot make a sound pair."""

from datasets import Dataset

from ...core import DatasetStep, Outcome, Rejected, Row, Step
from ...sources.choices import comparable, prompt_of
from ...steps.call_checks import find_private_in
from ...steps.dedupe import find_repeat
from ...steps.read import read_dataset
from ...steps.session import Session
from ...text.duplicates import Seen
from ...text.figures import find_figure
from .. import RECIPE
from ..glossary import Glossary
from ..rules_1 import figures as figures_1
from ..settings import MedicalSettings

INPUTS = ("source_id", "chapter", "question_no", "stem", "options", "correct_key", "explanation", "conflicting_key")


def screen_rows(rows: Dataset, session: Session[MedicalSettings]) -> Dataset:
    if session.settings.translates:  # a fault in the glossary should show before anything is paid for
        Glossary(session.settings.glossary, session.settings.target_language)
    seen = Seen(session.settings.similarity)

    def screen_row(row: Row, settings: MedicalSettings) -> Outcome:
        options = [comparable(text) for text in row["options"].values()]
        if options.count(comparable(row["options"][row["correct_key"]])) > 1:
            return Rejected("identical_options", "The right option is listed twice.")
        if row.get("conflicting_key"):
            return Rejected("conflicting_key", "Another copy of this question has a different key.")
        if (size := len(prompt_of(row))) > settings.max_question_chars:
            return Rejected("oversized", f"{size:,} characters; the limit is {settings.max_question_chars:,}.")
        if private := find_private_in(row, [row[name] for name in INPUTS[:-1]], settings):
            return Rejected(private.reason, private.detail, fields={})
        if repeat := find_repeat(seen, " | ".join([row["stem"], *sorted(options)]), row):
            return repeat
        return _needs_figure(row, settings)

    rows = read_dataset(rows, RECIPE, session.settings, session.scratch)
    return session.map(rows, Step("screen", screen_row, input_columns=(*INPUTS, "has_picture")))


def _needs_figure(row: Row, settings: MedicalSettings) -> Rejected | None:
    is_first_version = settings.rules_version == 1
    if words := (figures_1.find_figure if is_first_version else find_figure)(row["stem"]):
        return Rejected("needs_figure", f'It says "{words}".', fields={})
    if row.get("has_picture") is True and not is_first_version:
        return Rejected("needs_figure", "The source has a picture in this question.", fields={})
    return None


screen = DatasetStep("screen", screen_rows)
