import json
from pathlib import Path

import datasets
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rowsmith
from tests.conftest import read_lines
from tests.provider import only_row_3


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


GOOD, LEAKED = "空気の分子が青い光を強く散乱するからです。", "青い光が散乱するからです。<|im_end|>"
ASKED, THOUGHT = "空はなぜ青いの？", "レイリー散乱は波長が短いほど強い。そこを中心に説明しよう。"


def chat(answer, **keys):
    return {"messages": [{"role": "user", "content": ASKED}, {"role": "assistant", "content": answer, **keys}]}


def write_rows(rows, name="theirs.jsonl"):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


@pytest.mark.parametrize(
    ("shape", "path"),
    [
        (chat, "$.messages[1]"),
        (lambda text: chat([{"type": "text", "text": text}]), "$.messages[1]"),
        (lambda text: chat(f"<think>\n{THOUGHT}\n</think>\n\n{text}"), "$.messages[1]"),
        (lambda text: chat(f"<think>{THOUGHT}{text}</think>散乱のためです。"), "$.messages[1]"),
        (lambda text: chat("散乱のためです。", reasoning_content=THOUGHT + text), "$.messages[1]"),
        (lambda text: chat("散乱のためです。", thinking=THOUGHT + text), "$.messages[1]"),
        (lambda text: {"messages": chat(None, tool_calls=[{}])["messages"] + chat(text)["messages"]}, "$.messages[3]"),
        (
            lambda text: {"conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": text}]},
            "$.conversations[1]",
        ),
        (lambda text: {"instruction": ASKED, "output": text}, "$.output"),
    ],
)
def test_replies_are_checked_in_any_common_shape(shape, path):
    (fault,) = rowsmith.validate(write_rows([shape(GOOD), shape(LEAKED)]))
    assert fault.startswith(f"theirs.jsonl, line 2: {path}: ")


def test_faults_are_counted_by_kind_with_their_lines(run):
    status, printed = run("validate", write_rows([chat(""), chat(GOOD), chat(ASKED), chat(" "), {"id": 5}]))
    assert status == 1 and "invalid, with 4 faults" in printed
    assert (
        "2  empty_reply: lines 1, 4\n" in printed and "1  echo: line 3\n" in printed and "no_reply: line 5" in printed
    )


def test_json_and_parquet_are_read_too():
    rows = [chat(GOOD), chat(LEAKED)]
    Path("theirs.json").write_text(json.dumps(rows, indent=2))
    datasets.Dataset.from_list(rows).to_parquet("theirs.parquet")
    assert [fault.split(":")[0] for name in ("theirs.json", "theirs.parquet") for fault in rowsmith.validate(name)] == [
        "theirs.json, item 2",
        "theirs.parquet, row 2",
    ]


def test_a_hub_dataset_that_is_no_release_has_its_replies_checked(hub):
    from huggingface_hub import HfApi

    api = HfApi()
    api.create_repo("someone/chats", repo_type="dataset")
    path = write_rows([chat(GOOD), chat(LEAKED)])
    api.upload_file(path_or_fileobj=path, path_in_repo="train.jsonl", repo_id="someone/chats", repo_type="dataset")
    (fault,) = rowsmith.validate("someone/chats")
    assert fault.startswith("someone/chats, row 1: $.messages[1]: ")


def test_a_file_without_replies_gets_one_fault_and_a_named_recipe_gets_its_schema():
    (fault,) = rowsmith.validate(write_rows([{"text": ASKED}] * 30))
    assert "--recipe" in fault
    assert "required property" in " ".join(rowsmith.validate(write_rows([chat(GOOD)]), "knowledge-qa"))


def test_a_file_of_a_recipes_shape_gets_both_checks_and_a_release_only_the_schema(build, serve):
    provider = serve(script=only_row_3({"content": LEAKED}))
    release = build(provider, settings={"check_replies": False}).release
    assert rowsmith.validate(release) == []
    edit_rows(release / "data/train.jsonl", lambda rows: rows[0].update(reasoning="max"))
    schema, reply = rowsmith.validate(release / "data/train.jsonl")
    assert "line 1: $.reasoning" in schema and "line 4: $.messages[2]" in reply


@pytest.mark.parametrize("layout", ["think-tags", "reasoning-content", "parquet"])
def test_exports_are_valid(release, layout):
    name = "export.parquet" if layout == "parquet" else "export.jsonl"
    rowsmith.export(release, layout, name)
    assert rowsmith.validate(name) == []


KEYS = st.sampled_from(["messages", "conversations", "role", "content", "reasoning", "text", "_row_index", "output"])
VALUES = st.recursive(
    st.sampled_from([None, 1, "", "assistant", "user", "[1]", "<think>"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(VALUES)
def test_a_row_of_any_shape_hides_no_later_fault(row):
    assert rowsmith.validate(write_rows([row, chat(LEAKED)]))[-1].startswith("theirs.jsonl, line 2: ")
