import json
import random
from pathlib import Path

import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.audit import share_interval
from rowsmith.medical_sba.plant import PLANTS
from tests.books import invent
from tests.conftest import read_lines

STEM = (
    "A 61-year-old man has pain in the left calf. He takes lisinopril 10 mg twice daily for hypertension. He has no "
    "fever. His pulse is increased, at over 100/min. Potassium is 5.1 mmol/L (normal <5). What is the diagnosis?"
)


@pytest.fixture
def build(provider):
    bank = [{"question": q.stem, "options": q.options, "answer": "ABCDE"[q.key]} for q in invent(12)]
    options = {"source": Dataset.from_list(bank), "out": "out", "endpoint": provider.url, "quiet": True}
    return lambda **settings: rowsmith.build("medical-sba", settings=settings, **options)


@pytest.mark.parametrize("kind", PLANTS)
def test_each_kind_of_error_can_be_planted(kind):
    assert PLANTS[kind](STEM, random.Random(0)) not in (None, STEM)


@given(st.lists(st.sampled_from([*STEM.split(), ".", "Low", "5", "5"]), max_size=30), st.sampled_from(list(PLANTS)))
def test_a_plant_always_changes_the_text(words, kind):
    assert PLANTS[kind](" ".join(words), random.Random(0)) != " ".join(words)


def test_the_interval_is_wilsons():
    assert share_interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)


def test_an_audit_counts_what_is_held_and_reaches_the_next_card(build, provider, run):
    build()
    judged = []

    def is_planted(body):
        return any(words in str(body) for words in ("sibling died", "recent travel", "worse at night"))

    def strict_judge(body):
        judged.append(body)
        errors = ["Something is missing."] if is_planted(body) else []
        marks = dict.fromkeys(("accuracy", "terminology", "completeness", "fluency"), 5)
        return {"content": json.dumps({"critical_errors": errors, "feedback": "", **marks})}

    provider.script = strict_judge
    words = ("audit", "out", "--endpoint", provider.url, "--sample", 12, "--budget", 20)
    status, printed = run(*words)
    kinds, trials = json.loads(Path("out/audit.json").read_text())["kinds"], read_lines(Path("out/audit-trials.jsonl"))
    assert status == 0 and "all planted errors" in printed and len(judged) == len(trials) > 12
    assert kinds["untouched"] == {"count": 12, "held": 0, "by_checks": 0, "by_judge": 0}
    assert kinds["number"] == {"count": 3, "held": 3, "by_checks": 3, "by_judge": 0}
    assert sum(each["by_judge"] for each in kinds.values()) == sum(is_planted(body) for body in judged) > 0
    assert run(*words)[0] == 0 and len(judged) == len(trials)
    provider.script = lambda body: None
    assert "| number | 3 | 100% (44% to 100%) | 3 | 0 |" in (build().release / "README.md").read_text()
    assert rowsmith.reproduce("out", "again").identical
    assert "rowsmith audit" not in (build(min_score=70).release / "README.md").read_text()


def test_an_audit_keeps_to_the_budget(build, provider, run):
    budget = build().manifest.cost_usd + 0.08
    status, printed = run("audit", "out", "--endpoint", provider.url, "--budget", budget)
    assert status == 3 and "got no verdict" in printed and provider.bill <= budget


def test_a_recipe_without_a_translation_has_no_audit(run):
    run("build", "knowledge-qa", "--out", "out")
    status, printed = run("audit", "out")
    assert status == 2 and "has no audit" in printed
