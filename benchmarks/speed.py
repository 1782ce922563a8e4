"""Time whole `rowsmith` commands, with no tuning flag, against the simulated provider. All of it takes 25 minutes.

python -m benchmarks.speed [hosted] [long] [instant] [limiter] [commands]
"""

import json
import resource
import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import measure
from rowsmith.app.folder import ReviewFolder
from tests import books
from tests.provider import ANSWERER, FORMATTER, Provider, sometimes
from tests.replies import write_questions

ROWS, ROW_SECONDS = 7000, 1.07  # a row's mean time at the provider


def report(name, figure, must=""):
    print(f"| {name} | {figure} | {must} |", flush=True)


def build(folder, provider, rows, again=False, **options):
    source, out = write_questions(folder / "questions.jsonl", rows), folder / "out"
    if not again:
        shutil.rmtree(out, ignore_errors=True)
    provider.keeps_requests = False
    timing = measure("build", "knowledge-qa", "--source", source, "--out", out, "--endpoint", provider.url, **options)
    assert len(provider.answered) == 2 * rows and not provider.repeats
    return timing


def race(folder, rows, slots, queue, seed=0):
    """The share of the provider's capacity used over the whole command, and the share of calls that drew a 429."""
    with Provider(
        slots=slots, queue=queue, scale=1, seed=seed, script=sometimes(0 if queue else 0.01, ["503"], seed)
    ) as provider:
        seconds = build(folder, provider, rows).seconds
    return provider.work_s / slots / seconds, provider.counts["429"] / provider.counts["calls"]


def hosted(folder):
    for name, queue in (("hosted", False), ("queued", True)):
        shares, refusals = zip(*(race(folder, ROWS, 256, queue, seed) for seed in range(5)), strict=True)
        report(f"`{name}`: of floor, median of five seeds", f"{statistics.median(shares):.2f}", "0.75")
        if not queue:
            report("`hosted`: 429s as a share of calls, worst seed", f"{max(refusals):.1%}", "under 8%")


def long(folder):
    for slots, queue in ((8, False), (40, True), (256, False)):
        share, _ = race(folder, round(120 * slots / ROW_SECONDS), slots, queue)
        report(f"`{'queued' if queue else 'hosted'}`: of floor, 120 s run, {slots} slots", f"{share:.2f}", "0.88")


def instant(folder):
    with Provider() as provider:
        ours, again = build(folder, provider, ROWS), build(folder, provider, ROWS, again=True)
        plain = measure(
            folder / "questions.jsonl", folder / "plain.parquet", provider.url, module="benchmarks.plain_map"
        )
    with Provider() as provider:
        large = build(folder, provider, 10 * ROWS)
    for name, timing, must in (("`instant`", ours, "1.5×"), ("Rebuild from a full log", again, "3×")):
        figure = f"{plain.seconds / timing.seconds:.1f}× ({timing.seconds:.1f} s against {plain.seconds:.1f} s)"
        report(f"{name}, against a plain map", figure, must)
    report("`instant`, 70,000 rows: time against 7,000", f"{large.seconds / ours.seconds:.1f}×", "at most 11×")
    report("`instant`: heap at 7,000 and 70,000 rows", f"{ours.heap_mb:.0f} MB, {large.heap_mb:.0f} MB", "under 450 MB")
    report("`rowsmith --help`", f"{measure('--help').seconds:.2f} s", "0.3 s")


def limiter(folder):
    def run(name, provider, floor_s, rows=3000, **options):
        with provider:
            seconds = build(folder, provider, rows, **options).seconds
        report(
            name,
            f"{floor_s(provider) / seconds:.2f} of floor, {provider.counts['429'] / provider.counts['calls']:.1%} 429s",
        )

    for name, before, after in (("halves", 96, 48), ("doubles", 48, 96)):
        first_call = []

        def change(_, after=after, first_call=first_call):
            first_call[:1] = first_call or [time.monotonic()]
            moving.slots = after if time.monotonic() - first_call[0] > 15 else moving.slots  # noqa: B023

        moving = Provider(slots=before, scale=1, script=change)
        run(f"Capacity {name} after 15 s", moving, lambda p, a=after, b=before: 15 + (p.work_s - 15 * b) / a)
    limited = Provider(scale=1)
    limited.rpm, limited.window_s = 6000, 10
    run(
        "An unannounced 6,000 requests a minute",
        limited,
        lambda p: (p.counts["calls"] - p.counts["429"]) / 100 - p.window_s,
    )
    two = Provider(slots={FORMATTER: 16, ANSWERER: 128}, scale=1)
    run("Two models, 16 and 128 slots", two, lambda p: 3000 * 0.077 / 16 + (p.work_s - 3000 * 0.077) / 128)
    few_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))}
    run("256 open files, so 208 sockets", Provider(slots=256, scale=1), lambda p: p.work_s / 208, **few_files)
    run("One slot that queues", Provider(slots=1, queue=True, scale=0.3), lambda p: p.work_s, rows=100)


def commands(folder):
    times = {}
    for scale in (1, 10):
        source, out, pages = folder / "questions.jsonl", folder / "out", 100 * scale
        bank, book, templated = folder / "bank.jsonl", folder / "book.pdf", folder / "templated.txt"
        questions = books.invent(1000 * scale)
        bank.write_text(
            "\n".join(
                json.dumps({"question": q.stem, "options": q.options, "answer": "ABCDE"[q.key]}) for q in questions
            )
        )
        books.write_book(book, books.lay_out(books.invent(pages * 37), books.STYLES["by chapter"]))
        templated.write_text("\n".join(f"{n}年の日本の総人口は何人ですか？" for n in range(ROWS * scale)))
        with Provider() as provider:
            build(folder, provider, ROWS * scale)
            live = ("--endpoint", provider.url, "--out")
            for name, words in {
                "`medical-sba`, 1,000 questions": (
                    "build",
                    "medical-sba",
                    "--source",
                    bank,
                    *live,
                    folder / f"medical-{scale}",
                ),
                "Dedupe, 7,000 templated questions": (
                    "build",
                    "knowledge-qa",
                    "--source",
                    templated,
                    "--until",
                    "screen",
                    *live,
                    folder / "screened",
                ),
                "`inspect`, 7,000 rows": ("inspect", "knowledge-qa", "--source", source),
                "`inspect`, a PDF of 1,000 pages": ("inspect", "medical-sba", "--source", book),
                "`validate`, 7,000 rows": ("validate", out),
                "`publish --dry-run`, 7,000 rows": ("publish", out, "--repo", "owner/name", "--dry-run"),
                "`reproduce`, 7,000 rows": ("reproduce", out, "--source", source, "--out", folder / "again"),
            }.items():
                times.setdefault(name, []).append(measure(*words).seconds)
        started = time.monotonic()
        ReviewFolder(out, None).page("train", ROWS * scale - 1)
        times.setdefault("Review: open 7,000 rows and turn to the last", []).append(time.monotonic() - started)
    for name, (usual, large) in times.items():
        report(name, f"{usual:.1f} s; at ten times the size, {large:.1f} s")


if __name__ == "__main__":
    print("| Measure | Figure | Must reach |\n|---|---|---|")
    for part in (hosted, long, instant, limiter, commands):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with TemporaryDirectory() as scratch:
                part(Path(scratch))
