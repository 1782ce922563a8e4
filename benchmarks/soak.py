"""Check the money and crash promises at full size, against the simulated provider's own bill.

python -m benchmarks.soak [SEED]
"""

import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

import rowsmith
from rowsmith.release.manifest import read_manifest
from tests.conftest import unsettled_calls
from tests.provider import BAD_CONTENT, BILLED_FAULTS, FREE_FAULTS, Provider, sometimes
from tests.replies import answer_to, write_questions

ROWS, KILLS, BUDGET = 5000, 10, 150


def soak(folder, seed):
    dice, out = random.Random(seed), folder / "soak"
    source = write_questions(folder / "soak.jsonl", ROWS)
    faults = sometimes(0.2, FREE_FAULTS + BILLED_FAULTS + BAD_CONTENT, seed)
    with Provider(slots=128, scale=0.1, script=faults) as provider:
        provider.keeps_requests = False
        command = [sys.executable, "-m", "rowsmith", "build", "knowledge-qa", "--source", source, "--out", out]
        command += ["--endpoint", provider.url, "--budget", str(BUDGET)]
        in_flight = 0
        for calls in sorted(dice.sample(range(100, 2 * ROWS), KILLS)):
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            before = provider.counts["calls"]
            while provider.counts["calls"] < max(calls, before + 1):
                assert process.poll() is None, "the build ended before it could be killed"
                time.sleep(0.002)
            process.kill()
            process.wait()
            time.sleep(0.2)
            in_flight = unsettled_calls(out) - sum(provider.counts[fault] for fault in ("reset", "html", "cut_json"))
        status = 3
        for _ in range(3):
            status = status and subprocess.run(command, capture_output=True).returncode
    manifest = read_manifest(out / "release")
    rows = map(orjson.loads, (out / "release/data/train.jsonl").read_bytes().splitlines())
    turns = (row["messages"][1:] for row in rows)
    bad = sum((said["content"], said["reasoning"]) != answer_to(asked["content"])[1:3] for asked, said in turns)
    logged = f"${manifest.cost_usd:.2f} + ${manifest.unsettled_usd:.2f} unsettled"
    print(f"soak: {manifest.counts}, {bad} bad rows, {provider.repeats} repeats of {in_flight} in flight at the kills,")
    print(f"  billed ${provider.bill:.2f} of ${BUDGET}; logged {logged}")
    assert (status, bad, manifest.counts.kept + manifest.counts.rejected) == (0, 0, ROWS) and not rowsmith.validate(out)
    assert provider.repeats <= in_flight and provider.bill <= manifest.cost_usd + manifest.unsettled_usd <= BUDGET


def budgets(folder, seed):
    source = write_questions(folder / "budgets.jsonl", 1000)

    def spend(budget):
        with Provider(seed=seed, script=sometimes(0.05, ("truncated", "partial", "loop", "429"), seed)) as provider:
            options = {"source": source, "out": folder / f"budget-{budget}", "endpoint": provider.url, "quiet": True}
            manifest = rowsmith.build("knowledge-qa", budget=budget, **options).manifest
        assert abs(manifest.cost_usd - provider.bill) < 1e-8 and (budget == "none" or provider.bill <= budget)
        return provider.bill, manifest.counts.kept

    cost, _ = spend("none")
    spent = {step: spend(cost * step / 18) for step in range(1, 21)}
    closest = max(bill / (cost * step / 18) for step, (bill, _) in spent.items())
    print(
        f"budgets: 20 caps kept, the closest used {closest:.1%}; a third of ${cost:.2f} finished {spent[6][1]} of 1000"
    )
    assert spent[6][1] >= 250


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for check in (soak, budgets):
            check(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 0)
