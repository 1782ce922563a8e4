"""The `rowsmith` command. To keep `--help` quick, libraries load only after the arguments are parsed."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from . import __version__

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
    from . import commands
    from .core import Error

    try:
        return int(getattr(commands, f"run_{args.command}")(args))
    except KeyboardInterrupt:
        print("\nrowsmith: interrupted. Replies already received are in the call log.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `rowsmith inspect ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Error, OSError) as error:
        print(f"rowsmith: {error}", file=sys.stderr)
        return error.status if isinstance(error, Error) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rowsmith",
        description="Turn a source of questions into a validated, documented, published training set.",
        epilog="Exit status: 0 done, 1 failed or invalid, 2 bad usage or unreadable input, 3 rows pending.",
    )
    parser.add_argument("--version", action="version", version=f"rowsmith {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    repeatable = {"nargs": "+", "action": "extend", "default": []}

    def command(name: str, purpose: str) -> Callable[..., Any]:
        return commands.add_parser(name, help=purpose, description=purpose).add_argument

    def add_source_options(add: Callable[..., Any]) -> None:
        add("recipe", metavar="RECIPE", help="knowledge-qa, medical-sba, or a .py file")
        add("--source", **repeatable, metavar="PATH|HUB_ID", help="files or a Hub dataset")
        add_settings_options(add)

    def add_settings_options(add: Callable[..., Any]) -> None:
        add("--config", metavar="FILE.toml", help="a settings file")
        add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as answerer.model=NAME")

    add = command("build", "build a dataset; with no source or endpoint, the bundled example")
    add_source_options(add)
    add("--out", metavar="DIR", help="the output folder (default: build/RECIPE)")
    add("--endpoint", metavar="NAME|URL", help=ENDPOINTS)
    add("--budget", type=_budget, metavar="USD|none", help="the most that the folder may spend; without it, a sample")
    add("--limit", type=int, metavar="N", help="read only the first N source rows")
    add("--exclude", action="append", default=[], metavar="PATH|HUB_ID", help="reject overlap with this evaluation set")
    add("--until", metavar="STEP", help="stop after this step and write the rows so far")
    add("--ray", nargs="?", const="", metavar="ADDRESS", help="ask the models from a Ray cluster")
    add("--reject-pending", action="store_true", help="reject the rows that are still pending at the end")

    add_source_options(command("inspect", "print a source's rows as they are read, asking no model"))

    add = command("validate", "check a release, or the replies of any chat dataset")
    add("targets", nargs="*", metavar="DIR|FILE|HUB_ID", help="default: every release under build/")
    add("--recipe", help="default: told from the manifest or the first row")

    add = command("audit", "plant errors in accepted pairs, and measure how many the checks and the judge hold")
    add("folder", metavar="DIR")
    add("--endpoint", metavar="NAME|URL", help=ENDPOINTS)
    add("--budget", type=_budget, metavar="USD|none", help="the most that the folder may spend; without it, $1 more")
    add(
        "--sample", type=int, default=40, metavar="N", help="untouched pairs; each kind of error gets a quarter as many"
    )
    add_settings_options(add)

    own_recipe = "the .py file of a recipe that is not built in"
    add = command("publish", "validate a release and upload it to the Hub in one commit")
    add("folder", metavar="DIR")
    add("--repo", required=True, metavar="OWNER/NAME")
    add("--public", action="store_true", help="make a new repository public, or publish to one that already is")
    add("--dry-run", action="store_true", help="list what would go up; needs no token")
    add("--include-source", nargs="+", default=[], metavar="PATH", help="also upload these input files of the build")
    add("--replace", action="store_true", help="overwrite files that rowsmith did not write, without asking")
    add("--recipe", help=own_recipe)

    add = command("reproduce", "rebuild a release from its source and recorded replies, with no key")
    add("target", metavar="DIR|HUB_ID")
    add("--out", metavar="DIR", help="default: build/reproduced/RECIPE")
    add("--source", **repeatable, metavar="PATH", help="your copies of its source and glossary")
    add("--recipe", help=own_recipe)

    add = command("export", "write a release's rows in another layout")
    add("folder", metavar="DIR")
    add("--as", dest="layout", required=True, help="reasoning-content, think-tags, parquet or sdg-loom")
    add("--to", required=True, metavar="FILE")
    add("--split", default="train", help="train, test or needs_review")
    add("--recipe", help=own_recipe)

    add = command("app", "reproduce, try and review in a browser, on loopback")
    add("folder", nargs="?", default="build", metavar="DIR", help="an output folder, or one that holds several")
    add("--port", type=int)
    add("--recipe", help=own_recipe)

    add = command("space", "upload the app as a self-contained Space, or write its folder")
    add("--repo", default="", metavar="OWNER/NAME")
    add("--public", action="store_true")
    add("--to", metavar="DIR", help="write the Space here and upload nothing")

    add = command("import", "take OpenAI batch results into the call log")
    add("folder", metavar="DIR")
    add("results", nargs="+", metavar="RESULTS.jsonl")
    return parser


def _budget(text: str) -> float | str:
    try:
        return "none" if text.lower() == "none" else float(text.removeprefix("$"))
    except ValueError:
        raise argparse.ArgumentTypeError("give dollars, as in 25 or 2.50, or none") from None
