"""Whose fault an error is: the row's, or the account's."""

import pytest

from tests.conftest import read_lines, reasons
from tests.provider import ANSWERER, error, first_try, only_row_3

FLAGGED = lambda: error(403, "Input was flagged", metadata={"reasons": ["violence"]})  # noqa: E731


def after(calls, act):
    """A script under which every call of the answerer fails, once it has had this many."""
    asked = []

    def script(body):
        asked.extend([body] * (body["model"] == ANSWERER))
        return act() if len(asked) > calls else None

    return script


@pytest.mark.parametrize(
    "response",
    [
        lambda: error(400, "Your account has reached its daily token limit"),
        lambda: error(403, "Your account has been flagged for review"),
        lambda: error(400, "Model token limit reached"),  # worded just like one row's
        FLAGGED,
    ],
)
def test_an_error_that_every_row_gets_rejects_none(build, serve, response):
    provider = serve(script=after(20, response))
    result = build(provider, 100)
    assert result.manifest.counts.model_dump() == {"source": 100, "kept": 20, "rejected": 0, "pending": 80}
    assert result.manifest.status != "complete" and "HTTP 40" in result.stopped.detail
    provider.script = lambda body: None
    assert build(provider, 100).manifest.counts.kept == 100 and not provider.repeats


def test_an_accounts_error_is_not_the_rows_even_when_few_are_left(build, serve):
    result = build(serve(script=after(7, lambda: error(403, "Your account has been flagged"))))
    assert (result.manifest.counts.rejected, result.manifest.counts.pending) == (0, 3)


def test_many_refused_rows_among_good_ones_are_all_rejected(build, serve):
    provider = serve(scale=0.05, script=lambda body: FLAGGED() if "5章" in str(body) else None)
    result = build(provider, 200)
    assert reasons(result) == {"moderation": 20} and result.manifest.counts.kept == 180


def test_refused_rows_can_be_asked_again(build, serve):
    provider = serve(script=only_row_3(FLAGGED))
    build(provider)
    provider.script = lambda body: None
    assert reasons(build(provider)) == {"moderation": 1}
    assert build(provider, settings={"retry_refused": True}).manifest.counts.kept == 10
    assert len(provider.requests) == 21


@pytest.mark.parametrize(("status", "mark", "count"), [(403, "第3章", 1), (404, "第3章", 1), (400, "5章", 12)])
def test_rows_that_always_fail_cost_only_themselves_and_show_the_hosts_words(build, serve, status, mark, count):
    relayed = {"raw": "unsupported character", "provider_name": "Somehost"}

    def script(body):
        is_bad = body["model"] == ANSWERER and mark in str(body)
        return error(status, "Provider returned error", metadata=relayed) if is_bad else None

    provider = serve(script=script)
    assert build(provider, 120).manifest.counts.pending == count
    result = build(provider, 120, reject_pending=True)
    assert (result.manifest.status, result.manifest.counts.kept) == ("complete", 120 - count)
    details = [row["detail"] for row in read_lines(result.home / "rejected.jsonl")]
    assert len(details) == count and all("Somehost: unsupported character" in detail for detail in details)


def test_an_endpoint_that_has_worked_is_waited_for_longer_than_one_that_has_not(build, serve, monkeypatch, capsys):
    monkeypatch.setattr("rowsmith.llm.sender.FIRST_PATIENCE_S", 0)
    down = lambda: error(503, "down", {"retry-after-ms": "5"})  # noqa: E731
    is_down = lambda: len(provider.arrivals) > 25 and provider.arrivals[-1] < provider.arrivals[25] + 0.5  # noqa: E731
    provider = serve(script=lambda body: down() if is_down() else None)
    assert build(provider, 20, quiet=False).manifest.counts.kept == 20
    assert "waiting up to 3600 s" in capsys.readouterr().err
    assert build(serve(script=lambda body: down()), out="other").stopped.reason == "endpoint_down"


def test_a_gateway_that_fails_at_once_takes_little_of_the_budget(build, serve):
    result = build(serve(script=first_try(lambda: error(504, "gateway time-out"))), budget=5)
    longest_replies_usd = 10 * 16_000 * 2.5e-6
    assert result.manifest.counts.kept == 10 and 0 < result.manifest.unsettled_usd < longest_replies_usd
