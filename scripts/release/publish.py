"""Put a release on the Hub in one commit, and tag it with its version."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core import Error, Layout, UsageError
from ..sources.source import files_by_hash
from .files import SPLITS, data_path
from .hub import Hub
from .manifest import MANIFEST, Manifest, read_manifest
from .validate import check_release

_NOT_PUBLISHABLE = {
    "example": "is the bundled example",
    "sample": "is a sample; build again with --budget",
    "partial": "is partial; build again to finish it, with --reject-pending if need be",
}


def publish_release(
    release: Path,
    layout: Layout,
    repo: str,
    *,
    public: bool,
    dry_run: bool,
    sources: Sequence[str | Path],
    confirm: Callable[[str], bool],
) -> list[str]:
    hub, manifest = Hub(repo), read_manifest(release)
    _check_publishable(release, manifest, layout, public)
    uploads = {name: release / name for name in (*manifest.files, MANIFEST)} | _find_sources(manifest, sources)
    version = manifest.settings["version"]
    if dry_run:
        listing = [f"  {path.stat().st_size:>14,}  {name}" for name, path in sorted(uploads.items())]
        return [f"Would publish {version} to {hub.url} ({'public' if public else 'private'}), in bytes:", *listing]
    with hub.errors(), TemporaryDirectory() as scratch:
        head, is_public = hub.open_for_writing(public)
        remote = hub.files(head)
        earlier = hub.manifest(head, remote, Path(scratch, "head"))
        our_files = {MANIFEST, *earlier.files, *earlier.local_inputs()} if earlier else set()
        other_files = remote.keys() - our_files - {".gitattributes"}
        if other_files and (not earlier or other_files & uploads.keys()):
            lost = ", ".join(sorted(other_files & uploads.keys())) or "none"
            question = f"{hub.url} holds files that rowsmith did not write (to be overwritten: {lost})."
            if not confirm(f"{question} Publish anyway?"):
                raise Error(f"{question} Nothing was published. To go ahead, add --replace.")
        is_tagged = _check_tag(hub, version, manifest, Path(scratch, "tag"))
        stale = (our_files & remote.keys()) - uploads.keys()
        commit = hub.commit(head, remote, uploads, stale, f"Release {version}")
        if not is_tagged:
            _tag(hub, version, commit)
    done = "is already up to date" if commit == head else f"now holds {version}, in commit {commit[:12]}"
    lines = [f"{hub.url} ({'public' if is_public else 'private'}) {done}."]
    if public and not is_public:
        lines.append("It stays private: going public would open its whole history too. Switch it in its settings.")
    return lines


def _check_publishable(release: Path, manifest: Manifest, layout: Layout, public: bool) -> None:
    if manifest.status in _NOT_PUBLISHABLE:
        raise Error(f"{release} {_NOT_PUBLISHABLE[manifest.status]}. It is not to be published.")
    if faults := check_release(release, layout):
        raise Error("\n".join([f"{release} is invalid:", *faults[:20]]))
    if public and (manifest.settings["license"] in (None, "unknown") or not manifest.settings["source_credit"]):
        raise Error(
            "A public release needs a licence and a credit for its source. Build again, at no cost, with "
            '--set license=ID --set source_credit="WHO MADE IT".'
        )


def _find_sources(manifest: Manifest, sources: Sequence[str | Path]) -> dict[str, Path]:
    names = {sha256: name for name, sha256 in manifest.local_inputs().items()}
    found = files_by_hash(sources)
    if unknown := [path for sha256, path in found.items() if sha256 not in names]:
        raise UsageError(f"{unknown[0]} is not one of the files that this release was built from.")
    return {names[sha256]: path for sha256, path in found.items()}


def _check_tag(hub: Hub, version: str, manifest: Manifest, scratch: Path) -> bool:
    """Return whether the version is already tagged. Raise if that tag holds different data."""
    from huggingface_hub.errors import RevisionNotFoundError

    try:
        commit = str(hub.api.dataset_info(hub.repo, revision=version).sha)
    except RevisionNotFoundError:
        return False
    tagged = hub.manifest(commit, hub.files(commit), scratch)
    names = [data_path("default", split) for split in SPLITS]
    if not tagged or any(tagged.files.get(name) != manifest.files.get(name) for name in names):
        raise Error(
            f"The tag {version} of {hub.url} names other data. Build again, at no cost, with --set version=NEW."
        )
    return True


def _tag(hub: Hub, version: str, commit: str) -> None:
    try:
        with hub.errors():
            hub.api.create_tag(hub.repo, tag=version, revision=commit, repo_type="dataset")
    except Error as error:
        raise Error(f"The release is published whole, but not yet tagged; publish again to tag it. {error}") from None
