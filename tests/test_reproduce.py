import hashlib
import json
from pathlib import Path

import pytest

import rowsmith
from rowsmith.core.errors import Error, UsageError
from rowsmith.core.paths import EXAMPLES
from tests.provider import BAD_CONTENT, sometimes


@pytest.fixture
def release():
    return rowsmith.build("knowledge-qa", out="out", quiet=True).release


def edit_manifest(release, change):
    manifest = json.loads((release / "manifest.json").read_text())
    change(manifest)
    (release / "manifest.json").write_text(json.dumps(manifest))


def forge(release, name, before, after):
    """Edit a file, and cover the tracks in the manifest."""
    content = (release / name).read_text().replace(before, after, 1).encode()
    (release / name).write_bytes(content)
    edit_manifest(release, lambda manifest: manifest["files"][name].update(sha256=hashlib.sha256(content).hexdigest()))


@pytest.mark.parametrize("recipe", ["knowledge-qa", "medical-sba"])
def test_the_examples_reproduce(run, recipe):
    run("build", recipe)
    status, printed = run("reproduce", f"build/example/{recipe}", "--out", "again")
    assert status == 0 and "Byte-identical" in printed


def test_a_build_with_retries_and_rejects_reproduces_with_no_call(build, serve):
    provider = serve(script=sometimes(0.3, BAD_CONTENT))
    counts = build(provider, 80, limit=60).manifest.counts
    provider.headers.clear()
    with pytest.raises(UsageError, match="--source"):
        rowsmith.reproduce("out", "again")
    verdict = rowsmith.reproduce("out", "again", source=Path("questions.jsonl").rename("renamed.jsonl"))
    assert verdict.identical and not provider.headers
    assert (
        f"0 were rejected again. The other {counts.rejected} could not be checked" in str(verdict) and counts.rejected
    )


def test_a_glossary_is_found_by_its_hash(provider):
    Path("terms.csv").write_text("english,persian\nthiamine,تیامین\n")
    options = {"source": EXAMPLES / "medical-sba/book.md", "out": "out", "endpoint": provider.url}
    rowsmith.build("medical-sba", settings={"glossary": "terms.csv"}, **options)
    with pytest.raises(UsageError, match=r"terms\.csv"):
        rowsmith.reproduce("out", "again")
    assert rowsmith.reproduce("out", "again", source="terms.csv").identical


def test_one_changed_character_is_caught_though_the_hashes_match(release):
    forge(release, "data/train.jsonl", "北岳", "南岳")
    assert rowsmith.validate(release) == []
    assert rowsmith.reproduce(release, "again").differences == [
        "data/train.jsonl, line 2 (source row 1): differs from the rebuilt row"
    ]


@pytest.mark.parametrize(
    ("name", "before", "after", "difference"),
    [
        ("README.md", "16 件", "60 件", "README.md: differs"),
        ("replay/replies.jsonl", '"key":"', '"key":"0', "does not follow from the source and replies"),
    ],
)
def test_other_forgeries_are_caught(release, name, before, after, difference):
    forge(release, name, before, after)
    assert any(difference in found for found in rowsmith.reproduce(release, "again").differences)


def test_another_version_is_named(release):
    edit_manifest(release, lambda manifest: manifest.update(rowsmith="0.0.1"))
    assert "made by rowsmith '0.0.1'" in str(rowsmith.reproduce(release, "again"))


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda manifest: manifest.update(recipe="planted.py"), "not installed"),
        (lambda manifest: manifest["files"].update({"../outside.txt": {"sha256": ""}}), "not a path inside"),
        (lambda manifest: manifest["source"]["files"][0].update(name="../outside.txt"), "source.files"),
        (lambda manifest: manifest["source"].update(name="../out", revision="0" * 40), "not a Hub dataset"),
    ],
)
def test_a_release_cannot_name_code_or_paths(release, change, refusal):
    Path("planted.py").write_text("open('ran', 'w')")
    edit_manifest(release, change)
    with pytest.raises(Error, match=refusal):
        rowsmith.reproduce(release, "again")
    assert not Path("ran").exists()


def test_recorded_settings_are_text_and_name_no_place(release, provider):
    def change(manifest):
        manifest["settings"] |= {"title": "{{ 7 * 7 }}", "exclude": ["missing.txt"], "endpoint": provider.url}
        manifest["settings"]["answerer"] |= {"endpoint": provider.url, "key_env": "HOME"}

    edit_manifest(release, change)
    result = rowsmith.reproduce(release, "again").result
    settings = result.plan.settings
    assert (settings.exclude, settings.endpoint, settings.answerer.endpoint, settings.answerer.key_env) == (
        [],
        *[None] * 3,
    )
    assert "pretty_name: '{{ 7 * 7 }}'" in (result.release / "README.md").read_text() and not provider.headers


def test_a_build_is_never_overwritten_by_its_reproduction(build, provider):
    build(provider)
    with pytest.raises(UsageError, match="holds a build of its own"):
        rowsmith.reproduce("out", "out", source="questions.jsonl")
