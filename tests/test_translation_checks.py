import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsmith import check_translation
from rowsmith.text.translation import checks_run, find_faults, find_question_faults, language_facts, normalize
from tests.books import invent
from tests.persian import persianize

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


# Model-written. Each translation has a {sound|faulty} part.
SLIPS = [
    ("She does not smoke.", "او سیگار {نمی‌کشد|می‌کشد}.", "negation_mismatch"),
    ("Examination shows no abnormalities.", "معاینه {طبیعی است|ناهنجاری نشان می‌دهد}.", "negation_mismatch"),
    ("The rash blanches.", "بثورات با فشار محو {می‌شوند|نمی‌شوند}.", "negation_mismatch"),
    ("The left knee is swollen.", "زانوی {چپ|راست} متورم است.", "side_mismatch"),
    ("The left knee is swollen.", "زانو{ی چپ|} متورم است.", "side_mismatch"),
    ("Hyperkalemia", "{هیپرکالمی|هیپوکالمی}", "direction_mismatch"),
    ("High TSH, low T4", "TSH {بالا، T4 پایین|پایین، T4 بالا}", "direction_mismatch"),
    ("A man has a cough.", "{مردی|زنی} سرفه دارد.", "sex_mismatch"),
    ("Take it twice daily.", "آن را دو بار در {روز|هفته} مصرف کنید.", "frequency_mismatch"),
    ("Acute gout", "نقرس {حاد|مزمن}", "opposite_term"),
    ("Start hydralazine.", "{هیدرالازین|هیدروکسی‌زین} را شروع کنید.", "drug_mismatch"),
    ("Give paracetamol.", "{استامینوفن|ایبوپروفن} بدهید.", "drug_mismatch"),
    ("The base excess is −6.", "بیس اکسس {منفی |}۶ است.", "sign_mismatch"),
    ("CD4 count <200/mm3", "شمارش CD4 {کمتر|بیشتر} از ۲۰۰ در میلی‌متر مکعب", "comparison_mismatch"),
    ("Pressure is 174/111 mm Hg.", "فشار {174 روی 111|111 روی 174} میلی‌متر جیوه است.", "number_order"),
    ("Pulse is 90/min, respirations 18/min.", "نبض {۹۰/min، تنفس ۱۸|۱۸/min، تنفس ۹۰}/min است.", "number_order"),
    ("BMI is 31 kg/m².", "BMI برابر {۳۱|۲۱} کیلوگرم بر متر مربع است.", "number_mismatch"),
    ("HCO3- is 18 and Ca2+ is 9.", "بی‌کربنات {۱۸|۲۸} و کلسیم ۹ است.", "number_mismatch"),
    ("The count is 7 × 10⁹/L.", "شمارش ۷ × {10^9|109} در لیتر است.", "number_mismatch"),
    ("Vitamin B12", "ویتامین {B12|B6}", "number_mismatch"),
    ("He weighs 154 lb.", "وزن او {۷۰|۱۵۴} کیلوگرم است.", "unit_mismatch"),
    ("Cl is 86 mEq/L and Na is 135 mEq/L.", "کلر ۸۶ {|میلی‌گرم }و سدیم ۱۳۵ میلی‌اکی‌والان در لیتر است.", "unit_mismatch"),
    ("Give 20 mL/kg of saline.", "{به ازای هر کیلوگرم |}۲۰ میلی‌لیتر سالین بدهید.", "unit_mismatch"),
    ("Give 500 mg now.", "اکنون ۵۰۰ {میلی‌گرم |}بدهید.", "unit_mismatch"),
    ("He weighs 125 kg.", "وزن او صدوبیست‌و{پنج|شش} کیلوگرم است.", "number_mismatch"),
    ("She is at 32 weeks.", "او در هفته سی‌و{دوم|ششم} است.", "number_mismatch"),
    ("Give 1 g twice daily.", "هر {۱۲|۸} ساعت ۱ گرم بدهید.", "number_mismatch"),
    ("Give it every 8 hours.", "آن را سه بار در {روز|هفته} بدهید.", "frequency_mismatch"),
    ("It began 30 minutes ago.", "{نیم|دو} ساعت پیش شروع شد.", "number_mismatch"),
    ("A 47-year-old takes it daily.", "فرد ۴۷ ساله آن را {روزانه|هفتگی} می‌خورد.", "frequency_mismatch"),
    ("There is right lower quadrant pain.", "درد {RLQ|LLQ} وجود دارد.", "side_mismatch"),
    ("The left colon and rectum are red.", "کولون {چپ|راست} و راست‌روده قرمزند.", "side_mismatch"),
    ("It went from 9 mg to 4 mg.", "از {۹ mg به ۴|۴ mg به ۹} mg رسید.", "number_order"),
    ("He is pale.", "{|این هم نسخه فارسی: }او رنگ‌پریده است.", "added_text"),
    ("He is pale.", "{|ترجمه: }او رنگ‌پریده است.", "added_text"),
    ("What is the cause?", "علت چیست؟{| کمبود آهن است.}", "added_text"),
    (
        "A woman has had a cough for a week. Her father had lung cancer. Her chest is tender. What is the diagnosis?",
        "زنی یک هفته است که سرفه می‌کند. {پدرش سرطان ریه داشته است. |}قفسه سینه او حساس است. تشخیص چیست؟",
        "dropped_text",
    ),
]
IN_ANY_LANGUAGE = [
    ("es", "Give 2.5 mg to 1,200 people.", "Administre {2,5|25} mg a 1.200 personas.", "number_mismatch"),
    ("es", "Give 5 mg.", "Administre 5 {miligramos|g}.", "unit_mismatch"),
    ("es", "The T score is -3.", "La puntuación T es {-|}3.", "sign_mismatch"),
    ("es", "Keep it <140.", "Manténgala {<|>}140.", "comparison_mismatch"),
    ("es", "What is the cause?", "{¿Cuál es la causa?|What is the cause?}", "untranslated"),
    ("ar", "Give 500 mg.", "أعطِ {٥٠٠|٥٠} ملغ.", "number_mismatch"),
    ("ar", "He has a fever.", "لديه {حمى|发烧}.", "wrong_script"),
]


@pytest.mark.parametrize(("language", "english", "both", "code"), [("fa", *slip) for slip in SLIPS] + IN_ANY_LANGUAGE)
def test_a_slip_is_caught_and_its_sound_twin_is_not(language, english, both, code):
    sound, faulty = (re.sub(r"\{(.*)\|(.*)\}", part, both) for part in (r"\1", r"\2"))
    assert find_faults(english, sound, language) == []
    findings = find_faults(english, faulty, language)
    assert code in {finding.code for finding in findings} <= set(checks_run(language))
    assert all(finding.english in english and finding.translated in faulty for finding in findings)


def test_a_finding_gives_both_values_as_they_stand():
    [finding] = find_faults("Give 500 mg now.", "اکنون ۵۰۰۰ میلی‌گرم بدهید.", "fa")
    assert finding.detail == "The English has 500 mg, but the Persian has ۵۰۰۰ میلی‌گرم."


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["تنگی آئورت", "سارکوئیدوز"], []),
        (["سارکوئیدوز", "تنگی آئورت"], [("option A", "options_swapped")]),
        (["تنگی آئورت", "تنگی آئورت"], [("option B", "options_merged")]),
    ],
)
def test_options_must_stay_apart_and_in_place(options, expected):
    english = {"stem": "Why?", "options": {"A": "Aortic stenosis", "B": "Sarcoidosis"}, "rationales": {}}
    persian = {"stem": "چرا؟", "options": dict(zip("AB", options, strict=True)), "rationales": {}}
    assert [(field, finding.code) for field, finding in find_question_faults(english, persian, "fa")] == expected


def test_the_simulated_translation_passes():
    texts = [text for question in invent(20) for text in (question.stem, question.explanation, *question.options)]
    assert [text for text in texts if check_translation(text, persianize(text))] == []


def test_any_language_has_a_name_and_a_direction():
    spanish, arabic = language_facts("es"), language_facts("ar")
    assert (spanish.name, spanish.answer_label, spanish.is_right_to_left) == ("Spanish", "Answer", False)
    assert arabic.is_right_to_left
    assert "negation_mismatch" not in checks_run("es")
    with pytest.raises(ValueError, match="not a known language code"):
        language_facts("Farsi")


PIECES = [*"0159۲²½.,/-^<?:\n ", "A. ", "B. ", " not ", " left ", " چپ ", " نیست ", " mg", " and a half", "هزار", " و "]


@given(*[st.lists(st.sampled_from(PIECES), max_size=40).map("".join)] * 2, st.sampled_from(["fa", "es", "ja"]))
def test_findings_use_only_the_codes_that_the_language_lists(english, translated, language):
    assert set(check_translation(english, translated, language)) <= set(checks_run(language))
