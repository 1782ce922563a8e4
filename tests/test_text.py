import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsmith.text.degenerate import is_echo, is_looping
from rowsmith.text.language import is_in_language
from tests.replies import SENTENCES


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
