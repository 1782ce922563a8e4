"""Pairs in a language other than Persian, or in English only."""

import json
from pathlib import Path

import datasets
import pytest

import rowsmith
from rowsmith.app import view
from rowsmith.app.folder import ReviewFolder
from tests.banks import build, pairs_of, tasks
from tests.test_review import decide


@pytest.mark.parametrize(("code", "name", "label"), [("es", "Spanish", "Respuesta"), ("ar", "Arabic", "الإجابة")])
def test_everything_follows_the_target_language(provider, tmp_path, code, name, label):
    result = build(provider, 2, target_language=code)
    pair, release = pairs_of(result)[0], result.release
    assert len(pair) == 29 and list(pair) == json.loads((release / "schema.json").read_text())["required"]
    assert pair[f"chosen_{code}"].startswith(f"{label}: {pair['correct_key']}. ")
    written = "".join((release / file).read_text() for file in ("README.md", "schema.json", "manifest.json"))
    assert "Persian" not in written and '_fa"' not in written and f"checks that ran for {name}" in written
    assert name.lower() in tasks(provider, f"You assess English-to-{name}")[0]
    assert len(datasets.load_dataset(str(release), code, cache_dir=tmp_path)["train"]) == 2
    assert rowsmith.validate("out") == rowsmith.validate(release / "data/train.jsonl") == []

    shown = view.row(pair, ReviewFolder(Path("out"), None).recipe.layout)
    assert f"rejected_{code}" in shown and ('dir="rtl"' in shown) == (code == "ar")
    with pytest.raises(rowsmith.Error, match=f"number_mismatch in prompt_{code}: .*7007"):
        decide("train", 0, "correct", **{f"prompt_{code}": lambda text: f"7007 {text}"})
    decide("train", 0, "approve")
    assert pairs_of(build(provider, 2, target_language=code))[0]["review_status"] == "human_approved"
    assert rowsmith.reproduce("out", "again", source="bank.jsonl").identical


def test_english_only_pairs_need_no_translator_or_judge(provider):
    result = build(provider, 2, target_language="none", **{"translator.model": "absent", "judge.model": "absent"})
    assert len(provider.requests) == 4 and len(pairs_of(result)[0]) == 20
    assert sorted(path.parent.name for path in result.release.glob("*/train.jsonl")) == ["data", "en", "provenance"]
    assert rowsmith.validate("out") == rowsmith.validate(result.release / "data/train.jsonl") == []
    decide("train", 0, "correct", chosen=lambda text: f"{text} It is common.")
    assert pairs_of(build(provider, 2, target_language="none"))[0]["review_status"] == "human_corrected"
    assert rowsmith.reproduce("out", "again", source="bank.jsonl").identical


@pytest.mark.parametrize(
    ("name", "content"),
    [("terms.csv", "Spanish,English\ngota,gout\n"), ("terms.txt", "gout = gota\n"), ("terms.json", '{"gout": "gota"}')],
)
def test_a_glossary_may_be_in_latin_letters(provider, name, content):
    Path(name).write_text(content)
    rows = [{"question": "Why?", "options": ["Gout", "Asthma", "Angina"], "answer": "A"}]
    build(provider, rows, glossary=name, target_language="es")
    assert tasks(provider, "You translate")[0]["glossary"] == {"gout": "gota"}


@pytest.mark.parametrize("code", ["en", "Spanish", "../fa", "qq"])
def test_a_bad_language_code_is_refused(provider, code):
    with pytest.raises(rowsmith.Error, match=r"target_language: .*code"):
        build(provider, 1, target_language=code)
