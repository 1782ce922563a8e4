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


def test_bars_may_part_a_stem_its_options_and_its_key():
    assert_read(paper(f"@. {STEM}|A. Heart|B. Liver|C. Lung|D. Spleen|B"))


def numbered(*numbers):
    return "".join(f"{number}. {STEM}\nA. Heart\nB. Liver\nAnswer: B\n" for number in numbers)


def test_a_question_missed_between_two_numbers_is_named():
    questions = read(f"{numbered(1, 2, 3, 4)}5 pH of bile\nacid or alkaline\n{numbered(6, 7, 8)}")
    assert [each.number for each in questions] == list(range(1, 9))
    assert [each.number for each in questions if each.fault] == [5]


def test_a_paper_may_skip_a_number():
    assert [each.fault for each in read(numbered(1, 2, 3, 4, 6, 7, 8))] == [None] * 7


def test_the_end_of_a_question_that_was_cut_in_two_is_not_read():
    cut = "3. Match these.\nA. Bile\nB. Blood\nChoose the right code\nA. Both\nB. Neither\nAnswer: B\n"
    questions = read(numbered(1, 2) + cut + numbered(4, 5))
    assert [each.number for each in questions if not each.fault] == [1, 2, 4, 5]


def test_a_justified_stem_that_opens_with_a_is_no_answer():
    questions = paper("@. A\tgland\tmakes\tbile.\nWhich?\nA. Heart\nB. Liver\nAnswer: B")
    assert [(each.number, each.key) for each in questions] == [(number, 1) for number in range(1, 7)]


def test_numbered_options_may_name_lettered_statements():
    options = ["(a) and (b)", "(b) and (c)", "(a) and (c)"]
    lines = "\n".join(f"({number}) {option}" for number, option in enumerate(options, 1))
    plain = "\n".join(f"{n}. {STEM}\n(1) Heart\n(2) Liver\n(3) Lung\nAnswer (2)" for n in (1, 2, 3))
    last = read(f"{plain}\n4. Which are glands?\n(a) Heart\n(b) Liver\n(c) Thyroid\n{lines}\nAnswer (2)")[-1]
    assert (last.options, last.key, last.fault) == (options, 1, None)


def test_the_items_under_a_range_are_named_if_their_numbers_are_damaged():
    questions = read("[47-48]\nA. Heart\nB. Liver\nC. Lung\n7. It makes bile\n8. It pumps blood\nAnswer: B, A")
    assert [each.stem for each in questions] == ["It makes bile", "It pumps blood"]
    assert all("[47-48]" in each.fault[1] for each in questions)


def test_the_items_under_a_range_share_its_options():
    questions = read("[47-48]\nA. Heart\nB. Liver\nC. Lung\n47. It makes bile\n48. It pumps blood\nAnswer: B, A")
    assert [(each.stem, each.key) for each in questions] == [("It makes bile", 1), ("It pumps blood", 0)]


def test_an_item_missing_from_a_range_is_named():
    questions = read("[47-49]\nA. Heart\nB. Liver\n47. It makes bile\n48. It pumps blood\nAnswer: B, A, A")
    assert [each.fault[0] for each in questions] == ["unreadable"] * 3


def test_the_case_under_a_range_opens_each_stem():
    questions = read(f"{numbered(1)}[2-3]\nHis skin is yellow.\n{numbered(2, 3, 4)}")
    assert ["yellow" in each.stem for each in questions] == [False, True, True, False]


def with_lone_labels(form, labels="bacbac"):
    options = "a.Heart\nb.Liver\nc.Lung"
    texts = dict(zip("abc", OPTIONS, strict=False))
    return "\n".join(f"{n}. {STEM}\n{options}\n{form.format(key, texts[key])}" for n, key in enumerate(labels, 1))


@pytest.mark.parametrize("form", ["({}) - It lies under the ribs.", "{}. {}", "{}"])
def test_a_lone_label_after_the_options_is_the_key(form):
    found = [(each.options, each.key, each.fault) for each in read(with_lone_labels(form))]
    assert found == [(OPTIONS[:3], key, None) for key in (1, 0, 2, 1, 0, 2)]


@pytest.mark.parametrize(
    "text",
    [
        with_lone_labels("({}) - It lies under the ribs.", "bbbbbb"),
        with_lone_labels("({}) is incorrect."),
        with_lone_labels("{}. Kidney"),
        "(c)\n" + with_lone_labels("({})").removesuffix("\n(c)"),  # each stands above its question
    ],
)
def test_a_lone_label_that_may_mean_something_else_is_no_key(text):
    assert all(each.fault for each in read(text))


def test_an_option_may_open_with_a_short_word_straight_after_its_label():
    questions = paper(f"@. {STEM}\na.it is the heart\nb.a liver\nc.(left) lung\nAnswer: b")
    assert_read(questions, options=["it is the heart", "a liver", "(left) lung"])


def test_the_fields_of_a_form_are_no_part_of_a_question():
    assert_read(paper(f"Question @\nTOPIC\n{STEM}\nOPTIONS\nA) Heart\nB:CORRECT) Liver\nC) Lung\nD) Spleen"))


def test_a_stem_may_open_with_a_and_a_quoted_word():
    stem = 'A "hepatocyte" is a cell of the:'
    assert_read(paper(f"@. {stem} A. Heart B. Liver C. Lung D. Spleen Answer: B"), stem=stem)


def test_a_chinese_case_is_shared_until_the_next_part():
    case = "案例：患者男，五十岁，皮肤发黄三天，伴有右上腹疼痛，食欲下降，小便颜色加深。"
    questions = read(f"{numbered(1)}{case}\n{numbered(2, 3)}四、其他题\n{numbered(4)}")
    assert [case in each.stem for each in questions] == [False, True, True, False]
