"""Hold back, before paying, questions that cannot make a sound pair."""

import re

from datasets import Dataset

from ...core import DatasetStep, Outcome, Rejected, Row, Step
from ...sources.choices import comparable, prompt_of
from ...steps.call_checks import find_private_in
from ...steps.dedupe import find_repeat
from ...steps.read import read_dataset
from ...steps.session import Session
from ...text.duplicates import Seen
from .. import RECIPE
from ..glossary import Glossary
from ..settings import MedicalSettings

INPUTS = ("source_id", "chapter", "question_no", "stem", "options", "correct_key", "explanation", "conflicting_key")
_PICTURE = (
    r"(?:image|figure|picture|photo(?:micro)?(?:graph)?|micrograph|diagram|illustration|exhibit|graph|pedigree|"
    r"colou?r plate)s?"
)
_STUDY = (
    rf"(?:{_PICTURE}|x-?ray|radiograph|ecg|ekg|electrocardiogram|ct|mri|scan|ultrasound|smear|biopsy|specimen|slide|"
    r"tracing|strip|curve|histology|angiogram|lesion|rash|instrument)s?"
)
_FIGURE = re.compile(
    rf"\b(?:in|on|see|from) (?:the |this )?(?:following |given |attached |accompanying |above |below ){_PICTURE}\b"
    rf"|\b(?:in|see|from) (?:the|this) {_PICTURE}\b(?! (?:of|library))|\bsee {_PICTURE}\b"
    rf"|\b(?:following|given|attached|accompanying) {_PICTURE}\b(?! of (?:events|symptoms))"
    rf"|\b{_STUDY} (?:given |shown )?(?:below|above)\b(?! the)|\b{_STUDY} (?:shown|provided)\b"
    rf"|\b{_STUDY}\b[^.?:]{{0,70}}\b(?:is|are|as) (?:shown|pictured|depicted)(?: below| here| above)?\s*(?:[.?)]|$)"
    r"|\b(?:figure|fig\.?|image|exhibit) (?:\d+|(?-i:[A-E]))\b|!\[[^\]]*\]\(|<img\b"
    # Results "shown below" are often typed out next. If no figure follows in the text, they were a picture.
    r"|\b(?:(?:is|are|was|been|and|case) (?:shown|pictured|depicted)(?: below| here)?|shown below)\s*[.?:][^\d:\n]*$"
    rf"|\bshown (?:in|on) +(?:the )?(?:\w+ )?(?:{_STUDY}|fig)\b"
    r"|\b(?:marked|indicated|shown|pointed) (?:by|with) (?:an? |the )?(?:\w+ )?arrows?\b",
    re.IGNORECASE,
)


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
        figure = _FIGURE.search(row["stem"])
        return Rejected("needs_figure", f'It says "{figure[0]}".', fields={}) if figure else None

    rows = read_dataset(rows, RECIPE, session.settings, session.scratch)
    return session.map(rows, Step("screen", screen_row, input_columns=INPUTS))


screen = DatasetStep("screen", screen_rows)
