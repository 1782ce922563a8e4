import json
from collections import Counter
from pathlib import Path

import datasets
import pytest

import rowsmith
from rowsmith.medical_sba import MedicalSettings
from rowsmith.medical_sba.steps.translate import assess_translation
from tests.banks import as_rows, build, editing, pairs_of
from tests.books import invent
from tests.conftest import read_lines, reasons
from tests.provider import JUDGE
from tests.structured_replies import structured_reply, teach


def test_pairs_have_29_fields_and_columns_that_sum_to_the_bill(provider, tmp_path):
    result = build(provider, pairs_per_question=9)
    pairs = pairs_of(result)
    assert len(pairs) == sum(len(question.options) - 1 for question in invent(6)) and len(provider.requests) == 30
    assert {len(pair) for pair in pairs} == {29} and (result.manifest.counts.source, result.manifest.counts.kept) == (
        6,
        len(pairs),
    )
    assert sum(pair["cost_usd"] for pair in pairs) == pytest.approx(provider.bill)
    assert sum(pair["prompt_tokens"] for pair in pairs) == sum(
        len(turn["content"]) for body in provider.requests for turn in body["messages"]
    )
    first, question = pairs[0], invent(6)[0]
    assert first["chosen"].startswith(f"Answer: {first['correct_key']}. {question.options[question.key]}\n\n")
    assert (first["review_status"], first["final_score"], first["judge_model"]) == ("model_checked", 97, JUDGE)
    assert (first["chosen_rationale_scope"], first["rejected_rationale_scope"]) == (
        "model_from_source_explanation",
        "model",
    )
    loaded = {
        name: datasets.load_dataset(str(result.release), name, cache_dir=tmp_path) for name in ("default", "en", "fa")
    }
    assert list(loaded["default"]) == ["train"] and loaded["default"]["train"][0]["judge_scores"]["fluency"] == 4
    assert loaded["fa"]["train"][0]["rejected"] == [{"role": "assistant", "content": first["rejected_fa"]}]


def test_ids_and_distractors_stay_when_other_rows_change(provider):
    before = {pair["pair_id"] for pair in pairs_of(build(provider, 10))}
    after = {pair["pair_id"] for pair in pairs_of(build(provider, as_rows(invent(12))[:3:-1]))}
    assert len(before & after) == 6 and len(provider.requests) == 60


def test_unsound_questions_are_rejected_before_paying(provider):
    good, other, third = as_rows(invent(3))
    rows = [
        good,
        good | {"question": good["question"].upper()},
        other | {"options": ["Gout", "gout", "Asthma", "Angina"], "answer": "A"},
        other | {"question": "His ECG is shown below. What is the diagnosis?"},
        other | {"answer": ""},
        *(third | {"answer": key} for key in "AB"),
    ]
    wanted = {"duplicate": 1, "identical_options": 1, "needs_figure": 1, "missing_key": 1, "conflicting_key": 2}
    assert reasons(build(provider, rows)) == wanted and len(provider.requests) == 5


@pytest.mark.parametrize("shuffle", ["always", "auto"])
def test_a_bank_whose_key_is_always_a_is_shuffled(provider, shuffle):
    rows = [row | {"answer": "A"} for row in as_rows(invent(60))]
    pairs = pairs_of(build(provider, rows, shuffle_options=shuffle, solving=False, target_language="none"))
    assert max(Counter(pair["correct_key"] for pair in pairs).values()) < 25
    assert all(pair["chosen"].split("\n")[0].endswith(row["options"][0]) for pair, row in zip(pairs, rows, strict=True))


def test_source_rationales_use_no_english_model(provider):
    (pair,) = pairs_of(build(provider, 1, rationales="source"))
    assert pair["chosen"].endswith(invent(1)[0].explanation) and "\n" not in pair["rejected"]
    assert (pair["chosen_rationale_scope"], pair["rejected_rationale_scope"]) == ("source_explanation", "answer_only")
    assert len(provider.requests) == 4


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Yes.", "unlike_lengths"),
        ("{} It is a distractor.", "gives_away"),
    ],
)
def test_a_rationale_that_gives_itself_away_is_rejected(serve, text, reason):
    def edit(reply):
        letter, written = min(reply["rationales"].items())
        reply["rationales"][letter] = text.format(written)

    script = editing("You write", edit)
    assert reasons(build(serve(script=script), 1)) == {reason: 1}


def test_a_flagged_key_is_held_back(serve):
    script = editing("You write", lambda reply: reply.update(source_check="key_looks_wrong", concern="B fits too."), 1)
    result = build(serve(script=script), 3)
    (held,) = pairs_of(result, "needs_review")
    assert (held["failed_checks"], held["review_status"]) == (["key_looks_wrong"], "model_flagged")
    assert "B fits too." in held["judge_feedback"] and len(read_lines(result.release / "en/train.jsonl")) == 2


def test_a_failed_check_is_redone_with_the_critique(serve):
    provider = serve(script=editing("You translate", lambda reply: reply.update(stem=reply["stem"] + " ۷۰۰"), 1))
    (pair,) = pairs_of(build(provider, 1, solving=False))
    assert (pair["translation_attempts"], pair["accepted"], len(provider.asked(JUDGE))) == (2, True, 1)
    assert all(part in provider.requests[2]["messages"][1]["content"] for part in ("number_mismatch in stem", "۷۰۰"))
    assert pair["cost_usd"] == pytest.approx(provider.bill)


@pytest.mark.parametrize(
    ("script", "failed"),
    [
        (editing("You translate", lambda reply: reply.update(stem=reply["stem"] + " ۷۰۰")), ["number_mismatch"]),
        (editing("You assess", lambda reply: reply.update(critical_errors=["Left became right."])), ["critical_error"]),
        (editing("You assess", lambda reply: reply.update(accuracy=2)), []),
    ],
)
def test_a_translation_that_keeps_failing_needs_review_whatever_its_score(serve, script, failed):
    provider = serve(script=script)
    (pair,) = pairs_of(build(provider, 1, solving=False), "needs_review")
    assert (pair["accepted"], pair["failed_checks"], pair["translation_attempts"]) == (False, failed, 3)
    assert ("in stem" in pair["judge_feedback"] and "۷۰۰" in pair["judge_feedback"]) == ("number_mismatch" in failed)
    assert pair["cost_usd"] == pytest.approx(provider.bill)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.csv", "Persian;English\r\nنقرس;Gout\r\nكليه;kidney\r\n".encode("cp1256")),
        ("terms.txt", "gout = نقرس\nkidney = کلیه\n".encode("utf-16")),
        ("terms.json", '{"Gout": "نقرس", "kidney": "کلیه"}'.encode()),
    ],
)
def test_only_the_glossary_terms_in_a_question_are_sent(provider, name, content):
    Path(name).write_bytes(content)
    teach("Why?", "Gout")
    result = build(
        provider, [{"question": "Why?", "options": ["Gout", "Asthma", "Angina"], "answer": "A"}], glossary=name
    )
    assert list(json.loads(provider.requests[2]["messages"][-1]["content"])["glossary"].values()) == ["نقرس"]
    assert result.manifest.inputs["glossary"].files[0].name == name


@pytest.mark.parametrize(
    ("change", "path"),
    [
        (lambda pair: {"rejected_key": pair["correct_key"]}, "$.rejected_key"),
        (lambda pair: {"chosen": pair["rejected"]}, "$.chosen:"),
        (lambda pair: {"rejected_fa": pair["chosen_fa"]}, "$.rejected_fa"),
        (lambda pair: {"total_tokens": 1}, "$.total_tokens"),
        (lambda pair: {"accepted": False}, "$.review_status"),
        (lambda pair: {"question_no": 7}, "$.question_no"),
    ],
)
def test_validate_checks_what_a_pair_claims(provider, change, path):
    (pair,) = pairs_of(build(provider, 1))
    Path("pairs.jsonl").write_text(json.dumps(pair | change(pair)))
    assert path in rowsmith.validate("pairs.jsonl")[0]


def test_the_example_builds_and_redoes_one_translation():
    result = rowsmith.build("medical-sba", quiet=True)
    assert sorted(pair["translation_attempts"] for pair in pairs_of(result)) == [1] * 7 + [2]
    card = (result.release / "README.md").read_text()
    assert all(part in card for part in ("license: cc-by-nc-4.0", 'dir="rtl"', "wrong on purpose", "model-written"))


def test_a_draft_that_the_judge_fails_is_redone(serve):
    def script(body):
        system, *earlier, user = (turn["content"] for turn in body["messages"])
        return {"content": json.dumps(structured_reply(system, json.loads(user), faulty=True, is_retry=bool(earlier)))}

    pairs = pairs_of(build(serve(script=script), 20, solving=False))
    assert len(pairs) == 20 and {pair["translation_attempts"] for pair in pairs} == {1, 2}


def test_a_given_translation_can_be_assessed(provider):
    english = {"stem": "Give 5 mg.", "options": {"A": "Gout", "B": "Asthma"}, "rationales": {}}
    persian = {"stem": "۵۰ میلی‌گرم بدهید.", "options": {"A": "نقرس", "B": "آسم"}, "rationales": {}}

    async def assess(row, llm, settings):
        verdict = await assess_translation(english, persian, llm, settings, {}, sample=0)
        return {"accepted": verdict.accepted, "codes": verdict.failed_checks, "score": verdict.final_score}

    with rowsmith.Session("out", MedicalSettings(), endpoint=provider.url) as session:
        (row,) = session.map(datasets.Dataset.from_list([{"question": "Why?"}]), rowsmith.Step("assess", assess))
    assert (row["accepted"], row["codes"], row["score"]) == (False, ["number_mismatch"], 97)
