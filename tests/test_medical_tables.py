import json
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.errors import UsageError
from rowsmith.sources.cells import unpack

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


CASES = Path(__file__).with_name("sources")  # model-written
INSULIN = ("Which organ makes insulin?", ["Liver", "Pancreas", "Spleen"], "B")


def questions(name, **settings):
    rows = rowsmith.inspect("medical-sba", name, settings=settings)
    return [(row["stem"], list(row["options"].values()), row["correct_key"]) for row in rows]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "13-passage.jsonl",
            [
                (
                    "A 30-year-old cyclist breaks the humerus and cannot lift the wrist.\n\nWhich nerve is injured?",
                    ["Median", "Radial", "Ulnar"],
                    "B",
                )
            ],
        ),
        ("14-letter-content.jsonl", [INSULIN]),
        ("15-key-in-list.jsonl", [("インスリンを分泌するのはどれか。", ["肝臓", "膵臓", "脾臓"], "B")]),
        ("16-pandas-options.csv", [INSULIN]),
        ("17-pandas-columns.json", [INSULIN, ("Which is the longest bone?", ["Femur", "Tibia", "Fibula"], "A")]),
        ("23-arc-native.jsonl", [INSULIN]),
        ("24-headqa-like.jsonl", [INSULIN]),
        ("25-unpunctuated-labels.csv", [("分泌胰岛素的器官是", ["肝", "胰", "脾"], "B")]),
    ],
)
def test_banks_are_read_as_they_are_published(name, expected):
    assert questions(CASES / name) == expected


@pytest.mark.parametrize(
    "row",
    [
        {"options": "['Liver' 'Pancreas'\n 'Spleen']", "answer": "['B']"},
        {"choices": "{'text': array(['Liver', 'Pancreas', 'Spleen'], dtype=object)}", "answer": "Ｂ"},
        {"choices": {"text": INSULIN[1], "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"options": [{"text": text, "isCorrect": text == "Pancreas"} for text in INSULIN[1]]},
        {"target_scores": {"Liver": 0, "Pancreas": 1, "Spleen": 0}},
        {"mc1_targets": {"choices": INSULIN[1], "labels": [0, 1, 0]}},
        {"options": "a ) Liver , b ) Pancreas , c ) Spleen", "correct": "b"},
        {"options": ["A.Liver", "B.Pancreas", "C.Spleen"], "answer": "B)Pancreas"},
        {"question": f"{INSULIN[0]}\nOptions:\n(A) Liver\n(B) Pancreas\n(C) Spleen\nAnswer:", "target": "(B)"},
        {"question": f"{INSULIN[0]} A. Liver B. Pancreas C. Spleen", "answer": "B", "context": "N/A"},
        {"question": "", "questions": [INSULIN[0]], "options": [INSULIN[1]], "answers": ["B"]},
    ],
)
def test_options_and_keys_are_found_however_they_are_nested(row):
    read("a.jsonl", [{"question": INSULIN[0]} | row])
    assert questions("a.jsonl") == [INSULIN]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        *(({"answer": key}, "several_keys") for key in (["a", "c"], "A, C", "AC", "1,3", "['A', 'C']", "A and C")),
        ({"answer": "A", "label": ["A", "C"]}, "several_keys"),
        ({"options": [{"text": text, "correct": True} for text in OPTIONS]}, "several_keys"),
        ({"images": [{"image_path": "a.png"}]}, "needs_figure"),
        ({"text_only": False}, "needs_figure"),
        ({"options": ["B. Gout", "A. Asthma"]}, "unreadable"),
        ({"options": [{"label": "A", "text": text} for text in OPTIONS]}, "unreadable"),
        ({"options": None, "question": "Which?\nA. Gout\nB. Asthma\nIt is gout."}, "unreadable"),
    ],
)
def test_a_question_that_would_be_misread_is_named(row, reason):
    sound = {"question": "Which?", "options": OPTIONS, "answer": "A", "images": []}
    assert read("a.jsonl", [sound, sound | row]) == ["A", reason]


def test_keys_that_do_not_fit_the_numbers_of_the_option_columns_need_a_setting():
    rows = [{"question": f"Case {n}?", "choice1": "Gout", "choice2": "Asthma", "label": n % 2} for n in range(4)]
    with pytest.raises(UsageError, match="key_base"):
        read("a.jsonl", rows)


def test_a_key_names_the_option_of_its_own_letter_case():
    assert read("a.jsonl", [{"question": "Genotype?", "options": ["RR", "Rr", "rr"], "answer": "rr"}]) == ["C"]


def test_an_option_on_two_lines_moves_no_other():
    read("a.jsonl", [{"question": "Which?", "options": "A. Gout of\nthe toe\nB. Asthma", "answer": "B"}])
    assert questions("a.jsonl") == [("Which?", ["Gout of the toe", "Asthma"], "B")]


def test_letters_that_belong_to_the_options_stay():
    fibres = ["A fibres", "B cells", "C peptide"]
    read("a.jsonl", [{"question": "Which?", "options": texts, "answer": "A"} for texts in (fibres, OPTIONS)])
    assert questions("a.jsonl")[0][1] == fibres


def test_a_passage_opens_each_of_its_questions():
    group = {"article": "A man is ill.", "questions": ["Why?", "How?"], "options": [OPTIONS] * 2, "answers": ["B", "D"]}
    read("a.jsonl", [group, {"context": "A boy is ill.", "stem": "When?", "options": OPTIONS, "answer": "A"}])
    assert [(stem, key) for stem, _, key in questions("a.jsonl")] == [
        ("A man is ill.\n\nWhy?", "B"),
        ("A man is ill.\n\nHow?", "D"),
        ("A boy is ill.\n\nWhen?", "A"),
    ]


def test_a_right_answer_is_placed_among_its_distractors():
    row = {"question": "Whose &quot;sign&quot;?", "incorrect_answers": OPTIONS}
    assert len(set(read("a.jsonl", [row | {"correct_answer": f"Sign {n}"} for n in range(12)]))) > 2
    for n, (stem, options, key) in enumerate(questions("a.jsonl")):
        assert (stem, options.pop("ABCDE".index(key))) == ('Whose "sign"?', f"Sign {n}")
        assert sorted(options) == sorted(OPTIONS)


@pytest.mark.parametrize(
    "header",
    [
        "\tQuestion - max 120 characters\tAnswer 1 - max 75 characters\tAnswer 2 - max 75 characters"
        "\tAnswer 3 - max 75 characters\tCorrect answer(s) - choose at least one",
        "Question #\tQuestion Text\tAnswer 1\tAnswer 2\tAnswer 3 (Optional)\tCorrect Answer(s)",
    ],
)
def test_a_quiz_sites_sheet_is_read_from_excels_unicode_text(header):
    Path("a.txt").write_text(f"{header}\r\n1\t{INSULIN[0]}\tLiver\tPancreas\tSpleen\t2\r\n", encoding="utf-16")
    assert questions("a.txt") == [INSULIN]


@given(st.lists(st.text(), min_size=1, max_size=6))
def test_a_list_that_python_or_numpy_printed_is_read_back(texts):
    assert unpack(repr(texts)) == unpack(f"[{' '.join(map(repr, texts))}]") == texts


NAMES = st.sampled_from(
    ["question", "questions", "options", "choices", "answers", "answer", "label", "text", "context", "a", "b", "1"]
)
CELLS = st.recursive(
    st.none() | st.integers(-1, 3) | st.text("AB1 .()[]'\n", max_size=8),
    lambda cells: st.lists(cells, max_size=3) | st.dictionaries(NAMES, cells, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, CELLS, max_size=4), st.sampled_from(["medical-sba", "knowledge-qa"]))
def test_any_record_is_read_or_refused_with_a_message(cells, recipe):
    Path("a.jsonl").write_text(json.dumps({"question": "Which?", "options": OPTIONS, "answer": "A"} | cells))
    with suppress(UsageError):
        assert list(rowsmith.inspect(recipe, "a.jsonl"))
