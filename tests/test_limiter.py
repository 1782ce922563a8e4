"""Seconds here are those of a fake clock. The last two tests run whole builds, and assert only counts."""

import asyncio
import resource
from itertools import pairwise
from pathlib import Path

import pytest

from rowsmith.core.role import Role
from rowsmith.llm.limiter import START, Limiter
from tests.provider import ANSWERER, FORMATTER
from tests.replies import write_questions
from tests.simulation import RESERVED_TOKENS, USED_TOKENS, Server, long_tailed, on_fake_clock, quick, simulate


def about_a_second(dice):
    return dice.uniform(0.5, 1.5)


@pytest.mark.parametrize(("slots", "rows"), [(1, 100), (8, 400), (200, 6000)])
def test_an_unannounced_limit_is_found_and_respected(slots, rows):
    server = Server(slots, random_503s=0.01)
    seconds = simulate(server, rows, [about_a_second])
    assert server.work_s / slots / seconds > 0.9
    assert server.counts["429"] < 10 + slots / 4 + seconds / 7


def test_the_limit_reaches_hundreds_within_seconds():
    server = Server(round_trip_s=0.05)
    assert simulate(server, 1000, [about_a_second]) < 6 and server.peak > 256


def test_the_limit_follows_capacity_up_and_down():
    server = Server(16, later_slots={30: 64, 60: 8})
    seconds = simulate(server, 2800, [about_a_second])
    assert server.peak == 64 and server.share_refused < 0.05
    assert server.work_s / (30 * 16 + 30 * 64 + (seconds - 60) * 8) > 0.85


def test_429s_that_are_not_about_load_do_not_hold_the_limit_down():
    server = Server(64, random_429s=0.1, retry_after_s=None)
    seconds = simulate(server, 3000, [about_a_second])
    assert server.work_s / 64 / seconds > 0.8


def test_a_distant_server_is_not_flooded_before_its_first_429_arrives():
    server = Server(20, round_trip_s=0.4)
    simulate(server, 1000, [about_a_second])
    assert server.share_refused < 0.1


@pytest.mark.parametrize("seed", range(5))
def test_a_one_slot_server_is_not_queued_into_the_deadline(seed):
    server = Server(1, queues=True)
    seconds = simulate(server, 200, [quick, long_tailed], seed=seed, deadline_s=60)
    assert server.counts == {"200": 400} and server.work_s / seconds > 0.99


def test_calls_that_take_most_of_the_deadline_still_run_in_parallel():
    server = Server()
    simulate(server, 500, [lambda dice: dice.uniform(40, 50)], deadline_s=60)
    assert server.peak > 2 * START


@pytest.mark.parametrize("retry_after_s", [1, None])
def test_a_quota_by_the_minute_is_waited_out(retry_after_s):
    server = Server(calls_per_minute=600, round_trip_s=0.05, retry_after_s=retry_after_s)
    seconds = simulate(server, 2100, [about_a_second], max_concurrency=64)
    assert 180 < seconds < 200
    assert server.counts["429"] < 3 * (32 if retry_after_s else 96)  # the quota runs out three times


def test_a_stated_rpm_spaces_the_calls():
    server = Server()
    simulate(server, 100, rpm=600)
    gaps = [later - earlier for earlier, later in pairwise(server.arrivals)]
    assert min(gaps) == pytest.approx(0.1) and sum(gaps) < 11


def test_a_stated_tpm_counts_the_tokens_used_once_they_are_known():
    seconds = simulate(Server(), 101, [quick], tpm=60 * USED_TOKENS)
    assert RESERVED_TOKENS > 2 * USED_TOKENS and seconds == pytest.approx(100, abs=1)


def test_slow_answers_fill_the_server_soon_after_a_quick_step():
    server = Server(128)
    simulate(server, 1500, [quick, long_tailed], cpu_s=0.0006)
    assert server.arrivals[-1] < 1.1 * server.work_s / 128 and server.share_refused < 0.08


def test_a_timeout_halves_the_calls_in_flight_a_retry_keeps_its_turn_and_closing_ends_the_wait():
    async def main(_):
        limiter = Limiter(Role(model="any"), 100, 0.01)
        for place in range(START):
            await limiter.acquire(place, 1)
        new, retry = (asyncio.create_task(limiter.acquire(place, 1)) for place in (9, 0))
        limiter.timed_out()
        limiter.release()
        await asyncio.sleep(60)
        assert limiter.in_flight == START / 2
        limiter.release()
        assert await retry and not new.done()
        limiter.close()
        assert await new is None and await limiter.acquire(10, 1) is None

    on_fake_clock(main)


def test_a_build_gets_through_the_429s_of_two_models(build, serve):
    provider = serve(slots={FORMATTER: 1, ANSWERER: 2}, scale=0.02)
    assert (build(provider, 30).manifest.counts.kept, provider.repeats) == (30, 0)


def test_a_low_limit_on_open_files_is_kept(serve, start):
    provider = serve(scale=0.05)
    words = ("--source", write_questions(Path("q.jsonl"), 300), "--endpoint", provider.url)
    process = start(
        "build", "knowledge-qa", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (96, 96))
    )
    assert b"300 kept" in process.communicate()[0] and provider.counts["calls"] == 600 and provider.peak <= 48
