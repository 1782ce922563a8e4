"""The commands, as functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core import Recipe, Rejected, Row, UsageError
from .core.audit import Audit
from .core.row import OTHER_COLUMNS
from .core.settings import load_settings, recorded_settings
from .llm.batch import Imported, import_results
from .llm.log import LOG, CallLog
from .recipes import BUILT_IN, find_recipe, recipe_of
from .release.chat_data import Fault, check_data, open_data
from .release.export import export_split
from .release.fetch import open_release
from .release.manifest import find_release, read_manifest
from .release.publish import publish_release
from .release.validate import check_release
from .sources.decode import TextFile
from .sources.json_files import read_json
from .sources.rows import read_rows
from .sources.settings_file import read_toml
from .sources.source import open_rows, save_dataset

if TYPE_CHECKING:
    from datasets import Dataset

    from .engine.reproduce import Verdict
    from .engine.result import Result
    from .steps.session import Budget

Location = str | Path
AnyRecipe = str | Recipe[Any]


def build(
    recipe: AnyRecipe,
    *,
    source: "Location | Sequence[Location] | Dataset" = (),
    out: Location | None = None,
    endpoint: str | None = None,
    budget: "Budget" = None,
    limit: int | None = None,
    config: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    exclude: Location | Sequence[Location] = (),
    until: str | None = None,
    reject_pending: bool = False,
    ray: str | None = None,
    key: str | None = None,
    quiet: bool = False,
    on_step: Callable[[str], None] = lambda name: None,
) -> "Result":
    """Build a recipe, as `rowsmith build` does. `key` is for `endpoint`, in place of its environment variable."""
    from .engine.build import run_build
    from .engine.plan import plan_build

    if limit is not None and limit < 1:
        raise UsageError("The limit is a number of source rows, 1 or more.")
    found = find_recipe(recipe)
    layers = _settings_layers(found, config, settings)
    layers += [{"exclude": [str(spec) for spec in _as_list(exclude)]}] if exclude else []
    layers += [{"endpoint": endpoint}] if endpoint else []
    specs, folder = _as_list(source), Path(out) if out else None
    options = {"key": key, "budget": budget, "limit": limit, "until": until, "ray": ray}
    return run_build(plan_build(found, specs, folder, layers, reject_pending=reject_pending, **options), quiet, on_step)


def inspect(
    recipe: AnyRecipe,
    source: Location | Sequence[Location] = (),
    *,
    config: Location | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[Row | Rejected]:
    """The rows as read, asking no model. A row that cannot be read comes as a Rejected."""
    found = find_recipe(recipe)
    loaded = load_settings(found.settings, *_settings_layers(found, config, settings))
    specs = _as_list(source) or loaded.source or _as_list(found.default_source or ())
    if not specs:
        raise UsageError("Name what to read with --source.")
    for index, row in enumerate(read_rows(found, open_rows(specs, loaded), loaded)):
        if not isinstance(row, Rejected):
            row = {"source_index": index} | {name: value for name, value in row.items() if name != OTHER_COLUMNS}
        yield row


def validate(target: Location, recipe: AnyRecipe | None = None) -> list[str]:
    """The faults of a release, or of any chat dataset in a file or on the Hub; empty when it is valid."""
    return [fault.text for fault in find_faults(target, recipe)]


def find_faults(target: Location, recipe: AnyRecipe | None = None) -> list[Fault]:
    """What `validate` finds, with each fault's kind and place."""
    if data := open_data(target):
        return check_data(data, find_recipe(recipe) if recipe else None, [find_recipe(name) for name in BUILT_IN])
    # A release's replies are not checked again: a reviewer may have overruled a check, or an older version made it.
    with open_release(target) as release:
        return [Fault("release", text) for text in check_release(release, recipe_of(release, recipe).layout)]


def publish(
    out: Location,
    repo: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    include_source: Location | Sequence[Location] = (),
    confirm: Callable[[str], bool] = lambda question: False,
    recipe: AnyRecipe | None = None,
) -> list[str]:
    """Upload a release in one commit, and say what was done. `confirm` is asked before replacing others' files."""
    release = find_release(Path(out))
    layout, sources = recipe_of(release, recipe).layout, _as_list(include_source)
    return publish_release(release, layout, repo, public=public, dry_run=dry_run, sources=sources, confirm=confirm)


def reproduce(
    target: Location,
    out: Location | None = None,
    *,
    source: "Location | Sequence[Location] | Dataset" = (),
    recipe: AnyRecipe | None = None,
    quiet: bool = False,
    on_step: Callable[[str], None] = lambda name: None,
) -> "Verdict":
    """Rebuild a release (a folder or a Hub id) from its source and recorded replies, and compare the two."""
    from .engine.reproduce import reproduce_release

    with open_release(target) as release:
        found = recipe_of(release, recipe)
        folder = Path(out or Path("build/reproduced", found.name))
        copies = _as_list(source)
        copies = copies if isinstance(copies, Sequence) else [save_dataset(copies, folder / "source")]
        return reproduce_release(release, found, folder, copies, quiet, on_step)


def export(out: Location, layout: str, to: Location, *, split: str = "train", recipe: AnyRecipe | None = None) -> int:
    """Write one split of a release (a folder or a Hub id) in another layout, and return the number of rows."""
    with open_release(out) as release:
        return export_split(release, recipe_of(release, recipe).layout, split, layout, Path(to))


def audit(
    out: Location,
    *,
    endpoint: str | None = None,
    budget: "Budget" = None,
    sample: int = 40,
    config: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    key: str | None = None,
    quiet: bool = False,
) -> Audit:
    """Plant errors in a sample of a folder's accepted rows, and measure how many its checks and judge hold."""
    from .engine.audit import run_audit
    from .steps.session import Session

    release = find_release(Path(out))
    if not (recipe := recipe_of(release, None)).audit:
        raise UsageError(f"{recipe.name} has no audit. It measures the filter on medical-sba's translations.")
    if sample < 1:
        raise UsageError("The sample is a number of rows, 1 or more.")
    # The folder of a sample or a partial build uses the log and the budget of the folder around it.
    folder = next((path for path in release.resolve().parents[:2] if (path / LOG).is_file()), None)
    if not folder:
        raise UsageError(f"{out} has no call log. Name the output folder of a live build.")
    recorded = recorded_settings(recipe.settings, read_manifest(release).settings)
    loaded = load_settings(recipe.settings, recorded, *_settings_layers(recipe, config, settings))
    with Session(folder, loaded, endpoint=endpoint, budget=budget, key=key, quiet=quiet) as session:
        return run_audit(release, recipe, sample, session)


def import_batch(out: Location, results: Location) -> Imported:
    """Take OpenAI batch results into a folder's call log."""
    from .steps.session import locked

    if not Path(out, LOG).is_file():
        raise UsageError(f"{out} has no call log. Name the folder that `--endpoint batch` wrote its requests to.")
    if not Path(results).is_file():
        raise UsageError(f"{results}: no such file.")
    records = read_json(TextFile(Path(results)), frozenset(["custom_id"]))
    with locked(Path(out)), closing(CallLog(Path(out, LOG))) as log:
        return import_results(((record.where, record.fields) for record in records), log)


def _settings_layers(recipe: Recipe[Any], config: Location | None, settings: Mapping[str, Any] | None) -> list[Any]:
    return [read_toml(Path(config), recipe.settings.path_keys) if config else {}, settings or {}]


def _as_list(source: Location | Sequence[Location]) -> Sequence[Location]:
    return [source] if isinstance(source, str | Path) else source
