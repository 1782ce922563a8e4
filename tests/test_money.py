import re
from pathlib import Path

import pytest
from datasets import Dataset

import rowsmith
from rowsmith.core.errors import Error, UsageError
from rowsmith.core.role import Role
from rowsmith.llm.dialects import DIALECTS
from rowsmith.llm.prices import Price, find_price
from rowsmith.llm.reply import Reply
from tests.books import invent
from tests.conftest import read_lines
from tests.provider import ANSWERER, BAD_CONTENT, BILLED_FAULTS, FREE_FAULTS, sometimes
from tests.replies import write_questions

KEY = "sk-test-0123456789abcdef"


def test_without_a_budget_a_paid_endpoint_gets_a_sample_that_the_full_run_reuses(run, provider, monkeypatch):
    monkeypatch.setenv("ROWSMITH_API_KEY", KEY)
    write_questions(Path("q.jsonl"), 200)
    status, printed = run("build", "knowledge-qa", "--source", "q.jsonl", "--out", "out", "--endpoint", provider.url)
    assert (status, len(provider.requests)) == (0, 40) and not Path("out/release").exists()
    assert len(read_lines(Path("out/sample/release/data/train.jsonl"))) == 20
    assert "に及ぼす効果を教えてください" in printed and "Projected yield: 200 rows" in printed
    low, high = map(float, re.search(r"Projected cost: \S+ \(\$(\S+) to \$(\S+)\)", printed).groups())
    assert run(*re.search(r"  rowsmith (build .* --budget \d+)", printed)[1].split())[0] == 0
    assert len(provider.requests) == 400 and low < provider.bill < high


def test_a_sample_is_capped_at_a_dollar(build, provider):
    provider.prices[ANSWERER] = (20, 40)
    result = build(provider, 50, key=KEY)
    assert result.stopped.reason == "budget" and 0 < provider.bill <= 1


def test_budget_none_opts_out(build, provider):
    assert build(provider, 30, key=KEY, budget="none").manifest.counts.kept == 30


def test_the_cap_holds_over_runs_and_buys_finished_rows(run, provider):
    write_questions(Path("q.jsonl"), 600)
    words = ("build", "knowledge-qa", "--source", "q.jsonl", "--out", "out", "--endpoint", provider.url, "--budget")
    for _ in range(2):
        status, printed = run(*words, 1.2)
        assert status == 3 and provider.bill <= 1.2 and "Finishing would cost about" in printed
    kept, spent = len(read_lines(Path("out/release/data/train.jsonl"))), provider.bill
    assert len(provider.requests) < 2 * kept + 20
    assert run(*words, re.search(r"--budget (\d+)", printed)[1])[0] == 0
    assert kept / 600 > 0.9 * spent / provider.bill and not provider.repeats


@pytest.mark.parametrize("budget", [0, 0.02, 0.1, 0.7])
def test_the_bill_stays_under_the_cap_whatever_fails(build, serve, budget):
    provider = serve("openrouter", script=sometimes(0.2, FREE_FAULTS + BILLED_FAULTS + BAD_CONTENT))
    result = build(provider, 200, budget=budget)
    manifest = result.manifest
    assert manifest.cost_usd - 1e-9 <= provider.bill <= manifest.cost_usd + manifest.unsettled_usd + 1e-9
    assert provider.bill <= budget and result.stopped.reason == "budget"


def test_the_total_adds_rejected_rows_and_billed_faults(build, serve):
    provider = serve(script=sometimes(0.3, ("truncated", "partial", "error_body", "loop")))
    result = build(provider, 40)
    in_rows = sum(row["cost_usd"] for row in read_lines(result.release / "provenance/train.jsonl"))
    assert in_rows < result.manifest.cost_usd == pytest.approx(provider.bill)


def test_an_unknown_cost_is_null_and_cannot_be_capped(build, provider):
    provider.lists_prices = provider.reports_cost = False
    with pytest.raises(UsageError, match=r"--set formatter\.price_in"):
        build(provider, key=KEY, budget=5)
    assert not provider.requests
    result = build(provider, key=KEY, budget="none")
    assert result.manifest.cost_usd is read_lines(result.release / "provenance/train.jsonl")[0]["cost_usd"] is None
    provider.lists_prices = True
    with pytest.raises(UsageError, match="20 earlier calls"):
        build(provider, 11, key=KEY, budget=5)


def test_a_price_from_the_settings_makes_a_budget_possible(build, provider):
    provider.lists_prices = provider.reports_cost = False
    prices = {"format": False, "answerer.price_in": 0.5, "answerer.price_out": 2.5}
    assert build(provider, settings=prices, budget=1).manifest.cost_usd == pytest.approx(provider.bill)


def test_a_bill_above_the_worst_case_stops_the_build(build, provider):
    with pytest.raises(Error, match="cannot be kept"):
        build(provider, 200, {"format": False, "answerer.price_in": 0.001, "answerer.price_out": 0.001}, budget=1)
    assert len(provider.requests) <= 20


def test_the_price_library_is_the_last_resort():
    assert find_price(Role(model="gpt-4o"), DIALECTS["openai"], {}).completion > 0
    assert find_price(Role(model="no-such-model"), DIALECTS["openai"], {}) is None
    assert find_price(Role(model="gpt-4o"), DIALECTS["generic"], {}) is None


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0.025, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}, 0.525),
        ({"cost": None, "prompt_tokens": 10**6, "completion_tokens": 10**6}, 3),
        ({"prompt_tokens": 10**6, "completion_tokens": 0, "prompt_cache_hit_tokens": 10**6}, 0.1),
        ({}, None),
    ],
)
def test_cost_is_what_was_billed(usage, cost):
    reply = Reply("k", 1, "m", None)
    reply.read(
        {"choices": [{"finish_reason": "stop", "message": {"content": "はい"}}], "usage": usage}, Price(1, 2, 0.1)
    )
    assert reply.cost_usd == pytest.approx(cost)


def test_thinking_that_only_the_total_shows_is_counted(build, provider):
    provider.reports_cost, provider.hides_thinking = False, True
    result = build(provider, 200, budget=0.25)
    assert result.manifest.cost_usd == pytest.approx(provider.bill) and provider.bill <= 0.25


def test_a_price_that_follows_the_clock_is_taken_at_the_time_of_the_call():
    price, hour = find_price(Role(model="deepseek-flash"), DIALECTS["deepseek"], {}), 3600
    day = [price.between(at * hour, at * hour + 60).completion for at in range(24)]
    assert min(day) < max(day) == price.completion
    rise = next(at for at in range(1, 24) if day[at] > day[at - 1]) * hour
    assert price.between(rise - 30, rise + 30).completion == price.completion


@pytest.mark.parametrize(("finish", "kept"), [("eos", 10), ("end_turn", 10), ("model_length", 0), ("repetition", 0)])
def test_a_reply_is_bought_once_however_its_end_is_worded(build, provider, finish, kept):
    provider.finish = finish
    assert build(provider, settings={"format": False}).manifest.counts.kept == kept
    assert len(provider.requests) == 10


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_money_that_runs_short_buys_finished_medical_pairs(serve, share):
    bank = [{"question": q.stem, "options": q.options, "answer": "ABCDE"[q.key]} for q in invent(200)]

    def build(budget):
        options = {"source": Dataset.from_list(bank), "out": f"out-{budget}", "budget": budget, "quiet": True}
        return rowsmith.build("medical-sba", endpoint=serve().url, **options).manifest

    budget = share * build("none").cost_usd
    short = build(budget)
    assert short.cost_usd <= budget and short.counts.kept >= 0.7 * share * len(bank)
