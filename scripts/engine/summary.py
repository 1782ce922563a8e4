"""Say what a build made, and what to do next."""

import itertools
import shlex
import textwrap
from collections.abc import Iterator

import orjson

from ..release.card import dollars
from .result import Result


def summarize(result: Result, command: str) -> str:
    """`command` is how the user started this build, to be given back with changes."""
    manifest, plan, lines = result.manifest, result.plan, tally(result)
    if result.release:
        lines.append(f"Release ({manifest.status}, validated): {result.release}")
    if result.home.name == "partial" and result.home != plan.out:
        lines.append(f"The fuller release in {plan.out / 'release'} was left as it is.")
    if manifest.counts.rejected:
        lines.append(f"Rejected rows and why: {result.home / 'rejected.jsonl'}")
    return "\n".join([*lines, "", *_next_steps(result, command)])


def tally(result: Result) -> list[str]:
    manifest, counts = result.manifest, result.manifest.counts
    became = f" became {counts.source + counts.added:,}" if counts.added else ""
    lines = [
        f"{manifest.recipe}: {counts.source:,} source rows{became} = {counts.kept:,} kept"
        f" + {counts.rejected:,} rejected + {counts.pending:,} pending",
        *(f"  {loss.rows:>7,} {loss.state} at {loss.step}: {loss.reason}" for loss in manifest.funnel),
    ]
    if manifest.status != "example":
        unsettled = f", and up to {dollars(manifest.unsettled_usd)} for calls that brought no bill"
        lines.append(f"Spent in this folder: {dollars(manifest.cost_usd)}{unsettled if manifest.unsettled_usd else ''}")
    return lines


def _next_steps(result: Result, command: str) -> Iterator[str]:
    plan, counts = result.plan, result.manifest.counts
    out = shlex.quote(str(plan.out))
    if result.manifest.status == "example":
        if counts.pending:
            yield "These settings ask for replies that the example has not recorded."
        yield "This is the bundled example, rebuilt from recorded replies that a model wrote for it. No call was made."
        yield "For a live run (a 20-row sample first, at most $1):"
        yield f"  OPENROUTER_API_KEY=... make build RECIPE={plan.recipe.name} ENDPOINT=openrouter"
        yield f"  OPENROUTER_API_KEY=... rowsmith build {plan.recipe.name} --endpoint openrouter"
    elif result.batch_files:
        yield "Run these batch requests, import the results, then build again:"
        yield from (f"  {path}" for path in result.batch_files)
        yield f"  rowsmith import {out} RESULTS.jsonl"
    elif counts.pending:
        yield from _how_to_finish(result)
    elif plan.until:
        yield f"Stopped after {plan.until}. The rows so far: {plan.out / f'until-{plan.until}'}.parquet, and .jsonl"
    elif not counts.kept:
        yield "No row was kept, so there is no new release."
    elif result.manifest.status == "sample":
        yield from _sample_report(result, command)
    else:
        yield f"Next: rowsmith publish {out} --repo OWNER/NAME"


def _how_to_finish(result: Result) -> Iterator[str]:
    manifest, stopped = result.manifest, result.stopped
    if stopped:
        yield f"Stopped ({stopped.reason}). {stopped.detail}"
    if stopped and stopped.reason == "budget":
        if result.projection and (cost := result.projection.cost_usd):
            low, mean, high = (figure * manifest.counts.pending for figure in (cost.low, cost.mean, cost.high))
            yield f"Finishing would cost about {dollars(mean)} more ({dollars(low)} to {dollars(high)})."
            spent = (manifest.cost_usd or 0) + manifest.unsettled_usd
            yield f"Build again with --budget {_roomy(spent + high)}; no reply is paid for twice."
        else:
            yield "No row finished, so the cost of the rest is not known. Build again with a higher --budget."
    else:
        yield f"Build again to ask for the pending rows ({result.home / 'pending.jsonl'}) and no others."
        yield "To release without them, add --reject-pending."


def _sample_report(result: Result, command: str) -> Iterator[str]:
    assert result.release and result.projection and result.screened
    with max((result.release / "data").iterdir()).open("rb") as lines:
        for line in itertools.islice(lines, 3):
            for name, text in result.plan.recipe.layout.texts(orjson.loads(line)).items():
                printable = "".join(character if character.isprintable() else " " for character in text[:400])
                yield f"  {name}: {textwrap.shorten(printable, 400)[:160]}"
            yield ""
    rows, kept, cost = result.screened, result.projection.kept, result.projection.cost_usd
    yield f"That was a sample, because no --budget was given. A full run sends {rows:,} rows to the models."
    yield f"Projected yield: {kept.mean * rows:,.0f} rows ({kept.low * rows:,.0f} to {kept.high * rows:,.0f})"
    if cost:
        low, mean, high = cost.low * rows, cost.mean * rows, cost.high * rows
        yield f"Projected cost: {dollars(mean)} ({dollars(low)} to {dollars(high)})"
    spent = result.manifest.cost_usd or 0
    yield "The full run reuses these replies:"
    yield f"  {command} --budget {_roomy(spent + cost.high * rows) if cost else 'DOLLARS'}"


def _roomy(usd: float) -> int:
    """A budget with room left for the worst case of the last calls."""
    return int(usd * 1.1 + 1.5)
