import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.errors import UsageError
from rowsmith.core.paths import EXAMPLES
from rowsmith.engine.split import choose_test_rows
from rowsmith.text.overlap import Overlap
from tests.conftest import read_lines, reasons
from tests.provider import ANSWERER
from tests.replies import question


@pytest.mark.parametrize(
    ("known", "copy", "other"),
    [
        (
            "冬に池の表面だけが凍るのはなぜですか？",
            "質問です。冬に池の表面だけ凍るのは、なぜでしょうか",
            "夏に夕立が多いのはなぜですか？",
        ),
        (
            "کدام دارو برای درمان نقرس حاد مناسب‌تر است؟",
            "كدام دارو براي درمان نقرس حاد مناسب تر مي باشد",
            "کدام آزمایش برای تشخیص آسم لازم است؟",
        ),
        (
            "Which nerve supplies the deltoid muscle?",
            "Quiz 4. Which nerve suplies the deltoid muscle? Explain why, briefly.",
            "Which artery supplies the stomach?",
        ),
    ],
)
def test_a_lightly_edited_copy_overlaps_and_another_question_does_not(known, copy, other):
    overlap = Overlap([known], 0.8)
    assert (set(overlap.matches(copy)), set(overlap.matches(other))) == ({0}, set())


@given(st.integers(0, 199), st.integers(0, 30))
def test_one_lost_character_hides_no_copy(number, at):
    assert number in KNOWN.matches(question(number)[:at] + question(number)[at + 1 :])


KNOWN = Overlap([question(number) for number in range(200)], 0.8)


def test_overlap_is_rejected_before_paying_and_named_on_the_card(build, provider, hub):
    Path("eval.csv").write_text(f"question\n{question(1).replace('教えてください', '説明せよ')}\n")
    hub.add("them/bench", {"test.jsonl": json.dumps({"question": question(2)}).encode()})
    result = build(provider, 5, exclude=["eval.csv", "them/bench"])
    assert (reasons(result), len(provider.requests)) == ({"contaminated": 2}, 6)
    assert "eval.csv, them/bench (all)" in (result.release / "README.md").read_text()
    assert rowsmith.reproduce("out", "again", source="questions.jsonl").identical


def test_a_medical_evaluation_set_needs_no_keys(provider):
    book = EXAMPLES / "medical-sba/book.md"
    Path("eval.jsonl").write_text(json.dumps({"question": next(rowsmith.inspect("medical-sba", book))["stem"]}))
    result = rowsmith.build("medical-sba", source=book, out="out", endpoint=provider.url, exclude="eval.jsonl")
    assert reasons(result)["contaminated"] == 1


def test_an_evaluation_set_must_be_read_whole(build, provider):
    Path("eval.jsonl").write_text('{"question": "山とは？"}\n{"question": \n')
    with pytest.raises(UsageError, match=r"eval\.jsonl, line 2"):
        build(provider, exclude="eval.jsonl")


def test_the_judge_asks_for_a_new_answer_once_and_then_rejects(build, serve):
    marked = []

    def script(body):
        if body["messages"][0]["content"].startswith("You assess") and "第1章" in body["messages"][-1]["content"]:
            marked.append(body)
            return {
                "content": json.dumps(
                    {"critical_errors": [], "feedback": "Wrong.", "correctness": 1, "follows_trace": 5}
                )
            }
        return {"content": f"これは{len(provider.requests)}番目の答えです。"} if body["model"] == ANSWERER else None

    provider = serve(script=script)
    result = build(provider, 3, {"judging": True})
    assert (reasons(result), len(marked), len(provider.asked(ANSWERER))) == ({"failed_judging": 1}, 2, 4)
    assert {len(body["messages"]) for body in provider.asked(ANSWERER)} == {2}
    assert read_lines(result.release / "provenance/train.jsonl")[0]["judge_score"] == 100
    assert "| judge_correctness | 5 | 5 | 5 |" in (result.release / "README.md").read_text()


@given(st.integers(0, 1000))
def test_alike_questions_never_straddle_the_split(seed):
    variants = (str, lambda text: text.replace("章", "0章"), lambda text: text.replace("効果", "作用"))
    texts = [variant(question(number)) for number in range(40) for variant in variants]
    held_out = choose_test_rows(list(enumerate(texts)), 0.5, seed)
    assert 0 < len(held_out) < len(texts) and held_out == {at // 3 * 3 + n for at in held_out for n in range(3)}


def test_a_questions_pairs_share_a_split_and_the_split_reproduces(provider):
    options = {"source": EXAMPLES / "medical-sba/book.md", "out": "out", "endpoint": provider.url}
    release = rowsmith.build("medical-sba", settings={"test_share": 0.5, "pairs_per_question": 3}, **options).release
    train, test = (
        {pair["source_id"] for pair in read_lines(release / f"data/{split}.jsonl")} for split in ("train", "test")
    )
    assert train and test and not train & test and len(read_lines(release / "fa/test.jsonl")) == 3 * len(test)
    assert rowsmith.reproduce("out", "again").identical
