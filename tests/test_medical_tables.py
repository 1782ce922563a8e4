import json
from pathlib import Path

import openpyxl
import pytest

import rowsmith
from rowsmith.core.errors import UsageError

OPTIONS = ["Asthma", "Gout", "None", "Angina"]
HEADER = "Question,A,B,C,D,Answer\n"


def read(name, content, **settings):
    Path(name).write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
    rows = rowsmith.inspect("medical-sba", name, settings=settings)
    return [row.reason if isinstance(row, rowsmith.Rejected) else row["correct_key"] for row in rows]


def sheet(*keys, options=OPTIONS):
    return HEADER + "".join(f"Case {n}?,{','.join(options)},{key}\n" for n, key in enumerate(keys))


@pytest.mark.parametrize(
    "layout",
    [
        lambda at: {
            "options": dict(zip("ABCD", OPTIONS, strict=True)),
            "answer": OPTIONS[at],
            "answer_idx": "ABCD"[at],
        },
        lambda at: {
            "options": [{"key": k, "value": v} for k, v in zip("ABCD", OPTIONS, strict=True)],
            "answer": "ABCD"[at],
        },
        lambda at: dict(zip(["opa", "opb", "opc", "opd"], OPTIONS, strict=True)) | {"cop": at + 1},
        lambda at: dict(zip(["opa", "opb", "opc", "opd"], OPTIONS, strict=True)) | {"cop": at},
        lambda at: {"choices": OPTIONS, "answer": at},
        lambda at: {f"Option {n}": text for n, text in enumerate(OPTIONS, 1)} | {"Option 5": "", "Correct": at + 1},
        lambda at: {"options": "A. Asthma\nB. Gout\nC. None\nD. Angina", "Correct Answer": OPTIONS[at].upper()},
    ],
)
def test_each_layout_gives_the_same_questions(layout):
    assert read("a.jsonl", [{"question": f"Case {at}?"} | layout(at) for at in range(4)]) == list("ABCD")
    assert list(next(rowsmith.inspect("medical-sba", "a.jsonl"))["options"].values()) == OPTIONS


def test_keys_are_read_as_people_type_them():
    typed = ["b", "(B)", "B.", " B) ", "Option B", "B. Gout", "gout", "F", "", "B. Angina", "2"]
    assert read("a.csv", sheet(*typed)) == [
        *"BBBBBBB",
        "key_out_of_range",
        "missing_key",
        "key_out_of_range",
        "ambiguous_key",
    ]


def test_numbers_that_could_count_from_0_or_1_need_a_setting():
    with pytest.raises(UsageError, match="key_base"):
        read("a.csv", sheet(1, 2, 3))
    assert read("a.csv", sheet(1, 2, 3), key_base=0) == list("BCD")
    assert read("a.csv", sheet(1, 2, 3), key_base=1) == list("ABC")
    assert read("a.csv", sheet(*[4] * 20, 0))[-2:] == ["D", "key_out_of_range"]


def test_the_whole_column_says_whether_a_key_is_a_letter_or_a_text():
    groups = "Blood group?,O,A,B,AB,A\n"
    assert read("a.csv", sheet("C", "D") + groups)[-1] == "A"
    assert read("a.csv", sheet("Gout", "Asthma") + groups)[-1] == "B"
    assert read("a.csv", sheet("C", "Gout") + groups)[-1] == "ambiguous_key"


def test_key_columns_must_agree_and_options_may_not_slide():
    rows = [
        {"question": "One?", "options": OPTIONS, "answer": "Gout", "answer_idx": "A"},
        {"question": "Two?", "options": {"A": "Asthma", "C": "Gout", "D": "Angina"}, "answer_idx": "C"},
        {"question": "Three?", "options": OPTIONS, "answer_idx": "C"},
    ]
    assert read("a.jsonl", rows) == ["ambiguous_key", "unreadable", "C"]


def test_a_table_without_a_header_is_read_by_position():
    assert read("a.csv", "Anatomy quiz\n" + sheet("A", "D", "B").removeprefix(HEADER)) == list("ADB")
    assert read("a.csv", "1;Why?;w;x;y;z;v;E;Because.\n2;How?;w;x;y;z;v;b;Thus.") == list("EB")


def test_a_teachers_workbook_is_read():
    book = openpyxl.Workbook()
    header = [
        "No.",
        "Topic",
        "Vignette",
        "Question",
        "Option A",
        "Option B",
        "Option C",
        "Option D",
        "Key",
        "Rationale",
    ]
    for row in [
        ["Year 4 quiz"],
        [],
        header,
        [7, "Renal", "A man is unwell.", "Dose?", 5, 10, "1/2", "NA", "b", "Usual."],
    ]:
        book.active.append(row)
    book.save("quiz.xlsx")
    (row,) = rowsmith.inspect("medical-sba", "quiz.xlsx")
    assert row == {
        "source_index": 0,
        "source_id": row["source_id"],
        "chapter": "Renal",
        "question_no": "7",
        "source_pages": [],
        "stem": "A man is unwell.\n\nDose?",
        "options": {"A": "5", "B": "10", "C": "1/2", "D": "NA"},
        "correct_key": "B",
        "explanation": "Usual.",
    }
