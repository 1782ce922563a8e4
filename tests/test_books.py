from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.errors import UsageError
from rowsmith.medical_sba.read import read_document
from rowsmith.sources.decode import TextFile
from tests.books import CHAPTERS, STYLES, invent, lay_out, write_book

OPTIONS = "A. Asthma\nB. Gout\nC. Migraine\nD. Angina\n"


def read(*pages, name="book.txt"):
    rows = read_document(TextFile(write_book(Path(name), pages)))
    return [row.detail if isinstance(row, rowsmith.Rejected) else row for row in rows]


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
    questions = invent(320)
    pages = lay_out(questions, STYLES[style])
    rows = list(rowsmith.inspect("medical-sba", write_book(Path(f"book.{suffix}"), pages)))
    assert_read_whole(rows, questions)
    assert [row["chapter"].title() for row in rows[::80]] == CHAPTERS
    assert rows[85]["question_no"] == ("6" if STYLES[style].restarts else "86")
    assert questions[85].stem[:30] in pages[rows[85]["source_pages"][0] - 1]
    assert questions[85].explanation[-12:] in " ".join(pages[rows[85]["source_pages"][-1] - 1].split())


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(list(STYLES)), st.integers(60, 120), st.integers(25, 60))
def test_no_page_size_gives_a_wrong_key(seed, style, width, height):
    questions = invent(48, seed)
    rows = [row for row in read(*lay_out(questions, STYLES[style], width, height)) if isinstance(row, dict)]
    assert len(rows) >= 46
    for row in rows:
        question = next(question for question in questions if question.stem[:75] in row["stem"])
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
    assert all("no answer" in row for row in keys(book))
    assert keys(f"{book}1. D\n2. A") == ["B", "C", "D", "A"]


def test_a_question_without_options_is_reported():
    book = f"1. What?\n{OPTIONS}Answer: B\n2. Describe it.\nAnswer: C\n3. Why?\n{OPTIONS}Answer: D"
    assert keys(book) == ["B", "book.txt, question 2: its options were not found.", "D"]


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        ("Answer: (b)", "B"),
        ("The correct answer is C.", "C"),
        ("Ans. Angina", "D"),
        ("### Answer\n\nB. Gout", "B"),
        ("Answers\n| 1 | C |", "C"),
        ("Answer: B and C", "more than one option"),
        ("Answer: B. Migraine", "another's text"),
        ("Answer: A beta blocker", "no answer"),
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


def test_a_scanned_pdf_gets_a_clear_message(run):
    status, printed = run("inspect", "medical-sba", "--source", write_book(Path("scan.pdf"), ["", "", ""]))
    assert status == 2 and "looks scanned" in printed
