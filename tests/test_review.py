from pathlib import Path

import pytest

import rowsmith
from rowsmith.app.folder import ReviewFolder
from rowsmith.core.errors import UsageError
from rowsmith.core.paths import EXAMPLES
from tests.conftest import read_lines, reasons
from tests.provider import ANSWERER


def decide(part, number, choice, **edits):
    desk = ReviewFolder(Path("out"), None)
    page = desk.page(part, number)
    texts = desk.recipe.layout.texts(page.fields)
    desk.decide(page, choice, [edits.get(path.replace(".", "_"), str)(text) for path, text in texts.items()])


def statuses(result):
    return [row["review_status"] for row in read_lines(result.release / "provenance/train.jsonl")]


def test_decisions_survive_rebuilds_reproduce_and_lapse_with_the_text(build, provider):
    build(provider, 4)
    decide("train", 0, "approve")
    decide("train", 1, "reject")
    decide("train", 2, "correct", messages_2_content=lambda text: "人が書き直した答えです。")
    result = build(provider, 4)
    assert (statuses(result), reasons(result)) == (["human_approved", "human_corrected", "unreviewed"], {"reviewer": 1})
    assert read_lines(result.release / "data/train.jsonl")[1]["messages"][2]["content"] == "人が書き直した答えです。"
    assert rowsmith.reproduce("out", "again", source="questions.jsonl").identical
    decide("rejected", 0, "undo")
    decide("train", 1, "approve")
    assert statuses(build(provider, 4)) == ["human_approved", "unreviewed", "human_corrected", "unreviewed"]
    provider.seed = 1
    assert set(statuses(build(provider, 4, {"answerer.temperature": 1}))) == {"unreviewed"}


def test_a_correction_must_pass_the_checks(build, provider):
    build(provider, 1)
    with pytest.raises(UsageError, match="wrong_language"):
        decide("train", 0, "correct", messages_2_content=lambda text: "This is not a Japanese answer.")
    assert not Path("out/reviews.jsonl").exists()


def test_a_steps_rejection_can_be_overruled_but_not_a_truncated_reply(build, serve):
    faults = {"第0章": "chinese", "第1章": "truncated"}
    provider = serve(
        script=lambda body: faults.get(body["messages"][-1]["content"][:3]) if body["model"] == ANSWERER else None
    )
    build(provider, 3)
    decide("rejected", 0, "approve")
    with pytest.raises(UsageError, match="cannot be let through"):
        decide("rejected", 1, "approve")
    assert reasons(build(provider, 3)) == {"truncated": 1}
    assert rowsmith.reproduce("out", "again", source="questions.jsonl").identical


def test_a_reviewed_pair_moves_from_needs_review_to_train(provider):
    def build():
        options = {"source": EXAMPLES / "medical-sba/book.md", "out": "out", "endpoint": provider.url, "limit": 1}
        return rowsmith.build("medical-sba", settings={"min_score": 99, "pairs_per_question": 3}, **options)

    build()
    with pytest.raises(UsageError, match=r"number_mismatch in prompt_fa: .*82.*28"):
        decide("needs_review", 0, "correct", prompt_fa=lambda text: text.replace("82", "28"))
    decide("needs_review", 0, "correct", prompt_fa=lambda text: text.replace("82", "۸۲"))
    decide("needs_review", 1, "approve")
    decide("needs_review", 2, "reject")
    result = build()
    release, (rejected,) = result.release, read_lines(Path("out/rejected.jsonl"))
    assert (result.manifest.counts.kept, reasons(result), rejected["row_id"][-2:]) == (2, {"reviewer": 1}, ".3")
    pairs = read_lines(release / "data/train.jsonl")
    assert [(pair["review_status"], pair["accepted"]) for pair in pairs] == [
        ("human_corrected", True),
        ("human_approved", True),
    ]
    assert not (release / "data/needs_review.jsonl").exists() and rowsmith.reproduce("out", "again").identical
    decide("rejected", 0, "undo")
    assert build().manifest.counts.kept == 3
