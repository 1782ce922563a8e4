"""What each command does with its arguments, and what it prints."""

import argparse
import importlib.util
import os
import shlex
import sys
from pathlib import Path

import orjson

from . import api
from .core import Rejected, UsageError
from .llm.signals import as_interrupts
from .release.chat_data import count_by_kind
from .sources.rows import Account

PENDING_STATUS, SHOWN_FAULTS = 3, 50


@as_interrupts([])
def run_build(args: argparse.Namespace) -> int:
    from .engine.summary import summarize

    names = ("source", "out", "endpoint", "budget", "limit", "config", "exclude", "until", "reject_pending", "ray")
    result = api.build(args.recipe, settings=_settings(args), **{name: getattr(args, name) for name in names})
    print(summarize(result, shlex.join([_program(), *args.words])))
    counts = result.manifest.counts
    if result.stopped and result.stopped.reason == "mostly_rejected":
        return 1
    return PENDING_STATUS if counts.pending else 0 if counts.kept else 1


def run_inspect(args: argparse.Namespace) -> int:
    account = Account()
    for row in account.count(api.inspect(args.recipe, args.source, config=args.config, settings=_settings(args))):
        if isinstance(row, Rejected):
            print(row.detail, file=sys.stderr)
        else:
            sys.stdout.buffer.write(orjson.dumps(row) + b"\n")
    sys.stdout.flush()
    print(account, file=sys.stderr)
    return 0


def run_validate(args: argparse.Namespace) -> int:
    targets = args.targets or sorted(path.parent for path in Path("build").glob("**/release/manifest.json"))
    if not targets:
        raise UsageError("There is no release under build/. Build one, or name a folder, a file or a Hub id.")
    status = 0
    for target in targets:
        faults = api.find_faults(target, args.recipe)
        for fault in faults[:SHOWN_FAULTS]:
            print(fault.text, file=sys.stderr)
        print(f"{target}: {f'invalid, with {len(faults):,} faults' if faults else 'valid'}")
        for line in count_by_kind(faults):
            print(line)
        status |= bool(faults)
    return status


@as_interrupts([])
def run_audit(args: argparse.Namespace) -> int:
    options = {name: getattr(args, name) for name in ("endpoint", "budget", "sample", "config")}
    audit = api.audit(args.folder, settings=_settings(args), **options)
    print(
        f"{'Fault in the translation':<26}{'Trials':>7}  {'Held (95% interval)':<22}{'By checks':>10}{'By judge':>10}"
    )
    for kind, each in audit.lines.items():
        print(f"{kind:<26}{each.count:>7}  {each.share_held:<22}{each.by_checks:>10}{each.by_judge:>10}")
    if audit.unfinished:
        print(f"{audit.unfinished:,} more trials got no verdict. If the budget ran out, raise it and audit again.")
    print("Each trial is in audit-trials.jsonl. Build again, at no cost, to put these figures on the card.")
    return PENDING_STATUS if audit.unfinished else 0


def run_publish(args: argparse.Namespace) -> int:
    def confirm(question: str) -> bool:
        return args.replace or (sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes"))

    options = {name: getattr(args, name) for name in ("public", "dry_run", "include_source", "recipe")}
    print(*api.publish(args.folder, args.repo, confirm=confirm, **options), sep="\n")
    return 0


def run_reproduce(args: argparse.Namespace) -> int:
    verdict = api.reproduce(args.target, args.out, source=args.source, recipe=args.recipe)
    print(verdict)
    return 0 if verdict.identical else 1


def run_export(args: argparse.Namespace) -> int:
    rows = api.export(args.folder, args.layout, args.to, split=args.split, recipe=args.recipe)
    print(f"{args.to}: {rows:,} rows")
    return 0


def run_app(args: argparse.Namespace) -> int:
    if not importlib.util.find_spec("gradio"):
        raise UsageError('The app needs the `app` extra: run `make app`, or pip install ".[app]" in a clone.')
    from .app.page import launch

    launch(review=Path(args.folder), recipe=args.recipe, port=args.port)
    return 0


def run_space(args: argparse.Namespace) -> int:
    from .release.space import upload_space, write_space

    print(write_space(Path(args.to)) if args.to else upload_space(args.repo, args.public))
    return 0


def run_import(args: argparse.Namespace) -> int:
    status = 0
    for results in args.results:
        imported = api.import_batch(args.folder, results)
        for failure in imported.failures[:SHOWN_FAULTS]:
            print(failure, file=sys.stderr)
        print(f"{results}: {imported.added:,} imported, {imported.known:,} known, {len(imported.failures):,} failed.")
        status |= not (imported.added or imported.known)
    print("Build again to go on. Requests that failed are asked again.")
    return status


def _settings(args: argparse.Namespace) -> dict[str, str]:
    if not all("=" in pair for pair in args.set):
        raise UsageError("--set takes KEY=VALUE, as in --set answerer.temperature=0.6")
    return dict(pair.split("=", 1) for pair in args.set)


def _program() -> str:
    """How to run this command again: under make, it is not on the PATH."""
    return sys.argv[0] if Path(sys.argv[0]).name == "rowsmith" and "MAKELEVEL" in os.environ else "rowsmith"
