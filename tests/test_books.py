from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.errors import UsageError
from rowsmith.medical_sba.read import read_document
from rowsmith.sources.books import read_book
from rowsmith.sources.decode import TextFile
from rowsmith.sources.documents import Line
from tests.books import CHAPTERS, LAYOUTS, STYLES, invent, lay_out, write_book

OPTIONS = "A. Asthma\nB. Gout\nC. Migraine\nD. Angina\n"


def read(*pages, name="book.txt"):
    rows = read_document(TextFile(write_book(Path(name), pages)))
    return [row.detail if isinstance(row, rowsmith.Rejected) else row for row in rows]


def sample(number):
    return list(rowsmith.inspect("medical-sba", next(Path(__file__).with_name("sources").glob(f"{number}-*"))))


def keys(*pages):
    return [row if isinstance(row, str) else row["correct_key"] for row in read(*pages)]


def assert_read_whole(rows, questions):
    assert [(row["stem"], list(row["options"].values()), row["correct_key"]) for row in rows] == [
        (question.stem, question.options, "ABCDE"[question.key]) for question in questions
    ]
    for row, question in zip(rows, questions, strict=True):
        assert " ".join(row["explanation"].split()).endswith(" ".join(question.explanation.split()))


@pytest.mark.parametrize("suffix", ["txt", "pdf"])
@pytest.mark.parametrize("style", STYLES)
def test_a_book_of_320_questions_is_read_whole(style, suffix):
    questions, suffix = invent(320), "md" if style == "markdown" else suffix
    pages = lay_out(questions, STYLES[style], height=10**6 if suffix == "md" else 46)
    rows = list(rowsmith.inspect("medical-sba", write_book(Path(f"book.{suffix}"), pages)))
    assert_read_whole(rows, questions)
    assert [row["chapter"].title() for row in rows[::80]] == CHAPTERS
    assert rows[85]["question_no"] == ("6" if STYLES[style].restarts else "86")
    if style == "markdown":
        return  # it has no pages
    assert questions[85].stem[:30] in pages[rows[85]["source_pages"][0] - 1]
    assert questions[85].explanation[-12:] in " ".join(pages[rows[85]["source_pages"][-1] - 1].split())


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(list(STYLES)), st.integers(60, 120), st.integers(25, 60))
@example(seed=0, style="markdown", width=63, height=25)
@example(seed=55, style="numbered through", width=76, height=59)
@example(seed=1, style="markdown", width=68, height=25)
def test_no_page_size_gives_a_wrong_key(seed, style, width, height):
    questions = invent(48, seed)
    pages, name = lay_out(questions, STYLES[style], width, height), "book.md" if style == "markdown" else "book.txt"
    rows = [row for row in read(*pages, name=name) if isinstance(row, dict)]
    assert len(rows) >= 46
    for row in rows:
        question = next(question for question in questions if question.stem[:75] in " ".join(row["stem"].split()))
        assert row["correct_key"] == "ABCDE"[question.key]


@given(
    st.lists(
        st.sampled_from(
            [
                "1. Why?",
                "2. B",
                "1. A",
                "A. x",
                "B. y",
                "C. z",
                "Answer: B",
                "Answers",
                "Chapter 1",
                "",
                "3",
                "\f",
                "1) a",
                "2) b",
                "3) c",
                "Q2",
            ]
        )
    )
)
def test_no_text_crashes_the_parser(lines):
    try:
        assert read(*"\n".join(lines).split("\f"))
    except UsageError as error:
        assert "no question with options" in str(error)


def test_a_missing_answer_is_reported_and_shifts_no_key():
    questions = "".join(f"{n}. What is case {n}?\n{OPTIONS}" for n in (1, 2, 3))
    assert keys("A Title", f"Chapter 2: Lungs\n{questions}", "Answers\n1. B\n3. D") == [
        "B",
        "book.txt, Lungs, question 2, page 2: no answer to it was found.",
        "D",
    ]


def test_answers_that_could_belong_to_either_chapter_are_not_guessed():
    chapter = f"1. What is it?\n{OPTIONS}2. And this?\n{OPTIONS}"
    book = f"Chapter 1: Heart\n{chapter}Chapter 2: Lungs\n{chapter}Answers\n1. B\n2. C\n"
    assert ["no answer" in row for row in keys(book)[:4]] == [True] * 4
    assert ["could not be matched" in row for row in keys(book)[4:]] == [True] * 2
    assert keys(f"{book}1. D\n2. A") == ["B", "C", "D", "A"]


def test_a_question_without_options_is_reported():
    book = f"1. What?\n{OPTIONS}Answer: B\n2. Describe it.\nAnswer: C\n3. Why?\n{OPTIONS}Answer: D"
    assert keys(book) == ["B", "book.txt, question 2, line 7: its options were not found.", "D"]


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        ("Answer: (b)", "B"),
        ("The correct answer is C.", "C"),
        ("Ans. Angina", "D"),
        ("Answer\n\nB. Gout", "B"),
        ("Answers\n1\tC", "C"),
        ("Answer: B and C", "more than one option"),
        ("Answer: B. Migraine", "another's text"),
        ("Answer: A beta blocker", "names no option"),
        ("Answer: F", 'the key is "F" but the options are A to D'),
    ],
)
def test_an_answer_is_read_or_doubted(answer, key):
    (found,) = keys(f"1. What is it?\n{OPTIONS}{answer}")
    assert found == key if len(key) == 1 else key in found


def test_a_shared_vignette_goes_to_each_of_its_questions():
    ask = f"What is it?\n{OPTIONS}Answer: A\n"
    rows = read(f"1. {ask}\nQuestions 2 and 3 are about this case.\nA man wheezes.\n2. {ask}3. {ask}4. {ask}")
    assert [row["stem"].startswith("A man wheezes.") for row in rows] == [False, True, True, False]
    assert rows[0]["explanation"] == ""


def test_options_on_one_line_and_a_grid_of_answers_are_read():
    options = "(a) Asthma (b) Gout (c) Migraine (d) Angina"
    assert keys(f"1. What?\n{options}\n2. Why?\n{options}\nANSWER KEY\n1. b  2. d") == ["B", "D"]


@pytest.mark.parametrize(
    ("case", "answers"),
    {
        "01": ["Pancreas", "Vitamin C", "Vitamin A", "Radial", "Ulnar"],
        "02": ["pancreas", "radial", "femur"],
        "03": ["Liver", "Pancreas", "Femur", "Vitamin A", "Radial"],
        "04": ["Pancreas", "Femur", "Radial"],
        "05": ["Femur", "Radial", "Nerve conduction study"],
        "06": ["Pancreas", "Liver", "Vitamin C", "Vitamin A", "Femur", "Radial"],
        "07": ["Pancreas", "Femur"],
        "08": ["Pancreas", "Femur"],
        "09": ["Pancreas"],
        "10": ["renal cell carcinoma", "Pancreas"],
        "12": ["7 x 10⁹ per litre"],
        "22": ["pancreas; liver"],
        "26": [
            "Intubate, pass a gastric tube on suction and call the surgeon on duty to plan a repair of the defect",
            "Mg2+ and O2- (in equal amounts)",
        ],
    }.items(),
)
def test_a_sample_book_gives_its_right_answers(case, answers):
    assert [row["options"][row["correct_key"]] for row in sample(case)] == answers


def test_the_sample_books_keep_their_text():
    assert [row["stem"].startswith("A 30-year-old cyclist") for row in sample("05")] == [False, True, True]
    assert [row["explanation"] for row in sample("07")] == ["Beta cells make it.", "It runs from hip to knee."]
    assert "<" not in sample("09")[0]["stem"] + sample("09")[0]["explanation"]
    assert sample("10")[0]["options"]["D"] == "angiomyolipoma"
    assert sample("22")[0]["stem"] == "The ______ makes insulin, and the ____ makes bile."


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_read(layout):
    rows = read(LAYOUTS[layout], name="book.md" if "markdown" in layout else "book.txt")
    found = [row if isinstance(row, str) else (row["stem"], row["options"][row["correct_key"]]) for row in rows]
    assert found == [("Which joint?", "Hip"), ("Which bone?", "Ulna")]


@pytest.mark.parametrize(
    ("book", "cause"),
    [
        (f"1. What? (Select TWO.)\n{OPTIONS}Answer: B", "more than one"),
        (f"1. What?\n{OPTIONS}Answer: BD", "more than one"),
        (f"1. What?\n{OPTIONS}Answer: B. Gout, D. Angina", "more than one"),
        ("1. What?\n[x] Gout\n[x] Asthma\n[ ] Angina", "more than one"),
        ("1. What?\nA. Gout\nB. Asthma\nD. Angina\nAnswer: B", "skip"),
        ("1. What?\n*A. Gout\nB. Asthma\nAnswer: B", "another"),
        (f"Answer: B\nWhat?\n{OPTIONS}\nAnswer: C\nWhy?\n{OPTIONS}", "before their questions"),
        (f"1. What?\nAnswer: B\n{OPTIONS}2. Why?\nAnswer: C\n{OPTIONS}", "before its options"),
        ("What?\nB. Gout\nC. Asthma\nD. Angina\nAnswer: C", "first option"),
        ("1. How many?\nA. 2\nB. 4\nC. 6\nAnswer: 2", "place"),
        (f"What?\n{OPTIONS}\nWhy?\n{OPTIONS}\nAnswers\n1. B", "no answer"),
        (f"1. Which joint?\n{OPTIONS}Answers\n1. How fast does sound travel?\nAnswer: B", "another question"),
    ],
)
def test_what_could_be_read_two_ways_is_named(book, cause):
    rows = read(book)
    assert all(isinstance(row, str) for row in rows) and cause in rows[0]


def test_true_or_false_questions_get_their_two_options():
    for book in (
        "1. Bone is alive.\nAnswer: True\n2. Hair is alive.\nAnswer: False",
        "1. Bone is alive.\nTrue\nFalse\n2. Hair is alive.\nTrue\nFalse\nAnswers\n1. T\n2. F",
        "1. Bone is alive.\n2. Hair is alive.\nAnswers\n1. True\n2. False",
    ):
        assert [row["options"][row["correct_key"]] for row in read(book)] == ["True", "False"]


def test_options_set_as_a_table_take_their_column_headings():
    (row,) = read("1. Which pattern?\nSodium\tUrea\nA. high\tlow\nB. low\thigh\nAnswer: B")
    assert (row["stem"], row["options"]["B"]) == ("Which pattern?", "Sodium: low; Urea: high")


@pytest.mark.parametrize("flaw", [{"has_picture": True}, {"fault": "its font is unknown"}])
def test_a_question_with_a_picture_or_doubtful_text_is_named(flaw):
    lines = [Line("1. What?", **flaw), *map(Line, f"{OPTIONS}Answer: B\n2. Why?\n{OPTIONS}Answer: C".split("\n"))]
    assert [bool(question.fault) for question in read_book(lines).questions] == [True, False]


def test_inspect_and_a_build_give_the_account(run, provider):
    book = write_book(Path("book.txt"), [f"1. What?\n{OPTIONS}2. Why?\n{OPTIONS}Answers\n1. B\n3. C"])
    account = "Questions found: 2. Read: 1. Not read: 1 (1 missing_key). Keys left over: 1."
    assert account in run("inspect", "medical-sba", "--source", book)[1]
    assert account in run("build", "medical-sba", "--source", book, "--out", "out", "--endpoint", provider.url)[1]


def test_a_scanned_pdf_gets_a_clear_message(run):
    status, printed = run("inspect", "medical-sba", "--source", write_book(Path("scan.pdf"), ["", "", ""]))
    assert status == 2 and "looks scanned" in printed
