import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsmith.core.settings import Settings
from rowsmith.knowledge_qa.rewrite import find_rewrite_fault
from rowsmith.text.degenerate import is_echo, is_looping
from rowsmith.text.duplicates import Seen, fold
from rowsmith.text.language import is_in_language
from tests.replies import SENTENCES, question


def are_duplicates(one, other):
    seen = Seen(Settings().similarity)
    assert seen.match_or_add(one, 0) is None
    return seen.match_or_add(other, 1) is not None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ＤＮＡとＲＮＡの違いは？", "DNAとRNAの違いは?"),
        ("ﾌﾞﾗｯｸﾎｰﾙって何？", "ブラックホールって、何。"),
        ("光合成とは何ですか？", "光合成について教えてください。"),
        ("円高の影響を教えて下さい", "すみません、円高の影響を詳しく教えてください。よろしくお願いします。"),
        ("地震が起こる仕組みは？", "地震の起こる仕組みは何でしょうか"),
        ("1,000円の3割は？", "1000円の３割は"),
        ("What is the capital of Peru?", "Please tell me: what is the capital of Peru"),
    ],
)
def test_variants_of_one_question_merge(one, other):
    assert are_duplicates(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("太陽系の惑星のうち、直径が最大のものはどれですか？", "太陽系の惑星のうち、直径が最小のものはどれですか？"),
        ("1964年のオリンピックの開催地はどこですか？", "1968年のオリンピックの開催地はどこですか？"),
        ("3.5の2乗は？", "35の2乗は？"),
        ("7-2はいくつ？", "7+2はいくつ？"),
        ("1, 23の平均は？", "12, 3の平均は？"),
        ("(2+3)*4は？", "2+3*4は？"),
        ("C++の特徴は？", "C#の特徴は？"),
        (
            "青森県で最も多く作られているりんごの品種は何ですか？",
            "青森県で最も多く作られているみかんの品種は何ですか？",
        ),
        (
            "次のうち、ビタミンCが多く含まれる野菜はどれですか？",
            "次のうち、ビタミンCが多く含まれない野菜はどれですか？",
        ),
        ("犬が猫を追いかけるのはなぜですか？", "犬を猫が追いかけるのはなぜですか？"),
        ("東京タワーはいつできましたか？", "東京タワーはなぜできましたか？"),
    ],
)
def test_questions_that_differ_in_meaning_both_stay(one, other):
    assert not are_duplicates(one, other)


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.sampled_from(["", " ", "！", "　？", "…"]))
def test_only_the_same_number_makes_a_duplicate(one, other, mark):
    wide = str(other).translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    assert are_duplicates(f"{one}の約数はいくつありますか", f"{wide}の約数はいくつありますか{mark}") == (one == other)


@given(st.text())
def test_folding_ignores_unicode_form(text):
    assert fold(unicodedata.normalize("NFD", text)) == fold(text)


@pytest.mark.parametrize(
    "text",
    ["四諦", "受験？", "Delta LakeとApache Sparkとの関連は？", "素数はどれ：7、12、23、33", "「你好」の意味を教えて"],
)
def test_short_and_mixed_questions_are_japanese(text):
    assert is_in_language(text, "ja", is_question=True)


@pytest.mark.parametrize(
    "text",
    [
        "水的沸点为什么会随着海拔变化？",
        "日本的首都是哪裡？",
        "这是因为大气中的分子会散射蓝光，日语里叫作「レイリー散乱」，所以天空看起来是蓝色的。",
        "What does ありがとう mean?",
        "하늘은 왜 파란가요?",
    ],
)
@pytest.mark.parametrize("is_question", [True, False])
def test_other_languages_are_not_japanese(text, is_question):
    assert not is_in_language(text, "ja", is_question=is_question)


def test_lists_of_names_and_code_are_japanese_answers():
    assert is_in_language("次の4県です。\n- 徳島県、徳島市\n- 香川県、高松市\n- 愛媛県、松山市\n- 高知県、高知市", "ja")
    assert is_in_language("こう書きます。\n```python\nfor line in open(path):\n    print(line.strip())\n```", "ja")


def test_other_languages_can_be_wanted():
    assert is_in_language("What is DNA?", "en")
    assert not is_in_language("¿Por qué el cielo es azul durante el día y rojo por la tarde?", "en")


@given(st.integers(0, 4000), st.integers(1, 200), st.integers(1, 4))
def test_a_loop_is_found_and_plain_prose_is_not(start, length, unit):
    prose = SENTENCES[start : start + length]
    assert not is_looping("".join(prose))
    assert is_looping("".join(prose[:20] + prose[-unit:] * 40))


def test_numbered_loops_are_loops_and_tables_are_not():
    assert is_looping("".join(f"{number}. まず温度を確かめます。\n" for number in range(1, 20)))
    assert not is_looping("|" + "-" * 300 + "|\n" + "".join(f"| {n} × 7 | {n * 7} |\n" for n in range(30)))


def test_an_echo_adds_nothing_to_the_question():
    assert is_echo("日本の首都はどこですか。", "日本の首都はどこですか？")
    assert not is_echo("日本の首都は東京です。", "日本の首都は？")
    assert not is_echo("水星", "水星と金星ではどちらが小さい？")


@pytest.mark.parametrize(
    ("original", "rewrite", "fault"),
    [
        ("日本の首都は？", "日本の首都は東京です。", "rewrite_answers"),
        ("日本の首都は？", "日本の首都はどこですか？答えは東京です。", "rewrite_answers"),
        ("日本の首都は？", "日本の首都はどこですか？（東京）", "rewrite_answers"),
        ("日本の首都は？", "光合成の仕組みを教えてください。", "rewrite_drifts"),
        ("日本の首都は？", "フランスの首都は？", "rewrite_drifts"),
        ("太陽系で最大の惑星は？", "太陽系で最小の惑星は？", "rewrite_drifts"),
        ("1964年の五輪の開催地は？", "1968年の五輪の開催地は？", "rewrite_drifts"),
        ("日本の首都は？", "What is the capital of Japan?", "wrong_language"),
        ("日本の首都は？", "日本の首都はどこですか？", None),
        ("四諦", "仏教の四諦とは何ですか？", None),
        ("こんにちは！宿題で困ってます。光合成ってなに", "宿題で困っています。光合成って何？", None),
        ("ひこうきってなんでとぶの", "飛行機ってなんで飛ぶの？", None),
        (
            "水星、金星、地球、火星の中で一番小さい惑星はどれですか？",
            "水星、金星、地球、火星の中で一番小さい惑星は？",
            None,
        ),
    ],
)
def test_a_rewrite_must_still_be_the_question(original, rewrite, fault):
    assert find_rewrite_fault(original, rewrite, "ja", 0.6) == fault


@given(st.integers(0, 10**6))
def test_a_change_of_politeness_is_a_sound_rewrite(number):
    asked = question(number)
    assert find_rewrite_fault(asked, asked.replace("を教えてください。", "って何？"), "ja", 0.6) is None
