import json
from pathlib import Path

import pytest

import rowsmith
from tests.conftest import read_lines


@pytest.fixture
def release():
    return rowsmith.build("knowledge-qa", quiet=True).release


def edit_rows(path, change):
    rows = read_lines(path)
    change(rows)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda rows: rows[2].update(reasoning="max"), "line 3: $.reasoning: "),
        (lambda rows: rows[2]["messages"][1].update(reasoning=None), "line 3: $.messages[1]: "),
        (lambda rows: rows[2]["messages"][2].pop("reasoning"), "line 3: $.messages[2]: 'reasoning' is a required"),
        (lambda rows: rows[2]["messages"][2].update(content=" "), "line 3: $.messages[2].content: "),
        (lambda rows: rows[2]["other_data"].pop("num_turns"), "line 3: $.other_data: "),
        (lambda rows: rows.insert(2, rows[0]), "line 3: $: a duplicate of "),
        (lambda rows: rows.insert(2, []), "line 3: $: "),
    ],
)
def test_a_bad_row_is_named_by_file_line_and_path(release, change, fault):
    edit_rows(release / "data/train.jsonl", change)
    assert any(found.startswith(f"data/train.jsonl, {fault}") for found in rowsmith.validate(release))
    assert rowsmith.validate(release / "data/train.jsonl")[0].startswith(f"train.jsonl, {fault}")


@pytest.mark.parametrize(
    ("name", "before", "after", "fault"),
    [
        ("data/train.jsonl", "北岳", "南岳", "SHA-256"),
        ("manifest.json", '"kept": 16', '"kept": 17', "$.counts.kept"),
        ("manifest.json", '"rejected": 4', '"rejected": 3', "$.counts.rejected"),
        ("README.md", "license: odc-by", "license: mit", "$.license"),
        ("README.md", "n<1K", "1K<n<10K", "$.size_categories"),
        ("README.md", "data/train.jsonl", "data/other.jsonl", "$.configs"),
    ],
)
def test_files_must_agree_with_the_manifest(release, name, before, after, fault):
    (release / name).write_text((release / name).read_text().replace(before, after))
    assert any(fault in found for found in rowsmith.validate(release))


def test_missing_and_stray_files_are_faults(release):
    (release / "data/old.jsonl").touch()
    assert rowsmith.validate(release) == ["data/old.jsonl: not listed in manifest.json"]
    (release / "data/train.jsonl").unlink()
    assert "missing" in rowsmith.validate(release)[0]


def test_anyones_file_can_be_validated(release, run):
    content = (release / "data/train.jsonl").read_bytes()
    Path("theirs.jsonl").write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n"))
    assert run("validate", "theirs.jsonl")[0] == 0
    Path("theirs.jsonl").write_bytes(content[:-30])
    status, printed = run("validate", "theirs.jsonl")
    assert status == 1 and "theirs.jsonl, line 16: $: not valid JSON" in printed
