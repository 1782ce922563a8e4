"""One repository on the Hugging Face Hub."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hf  # quick to import: it loads each name on first use

from ..core import Error, UsageError
from ..sources.source import HUB_ID, sha256_of
from .manifest import MANIFEST, Manifest, read_manifest

Files = Mapping[str, "hf.RepoFile"]


class Hub:
    def __init__(self, repo: str, kind: str = "dataset") -> None:
        if not HUB_ID.fullmatch(repo):
            raise UsageError(f'"{repo}" is not a repository. Name it as OWNER/NAME (with make, REPO=OWNER/NAME).')
        self.repo, self.kind, self.api = repo, kind, hf.HfApi()
        self.url = f"{self.api.endpoint}/{kind}s/{repo}"

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn what the Hub's client raises, which has no common base class, into a message."""
        try:
            yield
        except Error:
            raise
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            remedy = {412: " Someone else committed meanwhile, and nothing was changed. Look, then publish again."}
            remedy |= dict.fromkeys((401, 403), " Log in with `hf auth login` or set HF_TOKEN, with write access.")
            raise Error(f"{self.url}: {' '.join(str(error).split())[:300]}{remedy.get(status or 0, '')}") from None

    def open_for_writing(self, public: bool) -> tuple[str, bool]:
        """Create the repository if need be. Return its head, and whether it is public."""
        if not hf.get_token():
            raise UsageError("There is no Hub token. Log in with `hf auth login`, or set HF_TOKEN.")
        if not self.api.repo_exists(self.repo, repo_type=self.kind):
            sdk = "gradio" if self.kind == "space" else None
            self.api.create_repo(self.repo, repo_type=self.kind, private=not public, exist_ok=True, space_sdk=sdk)
        info = self.api.repo_info(self.repo, repo_type=self.kind)
        if not info.private and not public:
            raise Error(f"{self.url} is public. To publish to it, add --public (with make, PUBLIC=1).")
        return str(info.sha), not info.private

    def files(self, commit: str) -> Files:
        tree = self.api.list_repo_tree(self.repo, repo_type=self.kind, revision=commit, recursive=True)
        return {entry.path: entry for entry in tree if isinstance(entry, hf.RepoFile)}

    def download(self, name: str, commit: str, folder: Path) -> None:
        self.api.hf_hub_download(self.repo, name, repo_type=self.kind, revision=commit, local_dir=folder)

    def manifest(self, commit: str, files: Files, folder: Path) -> Manifest | None:
        """The manifest at a commit, or None if the commit is not a rowsmith release."""
        if MANIFEST not in files:
            return None
        self.download(MANIFEST, commit, folder)
        try:
            return read_manifest(folder)
        except Error:
            return None

    def commit(
        self, parent: str, remote: Files, uploads: Mapping[str, Path], stale: Collection[str], message: str
    ) -> str:
        """Make one commit on `parent`, or none if nothing would change. Return the commit that holds the files."""

        def missing_from(files: Files) -> list[str]:
            return [name for name, path in uploads.items() if name not in files or not _is_same(path, files[name])]

        changed = missing_from(remote)
        if not changed and not stale:
            return parent
        if ignored := self._find_ignored(changed):  # `create_commit` would skip the file without an error
            raise Error(f"The .gitignore of {self.url} would leave out {ignored}. Nothing was published.")
        adds = [hf.CommitOperationAdd(name, uploads[name]) for name in changed]
        operations: list[Any] = [*adds, *map(hf.CommitOperationDelete, sorted(stale))]
        try:
            made = self.api.create_commit(
                self.repo, operations, commit_message=message, repo_type=self.kind, parent_commit=parent
            )
            return str(made.oid)
        except Exception:  # the commit may have succeeded even though its response was lost
            head = str(self.api.repo_info(self.repo, repo_type=self.kind).sha)
            now = self.files(head)
            if missing_from(now) or now.keys() & set(stale):
                raise
            return head

    def _find_ignored(self, names: list[str]) -> str | None:
        """The first file that .gitignore drops. The Hub's HTTP API reports this, but `HfApi` does not pass it on."""
        url = f"{self.api.endpoint}/api/{self.kind}s/{self.repo}/preupload/main"
        headers = {"Authorization": f"Bearer {hf.get_token()}"}
        for start in range(0, len(names), 256):  # the Hub limits the files in one request
            files = [{"path": name, "size": 0, "sample": ""} for name in names[start : start + 256]]
            response = hf.get_session().post(url, json={"files": files}, headers=headers, timeout=60)
            hf.hf_raise_for_status(response)
            for file in response.json()["files"]:
                if file["shouldIgnore"]:
                    return str(file["path"])
        return None


def _is_same(path: Path, file: "hf.RepoFile") -> bool:
    size = path.stat().st_size
    if size != file.size:
        return False
    if file.lfs:
        return sha256_of(path) == file.lfs.sha256
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: hashlib.sha1(b"blob %d\0" % size)).hexdigest() == file.blob_id
