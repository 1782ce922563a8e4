from pathlib import Path

import pyarrow.parquet
import pytest

import rowsmith
from tests.conftest import read_lines


@pytest.fixture
def rows():
    return read_lines(rowsmith.build("knowledge-qa", out="out", quiet=True).release / "data/train.jsonl")


def test_the_trace_moves_to_where_a_chat_template_looks(rows):
    said = rows[0]["messages"][2]
    wanted = {
        "reasoning-content": {"content": said["content"], "reasoning_content": said["reasoning"]},
        "think-tags": {"content": f"<think>\n{said['reasoning']}\n</think>\n\n{said['content']}"},
    }
    for layout, reply in wanted.items():
        assert rowsmith.export("out", layout, "rows.jsonl") == 16
        assert read_lines(Path("rows.jsonl"))[0]["messages"] == [
            *rows[0]["messages"][:2],
            {"role": "assistant"} | reply,
        ]


def test_the_sdg_loom_layout_validates(rows):
    rowsmith.export("out", "sdg-loom", "loom.jsonl")
    assert list(read_lines(Path("loom.jsonl"))[0]) == ["_row_index", "conversations"] and not rowsmith.validate(
        "loom.jsonl"
    )
    Path("loom.jsonl").write_text(Path("loom.jsonl").read_text().replace("medium", "extreme", 1))
    assert rowsmith.validate("loom.jsonl")[0].startswith("loom.jsonl, line 1: $.conversations.reasoning: ")


def test_parquet_holds_the_same_rows(rows):
    rowsmith.export("out", "parquet", "qa.parquet")
    assert pyarrow.parquet.read_table("qa.parquet").to_pylist()[0]["messages"][2] == rows[0]["messages"][2]
    release = rowsmith.build("medical-sba", quiet=True).release
    rowsmith.export(release, "parquet", "pairs.parquet")
    assert pyarrow.parquet.read_table("pairs.parquet").to_pylist() == read_lines(release / "data/train.jsonl")


def test_an_export_never_overwrites_the_build(rows, run):
    assert run("export", "out", "--as", "think-tags", "--to", "out/release/data/train.jsonl")[0] == 2
    assert not rowsmith.validate("out")
