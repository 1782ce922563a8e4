"""The `rowsmith` command. Libraries are imported by the commands that need them, to keep `--help` quick."""

import argparse
import gc
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from . import __version__
from .errors import Error, Rejected, UsageError

PENDING_STATUS, SHOWN_FAULTS = 3, 50


def main() -> NoReturn:
    gc.set_threshold(100_000, 50, 100)  # a build makes millions of short-lived objects and next to no cycles
    sys.exit(run(sys.argv[1:]))


def run(words: list[str]) -> int:
    args = _parser().parse_args(words)
    args.words = words
    try:
        return int(args.command(args))
    except Error as error:
        print(f"rowsmith: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        print("\nrowsmith: interrupted. Replies already received are in the call log.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `rowsmith inspect ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"rowsmith: {error}", file=sys.stderr)
        return 1


def _build(args: argparse.Namespace) -> int:
    from .api import build
    from .engine.summary import summarize

    names = ("source", "out", "endpoint", "budget", "limit", "config", "until", "reject_pending")
    result = build(args.recipe, settings=_settings(args), **{name: getattr(args, name) for name in names})
    print(summarize(result, shlex.join([_program(), *args.words])))
    counts = result.manifest.counts
    if result.stopped and result.stopped.reason == "mostly_rejected":
        return 1
    return PENDING_STATUS if counts.pending else 0 if counts.kept else 1


def _inspect(args: argparse.Namespace) -> int:
    import orjson

    from .api import inspect

    for row in inspect(args.recipe, args.source, config=args.config, settings=_settings(args)):
        if isinstance(row, Rejected):
            print(row.detail, file=sys.stderr)
        else:
            sys.stdout.buffer.write(orjson.dumps(row) + b"\n")
    sys.stdout.flush()
    return 0


def _validate(args: argparse.Namespace) -> int:
    from .api import validate

    targets = args.targets or sorted(path.parent for path in Path("build").glob("**/release/manifest.json"))
    if not targets:
        raise UsageError("There is no release under build/. Build one, or name a folder, a file or a Hub id.")
    status = 0
    for target in targets:
        faults = validate(target, args.recipe)
        for fault in faults[:SHOWN_FAULTS]:
            print(fault, file=sys.stderr)
        print(f"{target}: {f'invalid, with {len(faults):,} faults' if faults else 'valid'}")
        status |= bool(faults)
    return status


def _import(args: argparse.Namespace) -> int:
    from .api import import_batch

    status = 0
    for results in args.results:
        imported = import_batch(args.folder, results)
        for failure in imported.failures[:SHOWN_FAULTS]:
            print(failure, file=sys.stderr)
        print(f"{results}: {imported.added:,} imported, {imported.known:,} known, {len(imported.failures):,} failed.")
        status |= not (imported.added or imported.known)
    print("Build again to go on. Requests that failed are asked again.")
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rowsmith",
        description="Turn a source of questions into a validated, documented, published training set.",
        epilog="Exit status: 0 done, 1 failed or invalid, 2 bad usage or unreadable input, 3 rows pending.",
    )
    parser.add_argument("--version", action="version", version=f"rowsmith {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int], purpose: str) -> Callable[..., Any]:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(command=run)
        return added.add_argument

    def reading(add: Callable[..., Any]) -> Callable[..., Any]:
        add("recipe", metavar="RECIPE", help="knowledge-qa or medical-sba")
        add("--source", nargs="+", action="extend", default=[], metavar="PATH|HUB_ID", help="files or a Hub dataset")
        add("--config", metavar="FILE.toml", help="a settings file")
        add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as answerer.model=NAME")
        return add

    add = reading(command("build", _build, "build a dataset; with no source or endpoint, the bundled example"))
    add("--out", metavar="DIR", help="the output folder (default: build/RECIPE)")
    add(
        "--endpoint",
        metavar="NAME|URL",
        help="openrouter, openai, deepseek, moonshot, huggingface, ollama, local, batch",
    )
    add("--budget", type=_budget, metavar="USD|none", help="the most that the folder may spend; without it, a sample")
    add("--limit", type=int, metavar="N", help="read only the first N source rows")
    add("--until", metavar="STEP", help="stop after this step and write the rows so far")
    add("--reject-pending", action="store_true", help="reject the rows that are still pending at the end")

    reading(command("inspect", _inspect, "print a source's rows as they are read, asking no model"))

    add = command("validate", _validate, "check a release or a JSON Lines file")
    add("targets", nargs="*", metavar="DIR|FILE|HUB_ID", help="default: every release under build/")
    add("--recipe", help="default: told from the manifest or the first row")

    add = command("import", _import, "take OpenAI batch results into the call log")
    add("folder", metavar="DIR")
    add("results", nargs="+", metavar="RESULTS.jsonl")
    return parser


def _settings(args: argparse.Namespace) -> dict[str, str]:
    if not all("=" in pair for pair in args.set):
        raise UsageError("--set takes KEY=VALUE, as in --set answerer.temperature=0.6")
    return dict(pair.split("=", 1) for pair in args.set)


def _budget(text: str) -> float | str:
    try:
        return "none" if text.lower() == "none" else float(text.removeprefix("$"))
    except ValueError:
        raise argparse.ArgumentTypeError("give dollars, as in 25 or 2.50, or none") from None


def _program() -> str:
    """How to run this command again: under make, it is not on the PATH."""
    return sys.argv[0] if Path(sys.argv[0]).name == "rowsmith" and "MAKELEVEL" in os.environ else "rowsmith"
