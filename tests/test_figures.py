import json
from pathlib import Path

import pytest
from datasets import Dataset

from rowsmith import Session
from rowsmith.medical_sba import MedicalSettings
from rowsmith.medical_sba.rules_1 import figures as figures_1
from rowsmith.medical_sba.steps.screen import screen
from rowsmith.text.figures import find_figure
from tests.banks import as_rows
from tests.books import invent

CASES = Path(__file__).parent / "sources/11-figure.jsonl"
STEMS = [json.loads(row)["question"] for row in CASES.read_text().splitlines()]


@pytest.mark.parametrize(
    "stem",
    [
        *STEMS,
        "A lesion of the marked structure affects which sense?",
        "Which drug acts at the site labelled B?",
        "The picture shows a section of the liver. What is the cause?",
        "Her tongue appears as shown. She is 40. What is the cause?",
        "The results are shown below. What is the cause?",
        "Identify the instrument:",
    ],
)
def test_a_question_about_a_picture_is_caught(stem):
    assert find_figure(stem)


@pytest.mark.parametrize(
    "stem",
    [
        "Results of serum studies are shown: Na+ 135 mEq/L. What is the cause?",
        "Results of urinalysis are shown: protein negative, blood positive. What is the cause?",
        "An x-ray of the chest shows a mass below the hilum. What is the cause?",
        "Which finding fits the following clinical picture?",
        "Studies have shown that radiolabeled cells gather there. Why?",
        "She cannot figure out why she has marked muscular weakness.",
    ],
)
def test_a_question_whose_findings_are_typed_out_is_not(stem):
    assert find_figure(stem) is None


def test_the_first_rules_catch_only_what_they_did():
    assert not any(map(figures_1.find_figure, STEMS))
    assert figures_1.find_figure("What is in the image below?")


@pytest.mark.parametrize(("rules_version", "held"), [(1, []), (2, [1, 2])])
def test_the_screen_holds_back_questions_with_pictures(provider, rules_version, held):
    plain, pictured, worded = as_rows(invent(3))
    rows = [plain | {"has_picture": False}, pictured | {"has_picture": True}, worded | {"question": STEMS[0]}]
    with Session("out", MedicalSettings(rules_version=rules_version), endpoint=provider.url) as session:
        screened = screen(Dataset.from_list(rows), session)
        assert [row["source_index"] for row in screened if row["reason"] == "needs_figure"] == held
