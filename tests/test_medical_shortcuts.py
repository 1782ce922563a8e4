"""Shuffling, rationales that give themselves away, and the card's classifier."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsmith.medical_sba import MedicalSettings
from rowsmith.medical_sba.rationales import find_weak_rejected
from rowsmith.medical_sba.shortcuts import measure_shortcuts
from rowsmith.medical_sba.steps.pair import pair_row
from rowsmith.sources.choices import new_question
from tests.banks import as_rows, build, editing, tasks
from tests.books import invent
from tests.conftest import reasons

QUESTION = {"stem": "Why is his toe red?", "options": {"A": "Gout", "B": "Cellulitis"}, "correct_key": "A"}
CHOSEN = "A hot, swollen first toe after a heavy meal is typical of gout, in which urate crystals inflame the joint."


def order(options, explanation="", **settings):
    paired = pair_row(new_question("", "Which is it?", options, 0, explanation), MedicalSettings(**settings))
    assert paired["options"][paired["correct_key"]] == options[0]
    return list(paired["options"].values())


@given(st.lists(st.text("klmnop", min_size=1), min_size=2, max_size=6, unique=True))
def test_shuffling_keeps_every_option_and_the_key(options):
    assert sorted(order(options)) == sorted(options)


@pytest.mark.parametrize(
    "last", ["All of the above", "All the above", "Both a and b", "A + C", "1 and 2 only", "bc", "'B' & 'C'"]
)
def test_options_that_refer_to_positions_keep_their_order(last):
    options = ["Gout", "Asthma", "Angina", "Migraine", "Anaemia", last]
    assert order(options) == options


def test_letters_in_an_explanation_stop_a_shuffle_only_where_it_is_quoted():
    options, explanation = ["Gout", "Asthma", "Angina", "Migraine", "Anaemia"], "Ans. A. Urate is high."
    assert order(options, explanation) != options
    assert order(options, explanation, rationales="source") == order(options, explanation, rules_version=1) == options


def test_the_writer_is_told_what_the_explanations_letters_meant(provider):
    row = as_rows(invent(1))[0]
    build(provider, [row | {"exp": f"Ans. {row['answer']}"}], target_language="none")
    (task,) = tasks(provider, "You write")
    assert list(task["letters_in_explanation"]["options"].values()) == row["options"] != list(task["options"].values())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Spreading redness suggests infection of the skin, which may follow a small crack between the toes.", None),
        ("Gout is less likely at his age, and warmth with redness points to cellulitis.", None),
        ("One might argue that the redness is an infection of the skin.", "hedges"),
        ("The redness is perhaps an infection of the skin.", "hedges"),
        ("Redness means infection. This reasoning is flawed, since he has no fever.", "confesses"),
        ("Redness means infection, although gout is the more likely cause.", "confesses"),
        ("Redness means infection, but cellulitis is unlikely without fever.", "confesses"),
        (CHOSEN.replace("the joint", "the skin"), "copied_rationale"),
    ],
)
def test_a_rejected_rationale_must_make_its_own_case(text, reason):
    fault = find_weak_rejected({"A": CHOSEN, "B": text}, QUESTION)
    assert (fault and fault.reason) == reason


def test_a_copied_rationale_is_asked_for_again_and_then_rejected(serve):
    provider = serve(
        script=editing(
            "You write", lambda reply: reply["rationales"].update(dict.fromkeys(reply["rationales"], CHOSEN))
        )
    )
    assert reasons(build(provider, 1)) == {"copied_rationale": 1} and len(tasks(provider, "You write")) == 3


def made_up_pairs(questions, tell=""):
    """Each question's chosen reply has a word of its own, which only a leak between folds could learn."""
    dice = random.Random(0)
    for number in range(questions):
        key, *others = dice.sample("ABCD", 4)
        for other in others:
            texts = {"chosen": f"{key}. right{number} {tell}", "rejected": f"{other}. wrong{number} {'_' * len(tell)}"}
            yield texts | {"pair_id": f"{number}-{other}", "correct_key": key, "rejected_key": other}


def test_the_classifier_finds_a_planted_word_and_nothing_else():
    planted, clean = (measure_shortcuts(lambda tell=tell: made_up_pairs(300, tell), "") for tell in ("clearly", ""))
    assert planted["all"] == 1 and clean["words"] == 0.5 and abs(clean["all"] - 0.5) < clean["margin"]
    assert measure_shortcuts(lambda: made_up_pairs(49), "") is None


def test_the_card_reports_the_classifier(provider):
    card = (build(provider, 50, solving=False, target_language="none").release / "README.md").read_text()
    assert "naive Bayes" in card and "\n| English | " in card
