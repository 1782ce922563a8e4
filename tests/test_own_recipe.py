import shutil
from pathlib import Path

import pytest

import rowsmith
from rowsmith.paths import EXAMPLES
from tests.conftest import read_lines


def test_every_public_name_can_be_imported():
    assert all(getattr(rowsmith, name) for name in rowsmith.__all__)


def test_a_recipe_outside_the_package_gets_the_whole_pipeline(provider, hub, run, start):
    recipe = shutil.copytree(EXAMPLES / "multi-turn", Path("mine")) / "recipe.py"
    source = EXAMPLES / "english-questions.txt"
    words = ("build", recipe, "--source", source, "--endpoint", provider.url, "--out", "out", "--budget", 1)
    assert start(*words).wait() == run(*words)[0] == 0 and len(provider.requests) == 6 * 5
    assert [turn["role"] for turn in read_lines(Path("out/release/data/train.jsonl"))[0]["messages"]] == [
        "user",
        "assistant",
    ] * 3
    assert "is not installed" in run("validate", "out")[1]
    assert run("publish", "out", "--repo", "me/chat", "--recipe", recipe, "--include-source", source)[0] == 0
    assert "Byte-identical" in run("reproduce", "me/chat", "--recipe", recipe)[1]


def test_a_bug_in_a_step_stops_the_spending(provider):
    recipe = shutil.copytree(EXAMPLES / "multi-turn", Path("mine")) / "recipe.py"
    recipe.write_text(recipe.read_text().replace("said.text", "said.txet"))
    Path("q.txt").write_text("\n".join(f"What is the number {n} good for?" for n in range(2000)))
    with pytest.raises(rowsmith.Error, match=r"The step converse failed on source row .*txet"):
        rowsmith.build(str(recipe), source="q.txt", endpoint=provider.url)
    assert len(provider.requests) <= 65
