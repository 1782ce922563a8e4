"""What the Reproduce and Try tabs do. Each run has a folder of its own, and a visitor's key lives only in its call."""

from collections.abc import Callable, Mapping
from pathlib import Path

from .. import api
from ..core import UsageError
from ..engine.result import Result
from ..engine.summary import tally
from ..llm.dialects import DIALECTS
from ..recipes import BUILT_IN, find_recipe
from ..release.fetch import open_release
from ..release.manifest import read_manifest
from ..sources.source import is_hub_id

PROVIDERS = {name: name for name, dialect in DIALECTS.items() if dialect.key_env}
MAX_ROWS, MAX_BUDGET_USD, MAX_PASTED = 20, 5, 100_000
MAX_UPLOAD_BYTES, MAX_RELEASE_BYTES, MAX_RELEASE_ROWS = 20_000_000, 500_000_000, 20_000
Report = tuple[str, bool, Result]  # what to say, whether it is good news, and what was built
OnStep = Callable[[str], None]


def reproduce(folder: Path, on_step: OnStep, target: str | None, uploads: list[str] | None) -> Report:
    target = (target or "").strip()
    if target in BUILT_IN:
        target = str(api.build(target, out=folder / "example", quiet=True).home)
    elif not is_hub_id(target.partition("@")[0]) or Path(target).exists():  # never a path on the server
        raise UsageError("Give a Hub dataset as owner/name, or pick a bundled example.")
    on_step("fetch")
    with open_release(target, MAX_RELEASE_BYTES) as release:
        if read_manifest(release).counts.source > MAX_RELEASE_ROWS:
            raise UsageError(f"This page takes up to {MAX_RELEASE_ROWS:,} source rows. Use `rowsmith reproduce`.")
        verdict = api.reproduce(release, folder / "out", source=uploads or (), quiet=True, on_step=on_step)
    return str(verdict), verdict.identical, verdict.result


def try_out(
    providers: Mapping[str, str],
    folder: Path,
    on_step: OnStep,
    recipe: str,
    pasted: str | None,
    upload: str | None,
    provider: str,
    model: str | None,
    key: str | None,
    budget: float | None,
) -> Report:
    if recipe not in BUILT_IN or provider not in providers:
        raise UsageError("Choose a recipe and a provider from the lists.")
    if not (key := (key or "").strip()):
        raise UsageError("Give your own key. This page has none.")
    if not budget or not 0 < budget <= MAX_BUDGET_USD:
        raise UsageError(f"Give a budget above $0 and at most ${MAX_BUDGET_USD}.")
    if bool(upload) == bool((pasted or "").strip()) or len(pasted or "") > MAX_PASTED:
        raise UsageError(f"Either paste questions (up to {MAX_PASTED:,} characters) or upload a file.")
    source = Path(upload) if upload else folder / "pasted.txt"
    if not upload:
        source.write_text(pasted or "", encoding="utf-8")
    roles = find_recipe(recipe).settings().roles() if (model := (model or "").strip()) else {}
    result = api.build(
        recipe,
        source=source,
        out=folder / "out",
        endpoint=providers[provider],
        key=key,
        budget=budget,
        limit=MAX_ROWS,
        settings={f"{role}.model": model for role in roles},
        quiet=True,
        on_step=on_step,
    )
    lines = [*tally(result), *([result.stopped.detail] if result.stopped else [])]
    lines += [f"Only the first {MAX_ROWS} questions were read."] if result.manifest.limit else []
    return "\n".join(lines), bool(result.release), result
