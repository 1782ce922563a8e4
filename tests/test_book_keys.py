import pytest

from rowsmith.sources.books import read_book
from rowsmith.sources.documents import Line

FRUITS = ["Apple", "Pear", "Plum", "Fig"]
KEYS = [1, 3, 0, 2, 2, 1]
STEM = "Which fruit is in the basket?"


def read(text):
    lines = [Line(line, number=n) for n, line in enumerate(filter(None, text.splitlines()), 1)]
    return read_book(lines).questions


def paper(stem="{n}. {stem}", right="{label}. {text}", wrong="{label}. {text}", after="", labels="ABCD"):
    lines = []
    for n, key in enumerate(KEYS, 1):
        said = {"n": n, "stem": STEM, "key": labels[key], "answer": FRUITS[key]}
        options = [(right if at == key else wrong).format(label=labels[at], text=FRUITS[at]) for at in range(4)]
        lines += [stem.format(**said), *options, after.format(**said)]
    return "\n".join(lines) + "\n"


def keys(text):
    return [question.fault[0] if question.fault else question.key for question in read(text)]


def assert_read(text, stem=STEM):
    assert [(q.stem, q.options, q.key, q.fault) for q in read(text)] == [(stem, FRUITS, key, None) for key in KEYS]


@pytest.mark.parametrize(
    "line",
    [
        *("→ Answer: {key}", ":Correct: {key}", "【答案】{key}", "正确答案：{key}。", "答案{key}", "정답: {key}"),
        *("Правильный ответ: {key}", "Đáp án {key}", "Chọn {key}.", "Gabarito: letra {key}", "Doğru cevap: {key}"),
        *("La respuesta correcta es la opción {key}.", "Bonne réponse : {key}", "Richtige Antwort: {answer}"),
        *("Kunci jawaban: {key}", "Prawidłowa odpowiedź: {key}", "الإجابة الصحيحة: {key}", "Lösung: {key}"),
    ],
)
def test_answer_lines_are_read_in_many_languages(line):
    assert_read(paper(after=line))


@pytest.mark.parametrize(
    "line",
    ["答案：A、C", "答案：ACD。", "Respuesta: B y C", "Antwort: B und D", "Resposta: A e C", "Answer: A - 2, B - 1"],
)
def test_two_letters_are_not_read_as_the_first(line):
    assert set(keys(paper(after=line))) == {"select_several"}


def test_a_letter_that_is_latin_or_cyrillic_is_no_key():
    assert_read(paper(after="Ответ: {key}", labels="АБВГ"))
    assert set(keys(paper(after="Ответ: B", labels="АБВГ"))) == {"missing_key"}


@pytest.mark.parametrize("right", ["+ {text}", "{text} +", "{text} (+)", "{text} (correcta)", "{text} √", "#{text}"])
def test_a_sign_on_one_option_is_the_key_and_is_removed(right):
    assert_read(paper(right="{label}. " + right))


def test_crosses_on_the_wrong_options_are_removed_too():
    assert_read(paper(right="{label}. {text} ✅", wrong="{label}. {text} ❌"))


@pytest.mark.parametrize(("marked", "expected"), [(KEYS, KEYS), ([0] * 6, [None] * 6)])
def test_a_marked_label_is_the_key_unless_it_is_always_the_same(marked, expected):
    places = {5 * n + 1 + key for n, key in enumerate(marked)}
    lines = [
        Line(text, marked=((0, 2),) * (at in places))
        for at, text in enumerate(paper().replace("\n\n", "\n").strip().splitlines())
    ]
    assert [question.key for question in read_book(lines).questions] == expected


def test_a_sign_in_one_question_is_no_key():
    assert set(keys(paper().replace("Fig", "Na+", 1))) == {"missing_key"}


@pytest.mark.parametrize(
    "stem",
    [
        "{n}. {stem}（ {key} ）",
        "{n}. {stem} [{key}]",
        "{n}. ({key}) {stem}",
        "({key}){n}.{stem}",
        "{n}. {stem}\n^ {answer}",
    ],
)
def test_a_key_in_the_stem_is_taken_out_of_it(stem):
    assert_read(paper(stem))


def test_a_key_stands_beside_the_questions_id():
    assert_read(paper("G2B0{n} ({key}) [12.3(a)]\n{stem}"))


def test_an_id_after_the_options_is_not_given_to_the_next_question():
    assert set(keys(paper("{stem}", after="G2B0{n} ({key})"))) == {"missing_key"}


def test_a_key_in_the_blank_leaves_the_blank():
    assert_read(paper("{n}. The ( {key} ) is ripe."), "The ( ) is ripe.")


def test_other_letters_in_brackets_are_no_keys():
    assert set(keys(paper("{n}. Which fruit bears out assertion (A)"))) == {"missing_key"}
    assert keys(paper("{n}. {stem} ({key})", after="Answer: A")) == [0] * 6


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("参考答案\n1-3 BDA 4~6 CCB", "ABCD"),
        ("答案：1、B 2、D 3、A 4、C 5、C 6、B", "ABCD"),
        ("Ответы:\n1-б, 2-г, 3-а, 4-в, 5-в, 6-б", "абвг"),
        ("Câu\t1\t2\t3\t4\t5\t6\nĐáp án\tB\tD\tA\tC\tC\tB", "ABCD"),
        ("Вопрос\t1\t2\t3\t4\t5\t6\nОтвет\t2\t4\t1\t3\t3\t2", "1234"),
        ("Gabarito:\n1. B\n2. D\n3. A\n4. C\n5. C\n6. B", "ABCD"),
    ],
)
def test_compact_lists_of_answers_are_read(rows, labels):
    assert_read(paper(right="{label}) {text}", wrong="{label}) {text}", labels=labels) + rows)


def test_a_gap_in_a_list_shifts_no_key():
    assert keys(paper() + "Gabarito: 1-B 2-Anulada 3-A 4-C 5-C 6-B") == [1, "missing_key", 0, 2, 2, 1]
    assert set(keys(paper() + "Answers\n1-6 BACCB")) == {"missing_key"}


@pytest.mark.parametrize("said", ["(1 & 4)", "(1, 4)", "(2 or 3)* Both are accepted."])
def test_two_keys_in_one_bracket_are_several(said):
    text = paper(right="({label}) {text}", wrong="({label}) {text}", after=f"Answer {said}", labels="1234")
    assert keys(text) == ["select_several"] * 6


@pytest.mark.parametrize("cell", ["{}. ({}) ", "{}-{}, ", "{}-{},", "{} ({})\t", "{}. {}\t", "{}: {}; ", "{}-{}\n"])
def test_a_grid_of_digit_keys_is_read(cell):
    grid = "".join(cell.format(n, key + 1) for n, key in enumerate(KEYS, 1)).strip()
    assert_read(paper(right="({label}) {text}", wrong="({label}) {text}", labels="1234") + f"Answer key\n{grid}")


def test_a_row_of_figures_is_no_grid_of_keys():
    assert keys(paper() + "1-2, 2-3, 3-4, 4-5, 5-1, 6-2") == ["missing_key"] * 6


def test_a_list_of_keys_may_wrap_inside_an_entry():
    listed = "ANSWER KEYS:\n1. B 2. D 3.\nA 4. C 5. NO\nANSWER 6. B"
    assert keys(paper() + listed) == [1, 3, 0, 2, "missing_key", 1]


@pytest.mark.parametrize(
    ("said", "found"), [("C, A, B", [2, 0, 1]), ("C, A", ["missing_key"] * 2 + ["select_several"])]
)
def test_one_line_answers_a_matching_set_only_if_it_has_a_letter_for_each_item(said, found):
    items = "1. It is purple.\n2. It is red.\n3. It is green."
    assert keys(f"Questions 1-3\nA. Apple\nB. Pear\nC. Plum\nD. Fig\n{items}\nAnswer: {said}") == found


def test_a_formula_is_no_chapter_title():
    assert {q.chapter.name for q in read(paper(after="Answer: {key}\nU = 3 RT"))} == {""}


@pytest.mark.parametrize(
    "after",
    [
        "({key}) - It is ripe.",
        "[{key}]",
        "{key}",
        "{key}. {answer}",
        "Answer [=]\n{key}",
        "Answer => {key}",
        "Answer key: {key}",
        "Answer: {key}. Wrong fruit would rot.",
    ],
)
def test_a_key_may_follow_the_options_with_few_words_or_none(after):
    assert_read(paper(after=after))


@pytest.mark.parametrize("after", ["({key}) - Wrong, it is sour.", "(A) - It is red.", "({key}) Ripe\n(D) Sour"])
def test_remarks_on_options_are_not_keys(after):
    assert not any(isinstance(key, int) for key in keys(paper(after=after)))


def test_labels_above_their_questions_are_not_given_to_the_questions_before():
    assert not any(isinstance(key, int) for key in keys(paper(stem="[{key}]\n{n}. {stem}")))


def test_a_label_may_say_that_its_option_is_correct():
    assert_read(paper(right="{label}:CORRECT) {text}", wrong="{label}) {text}"))


@pytest.mark.parametrize("end", ["\t[Ans: ({key}) {answer}]", " (Answer: {key})", " [Answer: {answer}]", " Ans: {key}"])
def test_an_answer_that_ends_the_stem_is_taken_out_of_it(end):
    assert_read(paper(stem="{n}. {stem}" + end, labels="abcd"))


def test_an_answer_in_the_stem_must_agree_with_the_one_below():
    assert keys(paper(stem="{n}. {stem} [Ans: B]", after="Answer: {key}"))[:2] == [1, "ambiguous_key"]


@pytest.mark.parametrize("after", ["Answer: ({key})", "Ans: {key}", "Answer: {key}. {answer}", "Answer: {answer}"])
def test_options_may_have_roman_numerals(after):
    assert_read(paper(labels=["i", "ii", "iii", "iv"], after=after))


@pytest.mark.parametrize("after", ["Answer: (i) and (iii)", "Answer: I, II", "Answer: (ii) Fig"])
def test_a_doubtful_roman_answer_is_named(after):
    assert all(question.fault for question in read(paper(labels=["i", "ii", "iii", "iv"], after=after)))


def test_roman_statements_above_options_stay_in_the_stem():
    statements = "\ni. It is red\nii. It is ripe"
    questions = read(paper(stem="{n}. {stem}" + statements, after="Answer: {key}"))
    assert [(q.options, q.key, "ii. It is ripe" in q.stem) for q in questions] == [(FRUITS, k, True) for k in KEYS]


def test_labels_may_be_typed_inside_an_equation():
    text = paper(labels=[chr(0x1D44E + n) for n in range(4)], after="C is the answer")
    assert [(question.options, question.key) for question in read(text)] == [(FRUITS, 2)] * len(KEYS)


def test_questions_in_another_layout_are_named_and_never_become_an_explanation():
    others = "".join(f"::Q{n}:: Which fruit is red? {{\n~Pear\n=Cherry\n}}\n" for n in range(3))
    *sound, last = read(paper(after="Answer: {key}") + others)
    assert [question.key for question in sound] == KEYS[:-1] and "about 3 questions follow" in last.fault[1]
