"""These count calls and refusals. How close each case comes to the provider's limit is in the benchmarks."""

import resource
from pathlib import Path

from tests.provider import ANSWERER, FORMATTER, sometimes
from tests.replies import write_questions

ANSWER_ONLY = {"format": False}


def test_an_unannounced_limit_is_found_and_respected(build, serve):
    provider = serve(slots=24, scale=0.05)
    assert build(provider, 1000, ANSWER_ONLY).manifest.counts.kept == 1000
    assert provider.peak == 24 and provider.counts["429"] < 80


def test_the_limit_follows_capacity_up_and_down(build, serve):
    def script(body):
        provider.slots = {200: 32, 1000: 8}.get(len(provider.answered), provider.slots)

    provider = serve(slots=16, scale=0.05, script=script)
    assert build(provider, 1200, ANSWER_ONLY).manifest.counts.kept == 1200
    assert provider.peak == 32 and provider.counts["429"] < 120


def test_refusals_that_are_not_about_load_do_not_hold_it_down(build, serve):
    provider = serve(scale=0.3, script=sometimes(0.1, ["429"]))
    build(provider, 600, ANSWER_ONLY)
    assert provider.peak > 48


def test_each_model_has_a_limit_of_its_own(build, serve):
    provider = serve(slots={FORMATTER: 3, ANSWERER: 30}, scale=0.1)
    build(provider, 300)
    assert provider.peak == 30


def test_a_one_slot_server_is_not_queued_into_the_deadline(build, serve):
    provider = serve(slots=1, queue=True, scale=0.05)
    result = build(provider, 100, ANSWER_ONLY | {"answerer.deadline_s": 3})
    assert (result.manifest.counts.kept, provider.repeats) == (100, 0)


def test_a_low_limit_on_open_files_is_kept(serve, start):
    provider = serve(scale=0.05)
    words = ("--source", write_questions(Path("q.jsonl"), 300), "--endpoint", provider.url)
    process = start(
        "build", "knowledge-qa", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (96, 96))
    )
    assert b"300 kept" in process.communicate()[0] and provider.counts["calls"] == 600 and provider.peak <= 48


def test_a_quota_by_the_minute_is_waited_out(build, provider):
    provider.scale, provider.rpm, provider.window_s = 0.2, 9000, 2
    assert build(provider, 800, ANSWER_ONLY | {"answerer.max_concurrency": 64}).manifest.counts.kept == 800
    assert provider.counts["429"] < 200  # what is on its way when each of three windows shuts, and no more
