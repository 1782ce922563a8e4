"""Folders that version 0.1.0 built against the simulated provider, with review decisions and a recipe of that time."""

import shutil
from pathlib import Path

import pytest

import rowsmith
from tests.conftest import data_of, read_lines

MEDICAL_DEFAULTS = {"shuffle_options": "auto", "solving": False, "rules_version": 1}
BUILDS = {
    "knowledge-qa": ("knowledge-qa", "questions.jsonl", {"persona": "あなたは親切な先生です。"}),
    "medical-sba": (
        "medical-sba",
        "bank.jsonl",
        {"pairs_per_question": 2, **MEDICAL_DEFAULTS},
    ),
    "multi-turn": ("own-recipe/recipe.py", "english.txt", {"turns": 2}),
}


@pytest.fixture(autouse=True)
def _old_folders():
    shutil.copytree(Path(__file__).with_name("format_1"), Path(), dirs_exist_ok=True)


@pytest.mark.parametrize("out", BUILDS)
def test_an_old_folder_builds_again_with_no_call(provider, out):
    recipe, source, settings = BUILDS[out]
    before, provenance = data_of(Path(out, "release")), read_lines(Path(out, "release/provenance/train.jsonl"))
    result = rowsmith.build(recipe, source=source, out=out, endpoint=provider.url, settings=settings, quiet=True)
    after = data_of(result.release)
    assert not provider.headers and not rowsmith.validate(out, recipe)
    rows = [name for name in before if not name.startswith(("provenance", "replay/reviews", "replay/withheld"))]
    assert [name for name in rows if before[name] != after[name]] == []
    for old, new in zip(provenance, read_lines(result.release / "provenance/train.jsonl"), strict=True):
        assert old.items() <= new.items()


@pytest.mark.parametrize("out", BUILDS)
def test_an_old_release_validates_and_reproduces(out):
    recipe, source, _ = BUILDS[out]
    assert rowsmith.validate(out, recipe) == []
    assert rowsmith.reproduce(out, "again", source=source, recipe=recipe).differences == []
