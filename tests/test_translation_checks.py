import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsmith import check_translation
from rowsmith.text.translation import normalize

LINES = (Path(__file__).parent / "dose_lines.tsv").read_text().splitlines()[1:]
PAIRS = [line.replace("\\n", "\n").split("\t") for line in LINES]
PERSIAN_DIGITS = str.maketrans("0123456789.,", "۰۱۲۳۴۵۶۷۸۹٫٬")
UNIT_SLIPS = [
    *(("میلی‌", "میکرو"), ("میلی‌", ""), ("میکرو", "میلی‌"), ("نانو", "میکرو"), ("پیکو", "نانو"), ("سانتی‌متر", "میلی‌متر")),
    *((" گرم", " میلی‌گرم"), (" کیلوگرم", " گرم"), (" لیتر", " میلی‌لیتر"), ("دسی‌", ""), (" واحد", " میلی‌گرم")),
    *((" mg", " mcg"), (" mcg", " mg"), ("mmol", "µmol"), (" g/", " mg/"), (" mL", " L"), ("سانتی‌گراد", "فارنهایت")),
    *((" بر کیلوگرم", ""), ("در دقیقه", "در ساعت"), ("۶ ساعت", "۶ روز")),
]
OPTION = r"(?<![A-Za-z] )(?:^|(?<=\()|(?<=: )|(?<=[هٔستخیو] )(?<!هپاتیت ))([A-E])(?=[.) ])(?!\. coli)"


def test_sound_translations_pass():
    assert [(english, codes) for english, persian in PAIRS if (codes := check_translation(english, persian))] == []


def test_every_changed_unit_is_caught():
    slips = [(en, fa.replace(right, wrong, 1)) for en, fa in PAIRS for right, wrong in UNIT_SLIPS if right in fa]
    assert len(slips) > 100
    assert [slip for slip in slips if "unit_mismatch" not in check_translation(*slip)] == []


def test_every_changed_option_letter_is_caught():
    slips = [
        (english, persian[: found.start()] + letter + persian[found.end() :])
        for english, persian in PAIRS[60:]
        for found in re.finditer(OPTION, persian, re.MULTILINE)
        for letter in sorted(set("ABCDE") - {found[1]})
    ]
    assert len(slips) > 150
    assert [slip for slip in slips if "option_mismatch" not in check_translation(*slip)] == []


@pytest.mark.parametrize(
    ("english", "persian", "code"),
    [
        ("A. Asthma\nB. Gout", "B. نقرس\nA. آسم", "option_mismatch"),
        ("A. 5 mg\nB. 10 mg", "A. ۱۰ میلی‌گرم\nB. ۵ میلی‌گرم", "number_mismatch"),
        ("Give 5 mg, then 2 g.", "۵ گرم و سپس ۲ میلی‌گرم بدهید.", "unit_mismatch"),
        ("Take it for three days.", "آن را چهار روز مصرف کنید.", "number_mismatch"),
        ("There were 80,000 cases.", "۸۰ میلیون مورد وجود داشت.", "number_mismatch"),
        ("The patient has a fever.", "The patient has a fever.", "untranslated"),
        ("He is pale. What is the most likely diagnosis?", "او رنگ‌پریده است. What is the diagnosis?", "untranslated"),
        (
            "He is pale and tired. His spleen is large. What is the diagnosis?",
            "او رنگ‌پریده و خسته است.",
            "dropped_text",
        ),
        ("He has chest pain.", "", "dropped_text"),
        ("The patient has severe chest pain.", "يعاني المريض من ألم شديد في الصدر.", "not_persian"),
    ],
)
def test_each_kind_of_fault_has_its_code(english, persian, code):
    assert code in check_translation(english, persian)


def test_arabic_letters_are_normalized_and_zwnj_is_kept():
    assert normalize("كليه مي\u200cشود", "fa") == "کلیه می\u200cشود"


amounts = st.decimals("0.01", "99999", places=2).map(lambda amount: f"{amount.normalize():,f}")


@given(amounts, amounts, st.booleans())
def test_a_dose_passes_exactly_when_its_number_is_kept(dose, other, in_persian_digits):
    for written in (dose, other):
        shown = written.translate(PERSIAN_DIGITS) if in_persian_digits else written
        codes = check_translation(f"Give {dose} mg now.", f"اکنون {shown} میلی‌گرم بدهید.")
        assert codes == ([] if written == dose else ["number_mismatch"])


@given(st.text(), st.text("0123456789۱۲٣²½.,/٫ -وهزارنیم mg"))
def test_no_text_crashes_the_checks(english, persian):
    assert isinstance(check_translation(english, persian), list)
    assert "number_mismatch" not in check_translation(persian, persian)
