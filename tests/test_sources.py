import csv
import datetime
import gzip
import io
import json
import tempfile
from pathlib import Path

import docx
import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.errors import UsageError
from rowsmith.recipes import find_recipe
from rowsmith.sources.source import open_source
from rowsmith.steps.exclude import exclude_step

QUESTIONS = ["富士山の高さは？", '「侘び」と"寂び"の違い, 教えて;\n二行目です。', "NA", "007", "1/2", "2024-01-02"]


def read(*paths, **settings):
    rows = rowsmith.inspect("knowledge-qa", paths, settings=settings)
    return [row.detail if isinstance(row, rowsmith.Rejected) else row["question"] for row in rows]


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def as_csv(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.mark.parametrize(
    "layout",
    [
        lambda q: {"messages": [{"role": "system", "content": "x"}, {"role": "user", "content": q}]},
        lambda q: {"messages": [{"role": "user", "content": [{"type": "text", "text": q}]}]},
        lambda q: {"conversations": [{"from": "human", "value": q}, {"from": "gpt", "value": "x"}]},
        lambda q: {"conversations": json.dumps([{"role": "user", "content": q}])},
        lambda q: {"turns": [q, "続きは？"]},
        lambda q: {"instruction": q, "input": "", "output": "x"},
        lambda q: {"input": q, "output": "x"},
        lambda q: {" Question ": q, "id": 1},
        lambda q: {"お題": q},
    ],
)
def test_the_question_is_found_in_each_layout_and_format(layout):
    rows = [layout(question) for question in QUESTIONS]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "a.parquet")
    assert read("a.parquet") == QUESTIONS
    assert read(write("a.jsonl", as_lines(rows))) == QUESTIONS
    assert read(write("lines.json", as_lines(rows))) == QUESTIONS
    assert read(write("a.json", json.dumps(rows, indent=1))) == QUESTIONS
    assert read(write("wrapped.json", json.dumps({"data": rows}))) == QUESTIONS


def test_what_a_copy_from_a_chat_leaves_is_ignored():
    assert read(write("a.jsonl", '```json\n{"question": "カ\u3099ス\u00a0とは？\\u0000"},\n// note\n```\n')) == [
        "ガス とは？"
    ]
    assert read(write("a.csv", "```csv\nid,question\n1,山とは？\n```\n")) == ["山とは？"]


def test_an_alpaca_input_stays_with_its_instruction():
    assert read(write("a.jsonl", as_lines([{"instruction": "要約して", "input": "本文"}]))) == ["要約して\n\n本文"]


def test_two_likely_columns_need_a_setting():
    name = write("a.csv", "prompt,question\n山とは？,川とは？\n")
    with pytest.raises(UsageError, match="column=question or --set column=prompt"):
        read(name)
    assert read(name, column="Prompt") == ["山とは？"]


def test_unknown_columns_are_listed():
    with pytest.raises(UsageError, match=r"among: 番号, お題.*--set column="):
        read(write("a.csv", "番号,お題\n1,山とは？\n"))
    assert read("a.csv", column="お題") == ["山とは？"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_reads_the_same_however_it_was_saved(encoding, separator):
    rows = [["質問の一覧"], [], ["ID", " QUESTION "], *([n, q] for n, q in enumerate(QUESTIONS)), ["", ""]]
    content = as_csv(rows, separator, "\r\n").encode(encoding)
    assert read(write("質問 1.CSV", content)) == QUESTIONS
    assert read(write("a.csv.gz", gzip.compress(content))) == QUESTIONS


def test_spreadsheet_cells_arrive_as_typed():
    book = openpyxl.Workbook()
    for row in [["Question"], [], ["no", "question"], [1, "NA"], [2, 7], [3, datetime.date(2024, 1, 2)], [4, "007"]]:
        book.active.append(row)
    book.save("a.xlsx")
    assert read("a.xlsx") == ["NA", "7", "2024-01-02", "007"]


def test_plain_text_and_several_files_read_in_order():
    assert read(write("a.txt", "山とは？\r\n\r\n川とは, 何？"), write("b.csv", "海とは？\n")) == [
        "山とは？",
        "川とは, 何？",
        "海とは？",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"question": "山とは？"}\n\n{"question": \n{"question": "海とは？"}\n'.encode()),
        ("a.jsonl", '{"question": "山とは？"}\n\n'.encode() + b"[" * 5000 + '\n{"question": "海とは？"}\n'.encode()),
        ("a.csv", 'id,question\n1,山とは？\n2,"川とは\n3,海とは？\n'.encode()),
        ("a.csv", "id,question\n1,山とは？\n2,川とは,何\n3,海とは？\n".encode()),
        ("a.csv", "id,question\n1,山とは？\n2,".encode() + b"\xff\xfe\x81" + "\n3,海とは？\n".encode()),
    ],
)
def test_a_broken_line_is_named_and_costs_only_its_row(name, content):
    first, broken, last = read(write(name, content))
    assert (first, last) == ("山とは？", "海とは？")
    assert broken.startswith(f"{name}, line 3: ")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"", "holds no rows"),
        ("a.json", b'[{"question": "x"},', "not valid JSON"),
        ("a.parquet", b"text", "cannot be read as Parquet"),
        ("a.xlsx", b"text", "cannot be read as a spreadsheet"),
        ("a.csv.gz", b"text", "cannot be read"),
        ("a.rtf", b"text", "no known format"),
        ("a.txt", b"x" * 10_000_001, "longer than the limit"),
        ("a.txt.gz", gzip.compress((b" " * 999_999 + b"\n") * 101, 1), "unpacks to over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_a_message(run, name, content, cause):
    status, printed = run("inspect", "knowledge-qa", "--source", write(name, content))
    assert (status, cause in printed) == (2, True)


cells = st.text("あ漢A1 ,;\t\"'\n？", min_size=1).map(lambda text: f"問{text}？")


@given(st.lists(cells, min_size=1, max_size=8), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]))
def test_any_csv_round_trips(questions, separator, encoding):
    with tempfile.TemporaryDirectory() as folder:
        content = as_csv([["id", "question"], *enumerate(questions)], separator).encode(encoding)
        assert read(write(f"{folder}/a.csv", content)) == questions


@given(st.binary(max_size=200) | st.text('{}[]",:\nquestion', max_size=80), st.sampled_from(["csv", "json", "jsonl"]))
def test_no_bytes_crash_a_reader(content, suffix):
    with tempfile.TemporaryDirectory() as folder:
        try:
            assert all(isinstance(row, str) for row in read(write(f"{folder}/a.{suffix}", content)))
        except UsageError as error:
            assert f"a.{suffix}" in str(error)


CASES = Path(__file__).with_name("sources")  # model-written


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("18-templated-text.jsonl", ["日本で一番広い湖は？"]),
        ("19-message-rows.jsonl", ["虹はなぜ七色に見えるのですか？", "not_opening_turn", "not_opening_turn"]),
        (
            "20-placeholder-input.jsonl",
            ["虹ができる理由を説明してください。", "月が満ち欠けする理由を説明してください。"],
        ),
        ("21-choices-dropped.jsonl", ["次のうち、哺乳類はどれか。\n\nA. サメ\nB. イルカ\nC. マグロ"]),
    ],
)
def test_a_question_gets_what_it_needs_and_nothing_else(name, expected):
    rows = rowsmith.inspect("knowledge-qa", CASES / name)
    assert [row.reason if isinstance(row, rowsmith.Rejected) else row["question"] for row in rows] == expected


@pytest.mark.parametrize(
    "template",
    [
        "<s>[INST] <<SYS>>\n丁寧に。\n<</SYS>>\n\n{} [/INST] 答え</s>",
        "<|im_start|>system\n丁寧に。<|im_end|>\n<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n答え",
        "### Human: {}### Assistant: 答え### Human: 続きは？",
        "Below is a task.\n\n### Instruction:\n{}\n\n### Input:\nN/A\n\n### Response:\n答え",
        "\n\nHuman: {}\n\nAssistant: 答え",
        "{}",
    ],
)
def test_a_template_and_its_answer_are_removed(template):
    assert read(write("a.jsonl", as_lines({"text": template.format(q)} for q in QUESTIONS))) == QUESTIONS


def test_accepted_answers_and_replies_are_not_taken_for_choices():
    rows = [
        {"question": "山とは？", "answers": {"text": ["峰", "岳", "丘"], "answer_start": [1, 2, 3]}},
        {"question": "川とは？", "answer_a": "流れ", "answer_b": "水路", "label": "a"},
    ]
    assert read(write("a.jsonl", as_lines(rows))) == ["山とは？", "川とは？"]


def test_a_passage_stays_with_its_questions():
    rows = [
        {"paragraphs": [{"context": "本文", "qas": [{"question": "誰が？"}, {"question": "いつ？"}]}]},
        {"text": "本文", "question": "どれ？", "choice0": "山", "choice1": "川"},
    ]
    assert read(write("a.jsonl", as_lines(rows))) == [
        "誰が？\n\n本文",
        "いつ？\n\n本文",
        "本文\n\nどれ？\n\nA. 山\nB. 川",
    ]


def test_read_as_is_changes_no_question():
    assert read(CASES / "21-choices-dropped.jsonl", read_as_is=True) == ["次のうち、哺乳類はどれか。"]
    assert read(CASES / "20-placeholder-input.jsonl", read_as_is=True)[1].endswith("N/A")


@pytest.mark.parametrize(
    "document",
    [
        {"question": {"0": "山とは？", "1": "川とは？"}},
        {"7": {"question": "山とは？"}, "9": {"question": "川とは？"}},
        {"columns": ["question"], "index": [0, 1], "data": [["山とは？"], ["川とは？"]]},
        {"id": [1, 2], "question": ["山とは？", "川とは？"]},
        {"questions": ["山とは？", "川とは？"]},
        {"keywords": ["地理"], "examples": [{"input": "山とは？"}, {"input": "川とは？"}]},
    ],
)
def test_a_json_table_is_read_in_each_orientation(document):
    assert read(write("a.json", json.dumps(document))) == ["山とは？", "川とは？"]


def test_a_word_file_has_a_question_a_paragraph():
    document = docx.Document()
    document.add_heading("地理")
    for question in ("山とは？", "", "川とは？"):
        document.add_paragraph(question)
    document.save("a.docx")
    assert read("a.docx") == ["山とは？", "川とは？"]


@pytest.mark.parametrize("is_bare", [(True, False), (False, True)])
def test_a_question_is_excluded_with_or_without_its_choices(is_bare):
    bare = {"question": "湖はどれ？"}
    for name, flag in zip(("a.jsonl", "eval.jsonl"), is_bare, strict=True):
        write(name, as_lines([bare if flag else bare | {"choices": ["琵琶湖", "富士山", "利根川", "佐渡島"]}]))
    recipe = find_recipe("knowledge-qa")
    step = exclude_step(recipe, recipe.settings(), [open_source(["eval.jsonl"])])
    assert step.run({"question": read("a.jsonl")[0]}, recipe.settings()).reason == "contaminated"
