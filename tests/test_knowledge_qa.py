import json
import re
from pathlib import Path

import datasets
import pytest
import yaml

import rowsmith
from rowsmith.core.errors import UsageError
from rowsmith.core.paths import EXAMPLES
from rowsmith.core.settings import recorded_settings
from rowsmith.knowledge_qa.settings import KnowledgeSettings
from tests.conftest import data_of, read_lines, reasons
from tests.provider import ANSWERER, FORMATTER, JUDGE, first_try, only_row_3
from tests.replies import NATURAL_FAULTS, SENTENCES, answer_to, question


def test_a_row_has_exactly_the_published_shape(build, provider):
    result = build(provider, 30)
    rows = read_lines(result.release / "data/train.jsonl")
    assert [row["messages"][1]["content"] for row in rows] == [question(number) for number in range(30)]
    effort, answer, trace, _ = answer_to(question(0))
    persona = rows[0]["messages"][0]["content"]
    assert persona.startswith("あなたはAIアシスタントのカナリアです。")
    assert rows[0] == {
        "messages": [
            {"role": "system", "content": persona},
            {"role": "user", "content": question(0)},
            {"role": "assistant", "content": answer, "reasoning": trace},
        ],
        "reasoning": effort,
        "generator": ANSWERER,
        "category": "knowledge_qa",
        "version": "v1.0",
        "other_data": {
            "source_dataset": "questions.jsonl",
            "original_question": question(0),
            "num_turns": 1,
            "question_formatter": FORMATTER,
        },
    }
    assert question(0) in (result.release / "data/train.jsonl").read_text()
    for body in provider.asked(ANSWERER):
        wanted = answer_to(body["messages"][1]["content"])[0]
        assert (body["reasoning_effort"], body["temperature"], body["max_tokens"]) == (wanted, 0.7, 16_000)


def test_a_second_build_asks_nothing_and_writes_the_same_bytes(build, provider):
    first = data_of(build(provider, 40).release)
    provider.headers.clear()
    assert data_of(build(provider, 40).release) == first
    assert not provider.headers


def test_screening_is_free_and_every_row_is_accounted_for(provider):
    lines = [question(1), question(1).replace("。", "！"), "？", "Why is the sky blue?", "長い" * 5000]
    Path("q.txt").write_text("\n".join(lines))
    result = rowsmith.build("knowledge-qa", source="q.txt", out="out", endpoint=provider.url)
    assert reasons(result) == {"duplicate": 1, "empty": 1, "wrong_language": 1, "oversized": 1}
    assert len(provider.requests) == 2
    rejected, kept = read_lines(Path("out/rejected.jsonl")), read_lines(result.release / "provenance/train.jsonl")
    assert sorted(row["source_index"] for row in rejected + kept) == list(range(5))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("truncated", "truncated"),
        ("empty", "empty_reply"),
        ("no_trace", "no_trace"),
        ("chinese", "wrong_language"),
        ("loop", "looping"),
        ("echo", "echo"),
        ("refusal", "refusal"),
        ("self_identity", "model_identity"),
        ("template_token", "template_token"),
        ("cut_off", "unfinished"),
        ("mixed_script", "mixed_script"),
        ({"content": "答えは半分\ufffdです。"}, "garbled"),
        ({"content": "はい。<think>考え中</think>答えです。"}, "trace_as_answer"),
    ],
)
def test_a_bad_answer_is_rejected(build, serve, fault, reason):
    provider = serve(script=only_row_3(fault))
    result = build(provider)
    assert (result.manifest.counts.kept, reasons(result)) == (9, {reason: 1})


def test_a_models_natural_faults_are_asked_for_again_and_none_is_kept(build, serve):
    provider = serve(faulty=True)
    rows = read_lines(build(provider, 300).release / "data/train.jsonl")
    turns = [(row["messages"][2]["content"], row["messages"][2]["reasoning"]) for row in rows]
    assert turns == [answer_to(question(number))[1:3] for number in range(300)]
    faults = sum(provider.counts[fault] for fault in NATURAL_FAULTS)
    assert 0 < faults == len(provider.asked(ANSWERER)) - 300


def test_the_formatter_can_drop_a_row_and_make_a_duplicate(build, serve):
    def script(body):
        text = body["messages"][1]["content"]
        verdicts = {
            "おはよう": {"question": text, "is_knowledge_question": False},
            "日本の首都は？": {"question": "日本の首都は東京です。"},
            "富士山のたかさは？": {"question": "富士山の高さは？"},
        }
        if body["model"] == FORMATTER and text in verdicts:
            return {"content": json.dumps({"effort": "low", "is_knowledge_question": True} | verdicts[text])}
        return None

    Path("q.txt").write_text("おはよう\n日本の首都は？\n富士山のたかさは？\n富士山の高さは？")
    result = build(serve(script=script), source="q.txt")
    assert reasons(result) == {"not_knowledge": 1, "rewrite_answers": 1, "duplicate": 1}


def test_formatting_and_traces_can_be_done_without(build, serve):
    provider = serve(script=first_try("no_trace"))
    result = build(provider, settings={"format": False, "answerer.reasoning": "optional"})
    row = read_lines(result.release / "data/train.jsonl")[0]
    assert not provider.asked(FORMATTER)
    assert (row["reasoning"], row["other_data"]["question_formatter"]) == ("none", None)
    assert "reasoning" not in row["messages"][2]


def test_until_stops_before_paying_for_later_steps(build, provider):
    result = build(provider, until="format")
    assert not provider.asked(ANSWERER) and result.release is None
    assert [row["question"] for row in read_lines(Path("out/until-format.jsonl"))] == [question(n) for n in range(10)]


def test_the_example_builds_with_no_key_and_claims_nothing(run):
    status, printed = run("build", "knowledge-qa")
    release = Path("build/example/knowledge-qa/release")
    assert status == 0 and "16 kept + 4 rejected + 0 pending" in printed and "ENDPOINT=openrouter" in printed
    published = (release / "README.md").read_text() + (release / "data/train.jsonl").read_text()
    assert "model-written" in published and "kimi" not in published.lower() and "deepseek" not in published.lower()
    assert {(row["cost_usd"], row["prompt_tokens"]) for row in read_lines(release / "provenance/train.jsonl")} == {
        (None, None)
    }
    assert run("validate")[0] == 0


def test_datasets_opens_every_config_of_the_card(build, provider, tmp_path):
    release = build(provider).release
    matter = yaml.safe_load((release / "README.md").read_text().split("\n---\n")[0])
    assert "license" not in matter
    for config in matter["configs"]:
        rows = datasets.load_dataset(str(release), config["config_name"], cache_dir=tmp_path / "cache")["train"]
        assert rows.to_list() == read_lines(release / config["data_files"][0]["path"])


def test_text_stays_text_in_the_card(build, serve):
    markup = "<img src=x> ![a](http://example.invalid/a.png) | {{ 7 * 7 }}"
    provider = serve(
        script=lambda body: (
            {"content": f"次のように書きます。\n```\n{markup}\n```"} if body["model"] == ANSWERER else None
        )
    )
    card = (build(provider, settings={"source_credit": markup}).release / "README.md").read_text()
    prose, example = "".join(card.split("```")[::2]), card.split("```")[1]
    assert "\\<img src=x\\> \\!\\[a\\]" in prose and "<img" not in prose.replace("\\<", "")
    assert markup in json.loads(example.removeprefix("json"))["messages"][2]["content"]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[answerer]\ntemprature = 1", "answerer.temperature"),
        ("license = 'mine'", "licence ids"),
        ("[answerer]\nmax_tokens = 0", "answerer.max_tokens"),
        ("format = ", "not valid TOML"),
    ],
)
def test_bad_settings_are_refused(build, provider, toml, cause):
    Path("s.toml").write_text(toml, encoding="utf-16")
    with pytest.raises(UsageError, match=cause):
        build(provider, config="s.toml")
    assert not provider.requests


def test_a_source_without_an_endpoint_lists_the_choices(run):
    status, printed = run("build", "knowledge-qa", "--source", EXAMPLES / "english-questions.txt")
    assert status == 2 and "OPENROUTER_API_KEY" in printed and "batch" in printed


def test_the_card_counts_the_traces_languages_and_references(build, serve):
    trace = "The system prompt asks for the answer first, so I will begin with how the two of them are related."
    provider = serve(script=lambda body: {"reasoning": trace if "第3章" in str(body) else "".join(SENTENCES[:5])})
    card = (build(provider).release / "README.md").read_text()
    assert "| ja | 9 | 90% |\n| en | 1 | 10% |" in card and "10 件中 1 件" in card


def test_the_judge_is_shown_the_persona_unless_its_prompt_has_no_place_for_it(build, provider):
    def prompts(**settings):
        provider.requests.clear()
        build(provider, 2, {"judging": True, "judge.model": JUDGE, "persona": "あなたは{先生}です。"} | settings)
        return {body["messages"][0]["content"] for body in provider.asked(JUDGE)}

    (prompt,) = prompts()
    assert "<persona>\nあなたは{先生}です。\n</persona>" in prompt
    own = "You assess answers.\n- correctness: true.\n- follows_trace: it follows."
    assert prompts(judge_prompt=own) == {own}


def test_another_language_needs_a_persona_and_gets_an_english_card(build, serve):
    said = {"content": "It depends on the pressure of the air.", "reasoning": "Pressure is what decides this one."}
    provider = serve(script=lambda body: said if body["model"] == ANSWERER else None)
    options = {"source": EXAMPLES / "english-questions.txt", "settings": {"language": "en"}}
    with pytest.raises(UsageError, match="--set persona="):
        build(provider, **options)
    assert build(provider, until="screen", **options).manifest.counts.kept == 6 and not provider.requests
    options["settings"]["persona"] = "You are a patient teacher."
    card = (build(provider, **options).release / "README.md").read_text()
    assert "| en | 6 | 100% |" in card and not re.search("[ぁ-ん]", card) and not rowsmith.validate("out")


def test_a_release_older_than_the_persona_rule_is_not_held_to_it():
    assert KnowledgeSettings(language="en").lacks_persona
    assert not KnowledgeSettings(**recorded_settings(KnowledgeSettings, {"language": "en"})).lacks_persona
