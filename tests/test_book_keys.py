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
