"""A stand-in for the Hugging Face Hub on loopback: repositories, commits, tags and LFS, held in memory."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_standin0123456789"
LFS_FROM = 50_000  # bytes


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    head: str = ""

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.head = hashlib.sha1(f"{id(self)}{len(self.commits)}".encode()).hexdigest()
        self.commits[self.head] = files
        return self.head

    def resolve(self, revision):
        return self.head if revision == "main" else self.tags.get(revision, revision)


class Hub:
    """`before(call)` may return a status to fail with; `after(call)` may too, once the call has taken effect."""

    def __init__(self):
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub, self.url = self, f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.blobs, self.calls, self.ignored = {}, {}, [], set()
        self.before = self.after = lambda call: None

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def add(self, name, files=None, private=False, kind="datasets"):
        repo = self.repos[kind, name] = Repo(private)
        repo.commit({".gitattributes": b""} | (files or {}))
        return repo

    def answer(self, method, path, query, body, is_owner):
        if method not in ("GET", "HEAD", "PUT") and not is_owner and "paths-info" not in path:
            return 401, {"error": "Invalid credentials"}, {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            kind, name = f"{asked['type']}s", f"{asked['organization']}/{asked['name']}"
            exists = (kind, name) in self.repos
            if not exists:
                self.add(name, private=asked.get("visibility") == "private", kind=kind)
            return 409 if exists else 200, {"url": f"{self.url}/{kind}/{name}"}, {}
        if path == "/api/validate-yaml":
            return 200, {"errors": [], "warnings": []}, {}
        if path.startswith("/lfs/"):
            self.blobs[hashlib.sha256(body).hexdigest()] = body
            return 200, {}, {}
        route = re.fullmatch(
            r"(?:/api)?/(datasets|spaces)/([^/]+/[^/]+?)(?:\.git)?(?:/([^/]+)/([^/]+)(?:/(.*))?)?", path
        )
        repo = route and self.repos.get(route.group(1, 2))
        if not repo or (repo.private and not is_owner):
            return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        name, action, revision, rest = route[2], route[3] or "revision", route[4] or "main", route[5] or ""
        if action == "info":
            objects = json.loads(body)["objects"]
            return (
                200,
                {"objects": [o | {"actions": {"upload": {"href": f"{self.url}/lfs/{o['oid']}"}}} for o in objects]},
                {},
            )
        if (commit := repo.resolve(revision)) not in repo.commits:
            return 404, {"error": "Revision not found"}, {"X-Error-Code": "RevisionNotFound"}
        files = repo.commits[commit]
        if action == "revision":
            siblings = [{"rfilename": path} for path in files]
            return 200, {"id": name, "sha": commit, "private": repo.private, "siblings": siblings}, {}
        if action == "preupload":
            return 200, {"files": [self._upload_mode(file) for file in json.loads(body)["files"]]}, {}
        if action == "commit":
            return self._commit(repo, name, body)
        if action == "tag":
            return 200 if repo.tags.setdefault(json.loads(body)["tag"], commit) == commit else 409, {}, {}
        return _read(action, commit, files, rest, query | (parse_qs(body.decode()) if body else {}))

    def _upload_mode(self, file):
        mode = "lfs" if file["size"] >= LFS_FROM else "regular"
        return {"path": file["path"], "uploadMode": mode, "shouldIgnore": file["path"] in self.ignored}

    def _commit(self, repo, name, body):
        files = dict(repo.files)
        for line in map(json.loads, body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "header" and value.get("parentCommit", repo.head) != repo.head:
                return 412, {"error": "A commit has happened since"}, {}
            if key == "deletedFile":
                del files[value["path"]]
            elif key != "header":
                files[value["path"]] = base64.b64decode(value["content"]) if key == "file" else self.blobs[value["oid"]]
        commit = repo.commit(files)
        return 200, {"commitUrl": f"{self.url}/datasets/{name}/commit/{commit}", "commitOid": commit}, {}


def _read(action, commit, files, rest, query):
    missing = 404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
    if action == "resolve":
        return (
            (200, files[rest], {"X-Repo-Commit": commit, "ETag": _entry(files, rest)["oid"]})
            if rest in files
            else missing
        )
    every = {*files, *(path[:at] for path in files for at in range(len(path)) if path[at] == "/")}
    if action == "paths-info":
        return 200, [_entry(files, path) for path in query["paths"] if path in every], {}
    if rest and rest not in every:
        return missing
    is_recursive = query.get("recursive", [""])[0].lower() == "true"
    below = [path for path in sorted(every) if path.startswith(f"{rest}/" if rest else "")]
    return 200, [_entry(files, path) for path in below if is_recursive or path.rpartition("/")[0] == rest], {}


def _entry(files, path):
    if path not in files:
        return {"type": "directory", "path": path, "oid": "0" * 40, "size": 0}
    content = files[path]
    oid = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    entry = {"type": "file", "path": path, "size": len(content), "oid": oid}
    if len(content) >= LFS_FROM:
        entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
    return entry


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        hub, url = self.server.hub, urlsplit(self.path)
        body, call = self.rfile.read(int(self.headers.get("Content-Length", 0))), f"{self.command} {unquote(url.path)}"
        hub.calls.append(call)
        is_owner = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if not (failure := hub.before(call)):
            status, content, headers = hub.answer(self.command, unquote(url.path), parse_qs(url.query), body, is_owner)
        if failure := failure or hub.after(call):
            status, content, headers = failure, {"error": "Something failed"}, {}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content), "Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = _handle

    def log_message(self, *_):
        pass
