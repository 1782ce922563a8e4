import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsmith.sources.books import read_book
from rowsmith.sources.books.labels import find_label
from rowsmith.sources.documents import Line

STEM, OPTIONS = "Which organ makes bile?", ["Heart", "Liver", "Lung", "Spleen"]


def read(text):
    return read_book([Line(line, number=n) for n, line in enumerate(text.splitlines(), 1) if line.strip()]).questions


def paper(question):
    return read("\n".join(question.replace("@", str(number)) for number in range(1, 7)))


def assert_read(questions, key=1, stem=STEM, options=OPTIONS):
    assert [(each.stem, each.options, each.key, each.fault) for each in questions] == [(stem, options, key, None)] * 6


@pytest.mark.parametrize("between", ["\n", " ", "\t"])
@pytest.mark.parametrize("form", ["{}) ", "({}) ", "{}. ", "{}.", "{}、"])
@pytest.mark.parametrize("labels", ["АБВГ", "абвг", "АВСД", "AБBГ", "ΑΒΓΔ", "αβγδ", "WXYZ", "कखगघ", "가나다라", "أبجد"])
def test_labels_of_many_scripts_are_read(labels, form, between):
    if (labels, form) == ("WXYZ", "({}) "):
        form = "{}: " if between != " " else "{}) "  # (X) is a ticked box
    options = between.join(form.format(label) + text for label, text in zip(labels, OPTIONS, strict=True))
    assert_read(paper(f"@. {STEM}\n{options}\nAnswer: Liver"))


@pytest.mark.parametrize(
    "number",
    [
        "Câu @: ",
        "Câu @ (0,5 điểm). ",
        "Вопрос @. ",
        "Вопрос №@\n",
        "Soal @\n",
        "第@题 ",
        "@-savol. ",
        "#Q ",
        "Q:) ",
        "@)",
    ],
)
def test_numbers_of_many_languages_are_left_out_of_the_stem(number):
    assert_read(paper(f"{number}{STEM}\nA. Heart\nB. Liver\nC. Lung\nD. Spleen\nAnswer: B"))


@pytest.mark.parametrize(
    "options",
    [
        *(f"\na) Heart\n{right}Liver\nc) Lung\nd) Spleen" for right in ("+b) ", "=b) ", "Xb) ", "✓ b) ", "b) + ")),
        "\n- Heart\n+ Liver\n- Lung\n- Spleen",
        "\n{~%0% Heart\n~%100% Liver\n~%0% Lung\n~%0% Spleen}",
        "\n-a) Heart\n+b) Liver\n-c) Lung\n-d) Spleen",
        "\na) ( ) Heart\nb) (X) Liver\nc) ( ) Lung\nd) ( ) Spleen",
        "\nA. Heart\nB. Liver\nC. Lung\nD Spleen\nAnswer: B",
        "\na-Heart\nb-Liver\nc-Lung\nd-Spleen\nAnswer: b",
        "\na.- Heart\nb.- Liver\nc.- Lung\nd.- Spleen\nAnswer: b",
        "\n-Heart\n+Liver\n-Lung\n-Spleen",
        "\nHeart\nLiver\nLung\nSpleen\nAnswer: Liver",
        "\nHeart\n*Liver\nLung\nSpleen",
        "\n1) Heart\n+2) Liver\n3) Lung\n4) Spleen",
        "\n(1) Heart (2) Liver\n(3) Lung (4) Spleen\nAnswer: (2)",
        " (1) Heart (2) Liver (3) Lung (4) Spleen\nAnswer: (2)",
        " a. Heart b. Liver c. Lung d. Spleen\nAnswer: b",
        " ① Heart ② Liver ③ Lung ④ Spleen\nAnswer: ②",
        "\nA:)Heart\nB:)Liver\nC:)Lung\nD:)Spleen\nAnswer: B",
    ],
)
def test_options_are_read_with_their_marks(options):
    assert_read(paper(f"@. {STEM}{options}"))


@pytest.mark.parametrize(
    "options", ["\nA.心脏B.肝脏C.肺D.脾", "A、心脏 B、肝脏 C、肺 D、脾", "\n（A）心脏（B）肝脏（C）肺（D）脾"]
)
def test_chinese_needs_no_spaces(options):
    assert_read(
        paper(f"@.哪个器官分泌胆汁？{options}\nAnswer: B"), 1, "哪个器官分泌胆汁？", ["心脏", "肝脏", "肺", "脾"]
    )


def test_an_id_opens_a_question():
    text = "".join(f"T1A0{n} ({key}) [7.{n}]\n{STEM}\nA. Heart\nB. Liver\n~~\n" for n, key in enumerate("ABBA"))
    assert [(each.stem, each.options, each.key) for each in read(text)] == [
        (STEM, OPTIONS[:2], n) for n in (0, 1, 1, 0)
    ]


def test_a_sign_may_open_each_stem():
    assert_read(paper(f"# {STEM}\n- Heart\n+ Liver\n- Lung\n- Spleen"))


def test_a_plus_sign_in_one_question_is_no_key():
    questions = read(f"1. {STEM}\nA. Heart\nB. Liver\n2. What is the charge of calcium?\nA. +2\nB. -2")
    assert (questions[1].options, questions[1].key) == (["+2", "-2"], None)


def test_a_question_with_a_line_too_many_is_named_where_options_have_no_labels():
    text = "".join(f"{n}. {STEM}\n{'Think well' * (n == 3)}\nHeart\n*Liver\nLung\nSpleen\n" for n in range(1, 7))
    assert [question.number for question in read(text) if question.fault] == [3]


def test_a_first_question_without_options_is_named():
    questions = read(f"1. Mark your paper's version\n2. {STEM}\nA. Heart\nB. Liver\nAnswer: B")
    assert [(question.number, bool(question.fault)) for question in questions] == [(1, True), (2, False)]


def test_a_bonus_with_the_same_number_does_not_lend_its_answer():
    questions = read(f"1) {STEM}\nW) Heart\nX) Liver\nAnswer: Liver\n1) Which organ pumps blood?\nAnswer: Heart")
    assert [(question.key, bool(question.fault)) for question in questions] == [(1, False), (None, True)]


@pytest.mark.parametrize(
    ("key", "labels", "position"),
    [("В", "АБВГ", 2), ("В", "АВСД", 1), ("С", "ABCD", 2), ("Б", "ABCD", 1), ("B", "АБВГ", None), ("В", "ABCD", None)],
)
def test_a_look_alike_key_names_one_option_or_none(key, labels, position):
    assert find_label(key, labels) == position


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text("12АБВAB.)(+-X 肝①?", min_size=1, max_size=10).map(str.strip), max_size=20))
def test_every_question_has_a_key_or_a_fault(lines):
    assert all(question.fault or question.key is not None for question in read("\n".join(lines)))
