import json
import shutil
from pathlib import Path

import pytest

import rowsmith
from rowsmith.core.paths import EXAMPLES
from tests.conftest import read_lines, reasons


def test_every_public_name_can_be_imported():
    assert all(getattr(rowsmith, name) for name in rowsmith.__all__)


def test_a_recipe_outside_the_package_gets_the_whole_pipeline(provider, hub, run, start):
    recipe = shutil.copytree(EXAMPLES / "multi-turn", Path("mine")) / "recipe.py"
    source = EXAMPLES / "english-questions.txt"
    words = ("build", recipe, "--source", source, "--endpoint", provider.url, "--out", "out", "--budget", 1)
    assert start(*words).wait() == run(*words)[0] == 0 and len(provider.requests) == 6 * 5
    assert [turn["role"] for turn in read_lines(Path("out/release/data/train.jsonl"))[0]["messages"]] == [
        "system",
        *["user", "assistant"] * 3,
    ]
    said = read_lines(Path("out/release/data/train.jsonl"))[0]["messages"]
    assert said[:-1] in [body["messages"] for body in provider.requests]
    assert "is not installed" in run("validate", "out")[1]
    assert run("publish", "out", "--repo", "me/chat", "--recipe", recipe, "--include-source", source)[0] == 0
    assert "Byte-identical" in run("reproduce", "me/chat", "--recipe", recipe)[1]


def test_topics_grow_into_best_of_n_pairs_that_reproduce(serve):
    def script(body):
        system, text = body["messages"][0]["content"], body["messages"][-1]["content"]
        if system.startswith("Write three"):
            return {"content": json.dumps({"questions": [f"What is {text}?", f"Why study {text}?", "Why learn?"]})}
        if system.startswith("Rate"):
            return {"content": json.dumps({"score": 5 if "Why study ocean" in text else len(text) % 11})}
        return {"content": f"This is a plain answer{'!' * len(provider.requests)}"}

    provider, recipe = serve(script=script, scale=0.02), str(EXAMPLES / "best-of-n/recipe.py")
    result = rowsmith.build(
        recipe, source=EXAMPLES / "best-of-n/topics.txt", out="out", endpoint=provider.url, budget=5
    )
    counts = result.manifest.counts
    assert (counts.source, counts.kept, reasons(result)) == (3, 6, {"duplicate": 2, "no_preference": 1})
    assert len(provider.requests) == 3 + 7 * 4 * 2 and result.dataset["train"].features["margin"].dtype == "int64"
    assert all(pair["chosen"] != pair["rejected"] for pair in result.dataset["train"])
    kept = read_lines(result.release / "provenance/train.jsonl")
    assert len({row["row_id"] for row in [*kept, *read_lines(Path("out/rejected.jsonl"))]}) == 9
    assert rowsmith.validate("out", recipe) == []
    assert rowsmith.reproduce("out", "again", source=EXAMPLES / "best-of-n/topics.txt", recipe=recipe).differences == []


def test_a_bug_in_a_step_stops_the_spending(provider):
    recipe = shutil.copytree(EXAMPLES / "multi-turn", Path("mine")) / "recipe.py"
    recipe.write_text(recipe.read_text().replace("said.text", "said.txet"))
    Path("q.txt").write_text("\n".join(f"What is the number {n} good for?" for n in range(2000)))
    with pytest.raises(rowsmith.Error, match=r"The step converse failed on source row .*txet"):
        rowsmith.build(str(recipe), source="q.txt", endpoint=provider.url)
    assert len(provider.requests) <= 65
