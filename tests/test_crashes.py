import asyncio
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

import rowsmith
from rowsmith.core.errors import Error, UsageError
from tests.conftest import data_of, read_lines, reasons, unsettled_calls, wait_until
from tests.provider import FORMATTER, error, only_row_3
from tests.replies import write_questions

ROWS = 200


@pytest.fixture
def slow(serve, start):
    """A provider with eight slots, and a way to start a build against it."""
    provider = serve(slots=8, scale=0.05)
    source = write_questions(Path("questions.jsonl"), ROWS)
    words = ("build", "knowledge-qa", "--source", source, "--out", "out", "--endpoint", provider.url)
    return provider, lambda **options: start(*words, **options)


def assert_resumes(build, provider, repeats):
    provider.scale, provider.slots = 0, 1000
    resumed = build(provider, ROWS)
    assert provider.repeats <= repeats
    assert data_of(resumed.release) == data_of(build(provider, ROWS, out="uninterrupted").release)
    return resumed


def replies_in_a_copy_of_the_log():
    with closing(sqlite3.connect(shutil.copy("out/calls.sqlite", "copy.sqlite"))) as copy:
        with suppress(sqlite3.DatabaseError):
            return copy.execute("SELECT count(*) FROM replies").fetchone()[0]
        return 0


def test_the_log_file_keeps_up_while_a_build_waits(slow):
    provider, start = slow
    start()
    wait_until(lambda: len(provider.answered) > 50)
    provider.scale = 10_000
    wait_until(lambda: replies_in_a_copy_of_the_log() > 40)


def test_a_kill_repeats_only_calls_in_flight_and_counts_them_at_their_worst(build, slow):
    provider, start = slow
    process = start()
    wait_until(lambda: len(provider.answered) > ROWS + 30)
    process.kill()
    process.wait()
    in_flight = unsettled_calls("out")
    resumed = assert_resumes(build, provider, in_flight)
    assert 0 < in_flight < 40 and resumed.manifest.unsettled_usd > in_flight * 16_000 * 2.5e-6


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_first_interrupt_waits_for_paid_calls(build, slow, number):
    provider, start = slow
    process = start()
    wait_until(lambda: len(provider.answered) > ROWS + 30)
    process.send_signal(number)
    assert b"Traceback" not in process.communicate()[0] and process.returncode == 3
    assert replies_in_a_copy_of_the_log() >= len(provider.answered)
    assert assert_resumes(build, provider, 0).manifest.unsettled_usd == 0


def test_a_program_that_is_told_to_end_saves_its_calls_and_then_ends(slow):
    provider, _ = slow
    call = f"rowsmith.build('knowledge-qa', source='questions.jsonl', out='out', endpoint={provider.url!r})"
    with subprocess.Popen([sys.executable, "-c", f"import rowsmith; {call}"], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: len(provider.answered) > ROWS + 30)
        process.terminate()
    assert process.returncode == -signal.SIGTERM and unsettled_calls("out") == 0


def test_the_second_interrupt_does_not_wait(slow):
    provider, start = slow
    provider.scale = 10_000
    process = start()
    wait_until(lambda: provider.answered)
    process.send_signal(signal.SIGINT)
    while b"Press Ctrl-C again" not in process.stdout.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=30)[0] and process.returncode == 130


def test_a_full_disk_stops_the_build_and_loses_only_calls_in_flight(build, slow):
    provider, start = slow
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)))
    printed = process.communicate()[0]
    assert process.returncode == 1 and b"cannot be written" in printed and b"Traceback" not in printed
    assert_resumes(build, provider, 16)


def test_a_second_build_in_the_folder_is_refused(build, slow):
    provider, start = slow
    provider.scale = 10_000
    start()
    wait_until(lambda: provider.requests)
    with pytest.raises(Error, match="Another build is running"):
        build(provider, ROWS)


@pytest.mark.parametrize(
    ("questions", "settings", "calls"),
    [
        (range(10), {"persona": "あなたは別の人格です。"}, (0, 10)),
        (range(10), {"answerer.temperature": 0.6}, (0, 10)),
        (range(10), {"answerer.model": "moonshotai/kimi-k2.6"}, (0, 10)),
        (range(10), {"formatter.temperature": 0}, (10, 0)),
        (range(12, 2, -1), {}, (3, 3)),
        (range(10), {"min_overlap": 0.9, "check_trace_language": True, "answerer.max_tokens": 20_000}, (0, 0)),
    ],
)
def test_a_change_pays_only_for_what_it_affects(build, provider, questions, settings, calls):
    build(provider)
    provider.requests.clear()
    build(provider, questions, settings)
    formatted = len(provider.asked(FORMATTER))
    assert (formatted, len(provider.requests) - formatted) == calls


def test_raising_max_tokens_asks_again_only_for_truncated_rows(build, serve):
    provider = serve(script=lambda body: "truncated" if body["max_tokens"] == 16_000 and "第3章" in str(body) else None)
    assert reasons(build(provider)) == reasons(build(provider)) == {"truncated": 1}
    result = build(provider, settings={"answerer.max_tokens": 32_000})
    assert (result.manifest.counts.kept, len(provider.requests)) == (10, 21)
    costs = [row["cost_usd"] for row in read_lines(result.release / "provenance/train.jsonl")]
    assert sum(costs) == pytest.approx(provider.bill)


def test_a_lesser_build_never_replaces_a_complete_release(build, provider):
    release = build(provider).release
    whole = data_of(release)
    assert build(provider, limit=3).manifest.status == "limited"
    assert build(provider, 20, budget=0.1).manifest.status == "partial"
    assert "Unfinished (partial)" in Path("out/partial/release/README.md").read_text()
    assert build(provider, settings={"language": "en"}).release is None
    assert rowsmith.build("knowledge-qa", out="out").manifest.status == "example"
    provider.script = lambda body: error(401, "revoked")
    with pytest.raises(Error):
        build(provider, 30)
    assert data_of(release) == whole and not rowsmith.validate("out")


def test_a_kill_between_the_two_renames_loses_no_release(build, provider):
    whole = data_of(build(provider).release)
    Path("out/release").rename("out/.release-before")
    build(provider, limit=3)
    assert data_of(Path("out/release")) == whole


def test_a_folder_of_someone_elses_is_left_alone(build, provider):
    Path("out/release").mkdir(parents=True)
    Path("out/release/notes.txt").touch()
    with pytest.raises(UsageError, match="not made by rowsmith"):
        build(provider)
    assert not provider.requests


def test_a_stubborn_row_can_be_rejected_to_finish(build, serve):
    provider = serve(script=only_row_3(lambda: error(400, "odd")))
    assert build(provider).manifest.status == "partial"
    manifest = build(provider, reject_pending=True).manifest
    assert (manifest.status, manifest.counts.kept, manifest.counts.rejected) == ("complete", 9, 1)


def test_a_build_works_inside_a_running_event_loop(build, provider):
    async def cell():
        return build(provider)

    assert asyncio.run(cell()).manifest.counts.kept == 10
