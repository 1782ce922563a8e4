"""The blind solver, and the stop for misaligned keys."""

import json
import random
from pathlib import Path

import pytest

import rowsmith
from rowsmith.medical_sba.alignment import SHIFTS, Answered, find_misaligned
from tests.banks import as_rows, build, pairs_of, tasks
from tests.books import invent
from tests.conftest import read_lines

SOLVER = "You answer single-best-answer"


def slipped_bank():
    """A sound chapter, and one in which each question has the next one's key."""
    rows = as_rows([question for question in invent(120) if len(question.options) == 4][:44])
    keys = [row["answer"] for row in rows]
    slipped = [row | {"chapter": "Renal", "answer": key} for row, key in zip(rows[20:], keys[21:], strict=False)]
    return [row | {"chapter": "Heart"} for row in rows[:20]] + slipped


def test_the_solver_sees_only_the_question_in_each_language(provider):
    (pair,) = pairs_of(build(provider, 1))
    english, persian = tasks(provider, SOLVER)
    assert list(english) == list(persian) == ["question", "options"]
    assert pair["prompt"].startswith(english["question"]) and pair["prompt_fa"].startswith(persian["question"])


def test_a_wrong_key_is_held_with_the_solvers_answer(provider):
    question = invent(1)[0]
    row = as_rows([question])[0] | {"answer": "AB"[question.key == 0]}
    (pair,) = pairs_of(build(provider, [row]), "needs_review")
    assert pair["failed_checks"] == ["solver_disagrees", "solver_disagrees_on_translation"]
    assert all(part in pair["judge_feedback"] for part in ("in English", "in Persian", question.options[question.key]))


def test_a_translation_that_the_solver_cannot_answer_is_held_not_lost(serve):
    def script(body):
        system, *_, user = (turn["content"] for turn in body["messages"])
        return "truncated" if system.startswith(SOLVER) and not user.isascii() else None

    (pair,) = pairs_of(build(serve(script=script), 1), "needs_review")
    assert pair["failed_checks"] == ["solver_failed"] and "in Persian" in pair["judge_feedback"]


def test_slipped_keys_stop_the_build_before_any_rationale(provider):
    for _ in range(2):
        with pytest.raises(rowsmith.Error, match=r'misaligned.*\n.*bank.jsonl, chapter "Renal".*1 earlier') as stop:
            build(provider, slipped_bank())
        assert len(provider.requests) == len(tasks(provider, SOLVER)) == 43 and "Heart" not in str(stop.value)
    result = build(provider, slipped_bank(), stop_on_misaligned_keys=False, target_language="none")
    assert len(read_lines(result.release / "data/needs_review.jsonl")) > 10 and not provider.repeats


@pytest.mark.parametrize(("options", "trial_rows"), [({"budget": 5}, 8), ({"key": "paid-so-a-sample"}, 0)])
def test_slipped_keys_stop_a_sample_or_a_budget_before_more_than_trial_rows_are_written(provider, options, trial_rows):
    Path("bank.jsonl").write_text("\n".join(map(json.dumps, slipped_bank()[20:])))
    with pytest.raises(rowsmith.Error, match="misaligned"):
        rowsmith.build("medical-sba", source="bank.jsonl", out="out", endpoint=provider.url, quiet=True, **options)
    written = [body for body in provider.requests if not body["messages"][0]["content"].startswith("You answer")]
    assert len(written) <= 3 * trial_rows  # explained, translated and judged


@pytest.mark.parametrize(
    ("size", "skill", "shift", "fewest", "most"),
    [(20, 0.85, 1, 97, 100), (40, 0.85, -1, 99, 100), (40, 0.85, 9, 88, 100), (8, 0, 0, 0, 0), (30, 0.6, 0, 0, 2)],
)
def test_how_often_a_chapter_stops_a_build(size, skill, shift, fewest, most):
    dice = random.Random(0)

    def chapter():
        keys = dice.choices("ABCD", k=size + 20)
        for at in range(10, size + 10):
            right, nearby = keys[at + shift], "".join(keys[at + each] for each in SHIFTS)
            answer = right if dice.random() < skill else dice.choice("ABCD".replace(right, ""))
            yield Answered("book", "", 4, answer, keys[at], nearby)

    assert fewest <= sum(bool(find_misaligned(chapter())) for _ in range(100)) <= most
