"""Shuffle the options, and choose the distractors that the rejected replies argue for."""

from datasets import Features, Json, List, Value

from ...core import Outcome, Row, Step
from ...sources.choices import LETTERS, comparable, digest, prompt_of
from ..positions import POSITIONAL, may_name_letters, needs_its_order
from ..settings import MedicalSettings

TEXTS = ("question_id", "flag", "correct_key", "chosen_rationale_scope", "rejected_rationale_scope")
FEATURES = Features(
    dict.fromkeys(TEXTS, Value("string")),
    options=Json(),
    source_options=Json(),
    distractors=List(Value("string")),
    rationales=Json(),
)


def pair_row(row: Row, settings: MedicalSettings) -> Outcome:
    question_id, options = digest(prompt_of(row)), row["options"]
    right, explanation = options[row["correct_key"]], row["explanation"]
    if _is_shuffled(row, settings):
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
        "source_options": row["options"],
        "correct_key": key,
        "distractors": sorted(distractors[: settings.pairs_per_question]),
        "rationales": {key: explanation} if is_quoted else {},
        "chosen_rationale_scope": "source_explanation" if is_quoted else "answer_only",
        "rejected_rationale_scope": "answer_only",
    }


pair = Step("pair", pair_row, features=FEATURES)


def _is_shuffled(row: Row, settings: MedicalSettings) -> bool:
    if settings.shuffle_options == "never" or (settings.shuffle_options == "auto" and not row.get("lopsided_key")):
        return False
    if not settings.shuffles_explained:
        return not any(map(POSITIONAL.search, [*row["options"].values(), row["explanation"]]))
    # A writer is told the letters that the explanation uses. A quoted explanation would keep them, and be wrong.
    quotes_letters = settings.rationales == "source" and may_name_letters(row["explanation"])
    return not quotes_letters and not needs_its_order(row["stem"], row["options"].values())
