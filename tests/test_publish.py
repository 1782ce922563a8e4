import copy
import json
from pathlib import Path

import datasets
import pytest

import rowsmith
from rowsmith.core.errors import Error, UsageError
from rowsmith.core.paths import EXAMPLES
from tests.conftest import read_lines
from tests.provider import ANSWERER
from tests.replies import question

REPO = "me/set"
TERMS = {"license": "cc-by-4.0", "source_credit": "Generated filler"}


def files_of(release):
    return {path.relative_to(release).as_posix(): path.read_bytes() for path in release.rglob("*.*")}


def published(hub):
    return {name: content for name, content in hub.repos["datasets", REPO].files.items() if name != ".gitattributes"}


def build_medical(provider, **settings):
    source = EXAMPLES / "medical-sba/book.md"
    return rowsmith.build("medical-sba", source=source, out="out", endpoint=provider.url, settings=settings, quiet=True)


def test_a_release_goes_up_in_one_private_tagged_commit_and_only_once(build, provider, hub):
    release = build(provider, 30).release
    rowsmith.publish("out", REPO)
    repo = hub.repos["datasets", REPO]
    assert (published(hub), len(repo.commits), repo.tags, repo.private) == (
        files_of(release),
        2,
        {"v1.0": repo.head},
        True,
    )
    assert hub.blobs and rowsmith.validate(REPO) == []
    hub.calls.clear()
    assert "already up to date" in rowsmith.publish("out", REPO)[0]
    assert not [call for call in hub.calls if call.startswith(("POST", "PUT"))]


def test_every_config_loads_back_and_a_smaller_release_leaves_nothing_behind(provider, hub):
    release = build_medical(provider, min_score=99).release
    rowsmith.publish("out", REPO, include_source=EXAMPLES / "medical-sba/book.md")
    repo = hub.repos["datasets", REPO]
    assert {"data/needs_review.jsonl", "source/book.md"} <= repo.files.keys()
    repo.commit(repo.files | {"NOTES.md": b"mine"})
    build_medical(provider, version="v2")
    rowsmith.publish("out", REPO)
    assert published(hub) == files_of(release) | {"NOTES.md": b"mine"}
    for config in ("default", "en", "fa", "provenance"):
        loaded = datasets.load_dataset(REPO, config, revision=repo.tags["v2"])
        assert {split: len(rows) for split, rows in loaded.items()} == {"train": 8}


def test_a_failure_of_any_call_leaves_a_whole_release(build, provider, hub):
    before = files_of(build(provider, 30).release)
    rowsmith.publish("out", REPO)
    start = copy.deepcopy(hub.repos)
    after = files_of(build(provider, 20, {"version": "v2"}).release)
    hub.calls.clear()
    rowsmith.publish("out", REPO)
    failures = 0
    for failing in range(1, len(hub.calls) + 1):
        hub.repos, hub.calls = copy.deepcopy(start), []
        hub.before = lambda call, failing=failing: 403 if len(hub.calls) == failing else None
        try:
            rowsmith.publish("out", REPO)
        except Error:
            failures += 1
        assert published(hub) in (before, after)
        hub.before = lambda call: None
        rowsmith.publish("out", REPO)
        repo = hub.repos["datasets", REPO]
        assert (published(hub), repo.tags["v2"], len(repo.commits)) == (after, repo.head, 3)
    assert failures >= 10


def test_a_commit_that_timed_out_but_landed_is_recognised(build, provider, hub):
    build(provider)
    hub.after = lambda call: 504 if "/commit/" in call else None
    assert "now holds v1.0" in rowsmith.publish("out", REPO)[0]
    assert list(hub.repos["datasets", REPO].tags) == ["v1.0"]


def test_a_concurrent_commit_is_not_overwritten(build, provider, hub):
    build(provider)
    repo = hub.add(REPO, private=True)
    hub.before = lambda call: "/commit/" in call and repo.commit({"README.md": b"theirs"}) and None
    with pytest.raises(Error, match="Someone else committed"):
        rowsmith.publish("out", REPO)
    assert (repo.files, repo.tags) == ({"README.md": b"theirs"}, {})


def test_an_ignored_file_stops_the_commit(build, provider, hub):
    build(provider)
    hub.ignored = {"data/train.jsonl"}
    with pytest.raises(Error, match=r"would leave out data/train\.jsonl"):
        rowsmith.publish("out", REPO)
    assert not published(hub)


def test_going_public_takes_the_flag_a_licence_and_a_credit(build, provider, hub):
    build(provider)
    with pytest.raises(Error, match="needs a licence and a credit"):
        rowsmith.publish("out", REPO, public=True)
    build(provider, settings=TERMS)
    rowsmith.publish("out", REPO, public=True)
    assert not hub.repos["datasets", REPO].private
    with pytest.raises(Error, match="is public"):
        rowsmith.publish("out", REPO)


def test_someone_elses_dataset_is_replaced_only_when_confirmed(build, provider, hub, run):
    build(provider)
    repo = hub.add(REPO, {"README.md": b"theirs", "old.csv": b"1"}, private=True)
    status, printed = run("publish", "out", "--repo", REPO)
    assert (status, len(repo.commits)) == (1, 1) and "to be overwritten: README.md" in printed
    assert run("publish", "out", "--repo", REPO, "--replace")[0] == 0 and repo.files["old.csv"] == b"1"


def test_a_version_cannot_name_other_data(build, provider, hub):
    build(provider)
    rowsmith.publish("out", REPO)
    build(provider, 11)
    with pytest.raises(Error, match="names other data"):
        rowsmith.publish("out", REPO)


def test_unfit_releases_are_refused_before_any_call(build, provider, hub):
    rowsmith.build("knowledge-qa", out="example", quiet=True)
    build(provider, 30, out="sampled", key="sk-0123456789abcdef")
    build(provider, 30, out="partial", budget=0.1)
    (build(provider, out="edited").release / "data/train.jsonl").write_text("{}\n")
    for folder, cause in {
        "example": "example",
        "sampled": "sample",
        "sampled/sample": "sample",
        "partial": "partial",
        "edited": "invalid",
    }.items():
        with pytest.raises(Error, match=cause):
            rowsmith.publish(folder, REPO)
    assert not hub.calls


def test_a_dry_run_needs_no_token(build, provider, hub, monkeypatch):
    build(provider)
    monkeypatch.delenv("HF_TOKEN")
    assert "data/train.jsonl" in "".join(rowsmith.publish("out", REPO, dry_run=True)) and not hub.calls
    with pytest.raises(UsageError, match="no Hub token"):
        rowsmith.publish("out", REPO)


def test_nothing_private_goes_up(build, serve, hub, tmp_path):
    provider = serve(script=lambda body: "loop" if "第3章" in str(body) and "response_format" not in body else None)
    provider.prices["/srv/secret/model"] = provider.prices[ANSWERER]
    build(
        provider,
        settings={"answerer.model": "/srv/secret/model", "answerer.endpoint": provider.url},
        key="sk-0123456789abcdef",
        budget=5,
    )
    rowsmith.publish("out", REPO)
    everything = b"".join(published(hub).values()).decode()
    assert [
        secret for secret in ("sk-0123", "127.0.0.1", str(tmp_path), "/srv", question(3)) if secret in everything
    ] == []
    assert json.loads(published(hub)["replay/withheld.jsonl"]) == {
        "source_index": 3,
        "state": "rejected",
        "step": "answer",
        "reason": "looping",
    }
    assert rowsmith.reproduce(REPO, "again", source="questions.jsonl").identical


def test_a_hub_source_is_pinned_to_its_commit(provider, hub):
    rows = "".join(json.dumps({"messages": [{"role": "user", "content": question(n)}]}) + "\n" for n in range(5))
    source = hub.add("them/questions", {"train.jsonl": rows.encode()})
    result = rowsmith.build("knowledge-qa", source="them/questions", out="out", endpoint=provider.url, quiet=True)
    assert result.manifest.source.revision == source.head
    assert read_lines(result.release / "data/train.jsonl")[0]["other_data"]["source_dataset"] == "them/questions"
    source.commit({"train.jsonl": b'{"question": "changed"}'})
    rowsmith.publish("out", REPO)
    assert rowsmith.reproduce(REPO, "again").identical


def test_the_space_is_uploaded_with_its_own_copy_of_the_code(hub, run):
    assert run("space", "--repo", "me/app")[0] == 0
    space = hub.repos["spaces", "me/app"]
    needed = {"app.py", "README.md", "rowsmith/cli.py", "rowsmith/examples/medical-sba/replies.jsonl"}
    assert space.private and needed <= space.files.keys() and not Path("build").exists()
    assert b"rowsmith" not in space.files["requirements.txt"] and b"datasets" in space.files["requirements.txt"]
