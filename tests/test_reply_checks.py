"""The checks on every reply. The cases in reply_cases.jsonl are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rowsmith.knowledge_qa.checks import check_correction, find_answer_fault
from rowsmith.knowledge_qa.settings import KnowledgeSettings
from rowsmith.text.replies import find_markup_fault, find_reply_fault, language_of, mend_trace, refers_to_instructions
from tests.replies import answer_to, question

SETTINGS = KnowledgeSettings()
PERSONA = SETTINGS.persona
CASES = [json.loads(line) for line in Path(__file__).with_name("reply_cases.jsonl").read_bytes().splitlines()]
ANSWER = "雨粒の中で光が屈折し、色ごとに分かれるからです。"
quick = settings(max_examples=60, derandomize=True, deadline=None)


def reason_of(fault):
    return fault and fault.reason


def judge(case):
    asked, answer, trace = case["question"], case["answer"], case["trace"]
    if case.get("any_recipe"):
        return find_reply_fault(answer, trace, question=asked)
    fault = find_reply_fault(answer, trace, question=asked, instructions=PERSONA)
    return fault or find_answer_fault(asked, answer, trace, SETTINGS)


@pytest.mark.parametrize("reason", sorted({case["reason"] for case in CASES if case["reason"]}))
def test_each_kind_of_fault_is_caught_and_named(reason):
    assert [case for case in CASES if case["reason"] == reason and reason_of(judge(case)) != reason] == []


def test_replies_that_only_look_faulty_are_kept():
    assert [fault.detail for case in CASES if not case["reason"] and (fault := judge(case))] == []


def test_the_detail_says_what_was_found_and_where():
    fault = find_reply_fault(ANSWER, "I am Kimi, but I play along. Refraction.")
    assert fault.detail == 'The trace names the model or its maker: "I am Kimi,".'


def test_a_model_may_use_the_name_that_it_was_given_but_not_its_own():
    answer = "I am Zephyrus, and light bends in raindrops."
    assert find_reply_fault(answer) is None
    assert reason_of(find_reply_fault(answer, model="acme/zephyrus-7b")) == "model_identity"
    assert find_reply_fault(answer, model="acme/zephyrus-7b", instructions="You are Zephyrus.") is None


def test_a_trace_may_quote_a_rule_but_not_recite_the_instructions():
    quoting = f"「{PERSONA.splitlines()[4]}」とある。屈折から述べる。"
    assert find_reply_fault(ANSWER, quoting, instructions=PERSONA) is None
    assert refers_to_instructions(quoting, PERSONA)
    assert not refers_to_instructions("屈折と分散から述べる。", PERSONA)
    assert reason_of(find_reply_fault(ANSWER, PERSONA[:400], instructions=PERSONA)) == "instructions_leak"


def test_reference_text_in_the_instructions_may_be_repeated():
    fact = "The museum opens at nine on weekdays and at ten on Saturdays, and it closes at five all year."
    assert find_reply_fault(fact, instructions=f"Answer from these notes.\n{fact}") is None


@pytest.mark.parametrize("tags", [("<think>\n", "\n</think>"), ("◁think▷", "◁/think▷"), ("", "</thinking>")])
def test_tags_round_a_trace_are_mended(tags):
    assert mend_trace("屈折を述べる。".join(tags)) == "屈折を述べる。"


def test_a_tag_inside_a_trace_is_a_fault_and_is_not_mended():
    trace = "屈折を述べる。</think>虹は光の分散です。"
    assert mend_trace(trace) == trace
    assert reason_of(find_reply_fault(ANSWER, trace)) == "trace_as_answer"


def test_markup_that_was_asked_about_is_no_fault():
    assert reason_of(find_markup_fault("<|im_end|>とは？")) == "template_token"
    assert find_markup_fault("<|im_end|>とは？", asked="<|im_end|>って何") is None
    assert find_markup_fault("می\u200cشود\tx < y") is None


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("レイリー散乱を説明する。", "ja"),
        ("用户问的是天空为什么是蓝色的。", "zh"),
        ("The user asks about 空の色, and that is Rayleigh scattering.", "en"),
        ("کاربر می‌پرسد چرا آسمان آبی است.", "fa"),
        ("7 × 8 = 56", "und"),
    ],
)
def test_the_language_of_a_trace(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Light bends in raindrops, and each colour bends by a different amount.", "wrong_language"),
        ("- Light bends in raindrops\n- Each colour bends by a different amount", "wrong_language"),
        ("因为光在雨滴中发生折射。", "wrong_language"),
        ("虹はなぜできますか。", "echo"),
        ("……", "empty_reply"),
    ],
)
def test_an_answer_must_be_an_answer_in_the_wanted_language(answer, reason):
    assert reason_of(find_answer_fault("虹はなぜできますか？", answer, "", SETTINGS)) == reason


@pytest.mark.parametrize(
    ("answer", "reasons"), [(ANSWER, []), (ANSWER + "</s>", ["template_token"]), ("…", ["empty_reply"])]
)
def test_a_correction_is_held_to_the_same_checks(answer, reasons):
    row = {"messages": [{"content": PERSONA}, {"content": "虹はなぜできますか？"}, {"content": answer}]}
    assert check_correction(row, ["answer"], SETTINGS) == reasons


@quick
@given(st.integers(0, 10**6), st.integers(8, 20))
def test_whole_prose_is_kept_and_prose_cut_short_is_not(number, lost):
    _, answer, trace, _ = answer_to(question(number))
    assert find_reply_fault(answer, "まず定義を確かめる。" * 2 + trace[-200:], instructions=PERSONA) is None
    assume("。" in answer[:-lost])  # a lone clause with no full stop may be a title or a definition
    assert reason_of(find_reply_fault(answer[:-lost])) == "unfinished"


@quick
@given(st.text(), st.text(st.sampled_from("<>/think|`「」\n-*1. 。私はAI:")), st.text())
def test_any_text_gets_a_verdict(answer, trace, asked):
    for texts in ((answer, trace), (trace, answer)):
        fault = find_reply_fault(*texts, question=asked, instructions=asked, model=asked)
        assert fault is None or fault.detail.endswith(".")
    assert mend_trace(mend_trace(trace)) == mend_trace(trace)
