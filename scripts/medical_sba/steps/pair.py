"""Choose the distractors that the rejected replies argue for."""

import re

from datasets import Features, Json, List, Value

from ...core import Outcome, Row, Step
from ..question import LETTERS, comparable, digest, prompt_of
from ..settings import MedicalSettings

TEXTS = ("question_id", "flag", "correct_key", "chosen_rationale_scope", "rejected_rationale_scope")
FEATURES = Features(
    dict.fromkeys(TEXTS, Value("string")), options=Json(), distractors=List(Value("string")), rationales=Json()
)
# Wording that is wrong once options change places.
POSITIONAL = re.compile(
    r"(?i:\b(?:all|none|both|neither|any) of (?:the )?(?:above|these|them)\b|^(?:all|none|both|neither)\b)"
    r"|\b(?i:option|answer|choice|ans)s?\W{1,3}(?:is )?\(?(?:[A-J]|\d)\b|\b[A-Ea-e](?:,| and| &) [B-Eb-e]\b"
)


def pair_row(row: Row, settings: MedicalSettings) -> Outcome:
    question_id, options = digest(prompt_of(row)), row["options"]
    right, explanation = options[row["correct_key"]], row["explanation"]
    wanted = settings.shuffle_options == "always" or (settings.shuffle_options == "auto" and row.get("lopsided_key"))
    if wanted and not any(map(POSITIONAL.search, [*options.values(), explanation])):
        shuffled = sorted(options.values(), key=lambda text: digest(question_id, "place", text))
        options = dict(zip(LETTERS, shuffled, strict=False))
    letters = {comparable(text): letter for letter, text in reversed(options.items())}
    key = letters.pop(comparable(right))
    distractors = [letters[text] for text in sorted(letters, key=lambda text: digest(question_id, text))]
    is_quoted = settings.rationales == "source" and explanation
    return {
        "question_id": question_id,
        "flag": None,
        "options": options,
        "correct_key": key,
        "distractors": sorted(distractors[: settings.pairs_per_question]),
        "rationales": {key: explanation} if is_quoted else {},
        "chosen_rationale_scope": "source_explanation" if is_quoted else "answer_only",
        "rejected_rationale_scope": "answer_only",
    }


pair = Step("pair", pair_row, features=FEATURES)
