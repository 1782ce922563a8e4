import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rowsmith
from rowsmith.core.settings import Settings
from rowsmith.text.duplicates import Seen, fold, identity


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
        ("pythonの特徴は？", "Pythonの特徴は？"),
        ("dnaとは", "DNAとは何ですか"),
        ("NaClの融点は？", "naclの融点は？"),
        ("iPadとは", "ipadとは"),
        ("Coとは", "Ｃｏとは何ですか？"),
        ("What is the pH of rain?", "WHAT IS THE PH OF RAIN?"),
        ("In what year did Rome fall?", "in what year did rome fall"),
    ],
)
def test_variants_of_one_question_merge(one, other):
    assert are_duplicates(one, other) and are_duplicates(other, one)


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
    ("one", "other"),
    [
        ("COとは", "Coとは"),
        ("COとは何ですか？", "Coについて教えてください"),
        ("1mWは何ワット？", "1MWは何ワット？"),
        ("mWをMWに直すには？", "MWをmWに直すには？"),
        ("pHとは", "PHとは"),
        ("COCl2の性質は？", "CoCl2の性質は？"),
        ("100Mbpsは速い？", "100MBpsは速い？"),
        ("遺伝子型がAaの個体の割合は？", "遺伝子型がaaの個体の割合は？"),
        ("数学のΣの意味は？", "数学のσの意味は？"),
        ("Is CO toxic to humans?", "Is Co toxic to humans?"),
    ],
)
def test_letter_case_that_carries_meaning_tells_questions_apart(one, other):
    assert not are_duplicates(one, other) and identity(one) != identity(other)
    assert fold(one) == fold(other) or "何ですか" in one  # the test split and decontamination still group them


def test_both_cases_of_a_symbol_reach_a_valid_release(build, provider):
    Path("q.txt").write_text("COとは\nCoとは\nDNAとは\ndnaとは")
    assert build(provider, source="q.txt").manifest.counts.kept == 3 and not rowsmith.validate("out")
