import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsmith.knowledge_qa.backslashes import find_backslash_fault, mend_escapes
from rowsmith.knowledge_qa.negation import find_negation_fault
from rowsmith.knowledge_qa.rewrite import find_rewrite_fault
from tests.conftest import read_lines, reasons
from tests.provider import FORMATTER, first_try
from tests.replies import question

# Model-written: whether the negation changed, a question, and its rewrite.
REWRITES = [line.split("\t") for line in Path(__file__).with_name("rewrites.tsv").read_text().splitlines()]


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
    found = find_rewrite_fault(original, rewrite, "ja", 0.6)
    assert (found and found.reason) == fault


@given(st.integers(0, 10**6))
def test_a_change_of_politeness_is_a_sound_rewrite(number):
    asked = question(number)
    assert find_rewrite_fault(asked, asked.replace("を教えてください。", "って何？"), "ja", 0.6) is None


@pytest.mark.parametrize(("verdict", "original", "rewrite"), REWRITES)
def test_only_a_changed_negation_is_a_fault(verdict, original, rewrite):
    assert bool(find_negation_fault(original, rewrite)) == (verdict == "changed")


def test_the_detail_says_what_changed():
    assert (
        "1964 to 1968" in find_rewrite_fault("1964年の五輪の開催地は？", "1968年の五輪の開催地は？", "ja", 0.6).detail
    )
    assert (
        'adds a negation: "海に含まれない' in find_negation_fault("海に含まれる塩は？", "海に含まれない塩は？").detail
    )
    assert "loses \\nu" in find_backslash_fault("\\nu とは？", "\nu とは？").detail


def unescaped(text):
    """A reply from a model that does not double its backslashes."""
    return '{"question": "' + text + '", "effort": "low", "is_knowledge_question": true}'


PIECES = [
    r"\frac{1}{2}",
    r"\times ",
    r"\nu ",
    r"\beta ",
    r"\rho ",
    r"\sqrt{2}",
    r"\underline{x}",
    r"\(",
    r"C:\new\資料",
    "と",
]


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.booleans()), min_size=1))
def test_backslashes_are_restored_whichever_were_doubled(pieces):
    original = "".join(piece for piece, _ in pieces)
    written = "".join(piece.replace("\\", "\\\\") if is_doubled else piece for piece, is_doubled in pieces)
    assert json.loads(mend_escapes(unescaped(written), original))["question"] == original


@given(st.text('\\nutf"\n\t あ/'), st.booleans())
def test_a_sound_reply_is_left_alone(original, as_ascii):
    reply = json.dumps({"question": original}, ensure_ascii=as_ascii)
    assert mend_escapes(reply, original) == reply and not find_backslash_fault(original, original)


@pytest.mark.parametrize(
    ("original", "written"),
    [
        ("1/2の2倍は？", r"\frac{1}{2}の2倍は？"),
        ("2×3は？", r"2 \times 3は？"),
        ("振動数νとは？", r"振動数$\nu$とは？"),
        ('この出力は？\n 1 puts "\\n"', r"この出力は？\n 1 puts \"\n\""),
        (r"\\server の意味は？", r"\\server の意味は？"),
    ],
)
def test_what_cannot_be_mended_with_certainty_is_a_fault(original, written):
    rewrite = json.loads(mend_escapes(unescaped(written), original))["question"]
    assert find_backslash_fault(original, rewrite).reason == "bad_rewrite"


def test_a_mended_question_costs_no_second_call(build, serve):
    asked = r"$\frac{\nu}{2} \times \beta$ の意味は？"
    Path("q.txt").write_text(asked)
    provider = serve(script=first_try({"content": unescaped(asked)}, FORMATTER))
    (row,) = read_lines(build(provider, source="q.txt").release / "data/train.jsonl")
    assert (row["messages"][1]["content"], len(provider.asked(FORMATTER))) == (asked, 1)


def test_a_changed_negation_is_asked_for_again_and_then_rejected(build, serve):
    Path("q.txt").write_text("海水に含まれる塩は？")
    flipped = {"content": unescaped("海水に含まれない塩は？")}
    assert reasons(build(serve(script=first_try(flipped, FORMATTER)), source="q.txt")) == {}
    stubborn = serve(script=lambda body: flipped if body["model"] == FORMATTER else None)
    assert reasons(build(stubborn, source="q.txt", out="stubborn")) == {"rewrite_drifts": 1}
    assert reasons(build(stubborn, source="q.txt", out="stubborn", settings={"strict_format": False})) == {}
