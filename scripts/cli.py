"""The `rowsmith` command. To keep `--help` quick, libraries load only when a command uses `rowsmith.NAME`."""

import argparse
import gc
import importlib.util
import io
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import rowsmith

PENDING_STATUS, SHOWN_FAULTS = 3, 50
ENDPOINTS = "openrouter, openai, deepseek, moonshot, huggingface, ollama, local, batch"


def main() -> NoReturn:
    gc.set_threshold(20_000, 10, 20)  # a build makes millions of short-lived objects, and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that cannot show Japanese is no failure
    status = run(sys.argv[1:])
    gc.freeze()  # skip the slow garbage collection at exit: nothing is left to clean up
    sys.exit(status)


def run(words: list[str]) -> int:
    args = _parser().parse_args(words)
    args.words = words
    try:
        return int(args.command(args))
    except KeyboardInterrupt:
        print("\nrowsmith: interrupted. Replies already received are in the call log.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `rowsmith inspect ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (rowsmith.Error, OSError) as error:
        print(f"rowsmith: {error}", file=sys.stderr)
        return error.status if isinstance(error, rowsmith.Error) else 1


def _build(args: argparse.Namespace) -> int:
    from .api import build
    from .engine.summary import summarize

    names = ("source", "out", "endpoint", "budget", "limit", "config", "exclude", "until", "reject_pending", "ray")
    result = build(args.recipe, settings=_settings(args), **{name: getattr(args, name) for name in names})
    print(summarize(result, shlex.join([_program(), *args.words])))
    counts = result.manifest.counts
    if result.stopped and result.stopped.reason == "mostly_rejected":
        return 1
    return PENDING_STATUS if counts.pending else 0 if counts.kept else 1


def _inspect(args: argparse.Namespace) -> int:
    import orjson

    for row in rowsmith.inspect(args.recipe, args.source, config=args.config, settings=_settings(args)):
        if isinstance(row, rowsmith.Rejected):
            print(row.detail, file=sys.stderr)
        else:
            sys.stdout.buffer.write(orjson.dumps(row) + b"\n")
    sys.stdout.flush()
    return 0


def _validate(args: argparse.Namespace) -> int:
    from .core import UsageError

    targets = args.targets or sorted(path.parent for path in Path("build").glob("**/release/manifest.json"))
    if not targets:
        raise UsageError("There is no release under build/. Build one, or name a folder, a file or a Hub id.")
    status = 0
    for target in targets:
        faults = rowsmith.validate(target, args.recipe)
        for fault in faults[:SHOWN_FAULTS]:
            print(fault, file=sys.stderr)
        print(f"{target}: {f'invalid, with {len(faults):,} faults' if faults else 'valid'}")
        status |= bool(faults)
    return status


def _publish(args: argparse.Namespace) -> int:
    def confirm(question: str) -> bool:
        return args.replace or (sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes"))

    options = {name: getattr(args, name) for name in ("public", "dry_run", "include_source", "recipe")}
    print(*rowsmith.publish(args.folder, args.repo, confirm=confirm, **options), sep="\n")
    return 0


def _reproduce(args: argparse.Namespace) -> int:
    verdict = rowsmith.reproduce(args.target, args.out, source=args.source, recipe=args.recipe)
    print(verdict)
    return 0 if verdict.identical else 1


def _export(args: argparse.Namespace) -> int:
    rows = rowsmith.export(args.folder, args.layout, args.to, split=args.split, recipe=args.recipe)
    print(f"{args.to}: {rows:,} rows")
    return 0


def _app(args: argparse.Namespace) -> int:
    from .core import UsageError

    if not importlib.util.find_spec("gradio"):
        raise UsageError('The app needs the `app` extra: run `make app`, or pip install ".[app]" in a clone.')
    from .app.page import launch

    launch(review=Path(args.folder), recipe=args.recipe, port=args.port)
    return 0


def _space(args: argparse.Namespace) -> int:
    from .release.space import upload_space, write_space

    print(write_space(Path(args.to)) if args.to else upload_space(args.repo, args.public))
    return 0


def _import(args: argparse.Namespace) -> int:
    status = 0
    for results in args.results:
        imported = rowsmith.import_batch(args.folder, results)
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
    parser.add_argument("--version", action="version", version=f"rowsmith {rowsmith.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    repeatable = {"nargs": "+", "action": "extend", "default": []}

    def command(name: str, run: Callable[[argparse.Namespace], int], purpose: str) -> Callable[..., Any]:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(command=run)
        return added.add_argument

    def add_source_options(add: Callable[..., Any]) -> None:
        add("recipe", metavar="RECIPE", help="knowledge-qa, medical-sba, or a .py file")
        add("--source", **repeatable, metavar="PATH|HUB_ID", help="files or a Hub dataset")
        add("--config", metavar="FILE.toml", help="a settings file")
        add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as answerer.model=NAME")

    add = command("build", _build, "build a dataset; with no source or endpoint, the bundled example")
    add_source_options(add)
    add("--out", metavar="DIR", help="the output folder (default: build/RECIPE)")
    add("--endpoint", metavar="NAME|URL", help=ENDPOINTS)
    add("--budget", type=_budget, metavar="USD|none", help="the most that the folder may spend; without it, a sample")
    add("--limit", type=int, metavar="N", help="read only the first N source rows")
    add("--exclude", action="append", default=[], metavar="PATH|HUB_ID", help="reject overlap with this evaluation set")
    add("--until", metavar="STEP", help="stop after this step and write the rows so far")
    add("--ray", nargs="?", const="", metavar="ADDRESS", help="ask the models from a Ray cluster")
    add("--reject-pending", action="store_true", help="reject the rows that are still pending at the end")

    add_source_options(command("inspect", _inspect, "print a source's rows as they are read, asking no model"))

    add = command("validate", _validate, "check a release or a JSON Lines file")
    add("targets", nargs="*", metavar="DIR|FILE|HUB_ID", help="default: every release under build/")
    add("--recipe", help="default: told from the manifest or the first row")

    own_recipe = "the .py file of a recipe that is not built in"
    add = command("publish", _publish, "validate a release and upload it to the Hub in one commit")
    add("folder", metavar="DIR")
    add("--repo", required=True, metavar="OWNER/NAME")
    add("--public", action="store_true", help="make a new repository public, or publish to one that already is")
    add("--dry-run", action="store_true", help="list what would go up; needs no token")
    add("--include-source", nargs="+", default=[], metavar="PATH", help="also upload these input files of the build")
    add("--replace", action="store_true", help="overwrite files that rowsmith did not write, without asking")
    add("--recipe", help=own_recipe)

    add = command("reproduce", _reproduce, "rebuild a release from its source and recorded replies, with no key")
    add("target", metavar="DIR|HUB_ID")
    add("--out", metavar="DIR", help="default: build/reproduced/RECIPE")
    add("--source", **repeatable, metavar="PATH", help="your copies of its source and glossary")
    add("--recipe", help=own_recipe)

    add = command("export", _export, "write a release's rows in another layout")
    add("folder", metavar="DIR")
    add("--as", dest="layout", required=True, help="reasoning-content, think-tags, parquet or sdg-loom")
    add("--to", required=True, metavar="FILE")
    add("--split", default="train", help="train, test or needs_review")
    add("--recipe", help=own_recipe)

    add = command("app", _app, "reproduce, try and review in a browser, on loopback")
    add("folder", nargs="?", default="build", metavar="DIR", help="an output folder, or one that holds several")
    add("--port", type=int)
    add("--recipe", help=own_recipe)

    add = command("space", _space, "upload the app as a self-contained Space, or write its folder")
    add("--repo", default="", metavar="OWNER/NAME")
    add("--public", action="store_true")
    add("--to", metavar="DIR", help="write the Space here and upload nothing")

    add = command("import", _import, "take OpenAI batch results into the call log")
    add("folder", metavar="DIR")
    add("results", nargs="+", metavar="RESULTS.jsonl")
    return parser


def _settings(args: argparse.Namespace) -> dict[str, str]:
    from .core import UsageError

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
