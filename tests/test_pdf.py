"""PDFs into lines, on pages drawn here."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from rowsmith.core import UsageError
from rowsmith.sources.decode import TextFile
from rowsmith.sources.documents import pdf, read_lines
from rowsmith.sources.documents.line import SCANNED, Line
from rowsmith.sources.documents.page_headers import strip_page_headers
from rowsmith.sources.documents.pdf import read_pdf
from rowsmith.sources.documents.pdf_fonts import decode_signs, font_named, with_bullet

STEM = "1. Which of these findings is the most likely one in this patient?"
PHOTO = ImageReader(Image.new("L", (8, 8)))


def draw(path, *pages, **options):
    """A page is a list of (x, y, text), of (x, y, runs of text, font, size and rise), and of drawing functions."""
    canvas = Canvas(str(path / "paper.pdf"), **options)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
                continue
            text = canvas.beginText(*item[:2])
            for words, font, size, rise in [plain(item[2])] if isinstance(item[2], str) else item[2]:
                text.setFont(font, size)
                text.setRise(rise)
                text.textOut(words)
            text.setRise(0)
            canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return path / "paper.pdf"


def plain(words, font="Helvetica"):
    return words, font, 10, 0


def script(words, rise):
    return words, "Helvetica", 7, rise


def column(x, y, texts):
    return [(x, y - 13 * at, text) for at, text in enumerate(texts)]


def questions(*numbers):
    lines = ("{n}. Which of the findings in patient {n} is the", "most likely one after a week of fever?")
    return [line.format(n=n) for n in numbers for line in (*lines, "(A) Cough {n}", "(B) Rash {n}", "(C) Pain {n}")]


def texts(path):
    return [line.text for line in read_pdf(path)]


@pytest.mark.parametrize("order", ["by column", "by row", "shuffled"])
def test_columns_between_full_width_lines_are_read_in_order_however_they_were_drawn(tmp_path, order):
    wide = "Directions: choose the one best answer to each question, and mark it on the answer sheet with a pencil."
    page = [
        *column(50, 740, [wide, *questions(1, 2)]),
        *column(310, 727, questions(3, 4)),
        *column(50, 560, [wide, *questions(5)]),
        *column(310, 547, questions(6)),
    ]
    expected = [text for _, _, text in page]
    if order == "by row":
        page.sort(key=lambda item: -item[1])
    elif order == "shuffled":
        random.Random(0).shuffle(page)
    assert texts(draw(tmp_path, page)) == expected


def test_options_side_by_side_and_tables_stay_rows(tmp_path):
    left = ["1. Which drug?", "(A) A long course of a drug taken by mouth", "(C) Observation", "Sodium", "Urea", "1. B"]
    right = ["(B) A short course of a drug given by vein", "(D) Surgery", "140 mmol/L", "5 mmol/L", "2. D"]
    page = sorted(column(50, 700, left) + column(310, 687, right), key=lambda item: -item[1])
    assert texts(draw(tmp_path, page)) == [left[0], *map("\t".join, zip(left[1:], right, strict=True))]


def test_a_key_grid_drawn_column_by_column_is_read_as_rows(tmp_path):
    page = [(50 + 250 * (n // 5), 700 - 13 * (n % 5), f"{n + 1}. {'ABCD'[n % 4]}") for n in range(10)]
    assert texts(draw(tmp_path, [(50, 730, STEM), *page]))[1:3] == ["1. A\t6. B", "2. B\t7. C"]


def test_a_table_beside_a_stem_follows_it(tmp_path):
    stem = ["8. Calculate the share of", "nitrogen in this salt", "by mass."]
    page = column(50, 700, [*stem, "(A) 10.8"]) + column(200, 700, ["Molar mass", "162.2"])
    assert texts(draw(tmp_path, page)) == [*stem, "Molar mass", "162.2", "(A) 10.8"]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([plain("7 x 10"), script("9", 4), plain(" per litre")], "7 x 10⁹ per litre"),
        ([plain("H"), script("2", -2), plain("O and SO"), script("4", -2), script("2-", 4)], "H₂O and SO₄²⁻"),
        ([script("131", 4), plain("I decays")], "¹³¹I decays"),
        ([plain("rate e"), script("-kt", 4)], "rate e^(-kt)"),
        ([plain("the 2"), script("nd", 4), plain(" HbA"), script("1c", -2)], "the 2nd HbA1c"),
    ],
)
def test_exponents_and_indices_are_kept(tmp_path, runs, expected):
    assert texts(draw(tmp_path, [(50, 720, STEM), (50, 700, runs)]))[1:] == [expected]


def test_a_fraction_on_two_levels_is_a_fault(tmp_path):
    page = [(50, 730, STEM), (50, 700, "(A) K ="), (88, 706, "2[CO]"), (88, 694, "[CO2]")]
    assert [bool(line.fault) for line in read_pdf(draw(tmp_path, page))][:2] == [False, True]


def test_symbol_font_codes_become_letters_and_unknown_signs_are_marked():
    assert decode_signs("\uf062\uf0b3\uf06d\uf0ae\uf0b0\uf0e5", font_named(b"ABCDEF+SymbolMT"), False) == "β≥μ→°∑"
    assert decode_signs("\uf0a7 ", font_named(b"Wingdings"), True) == "• "
    assert decode_signs("b", font_named(b"MathematicalPi-One"), False) == "\ufffd"


def test_a_character_without_a_meaning_is_a_fault_and_a_ligature_is_not(tmp_path):
    path = draw(tmp_path, column(50, 700, [STEM, "atrial @brillation", "5 ~g"]), pageCompression=0)
    encoding = b"/Encoding << /Differences [64 /fi 126 /uniE123] >>"
    path.write_bytes(path.read_bytes().replace(b"/Encoding /WinAnsiEncoding", encoding))
    _, ligature, unknown = read_pdf(path)
    assert (ligature.text, ligature.fault) == ("atrial fibrillation", "")
    assert "Unicode" in unknown.fault


def test_bold_gaps_wrapping_indent_and_hyphens_are_noted(tmp_path):
    page = column(50, 700, ["A patient has had a fever for a week and comes back for a follow-", "up visit.", "Why?"])
    first, second, _, option = read_pdf(
        draw(tmp_path, [*page, (70, 640, [plain("(B) "), plain("Gout", "Helvetica-Bold")])])
    )
    assert first.text.endswith("follow-")
    assert (first.is_wrapped, second.is_wrapped, second.after_gap, option.after_gap) == (True, False, False, True)
    assert [option.text[start:stop] for start, stop in option.marked] == ["Gout"]
    assert round(option.indent) == 4


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        (lambda canvas: canvas.drawImage(PHOTO, 80, 560, 100, 100), [STEM]),
        (lambda canvas: canvas.bezier(80, 560, 100, 660, 150, 660, 180, 560), [STEM]),
        (lambda canvas: canvas.grid([50, 100, 150], [560, 600, 640]), []),
        (lambda canvas: canvas.roundRect(40, 480, 400, 240, 6), []),
        (lambda canvas: canvas.circle(40, 503, 4), []),
        (lambda canvas: canvas.drawImage(PHOTO, 50, 790, 40, 40), []),
    ],
    ids=["photo", "curve", "table borders", "frame", "circle to fill in", "logo"],
)
def test_pictures_are_noted_and_decoration_is_not(tmp_path, drawing, expected):
    lines = read_pdf(draw(tmp_path, [(50, 700, STEM), drawing, (50, 500, "(A) Gout")]))
    assert [line.text for line in lines if line.has_picture] == expected


def test_scanned_pages_are_named(tmp_path):
    scan = [lambda canvas: canvas.drawImage(PHOTO, 0, 0, 595, 842)]
    with pytest.raises(UsageError, match="Run OCR"):
        read_pdf(draw(tmp_path, scan, scan))
    lines = read_lines(TextFile(draw(tmp_path, [(50, 700, STEM)], scan, scan)))
    assert [(line.page, line.fault) for line in lines[1:]] == [(2, SCANNED), (3, SCANNED)]
    assert "next page" in lines[0].fault


def box(colour, *place):
    def fill(canvas):
        canvas.saveState()
        canvas.setFillColor(colour)
        canvas.rect(*place, stroke=0, fill=1)
        canvas.restoreState()

    return fill


def marked(path):
    return [line.text[start:stop] for line in read_pdf(path) for start, stop in line.marked]


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        (lambda canvas: canvas.highlightAnnotation("", (65, 670, 93, 684)), ["Illness"]),
        (box("#e2efda", 65, 671, 30, 12), ["Illness"]),
        (box("yellow", 40, 671, 400, 12), ["(B) Illness"]),
        (box("black", 65, 672, 30, 0.5), ["Illness"]),
        (box("black", 40, 672, 400, 0.5), []),
        (box("#eeeeee", 40, 671, 400, 12), []),
        (box("yellow", 40, 600, 400, 120), []),
    ],
    ids=["annotation", "pale box", "shaded row", "underline", "table border", "grey stripe", "panel"],
)
def test_highlights_and_underlines_mark_their_words_only(tmp_path, drawing, expected):
    page = [drawing, *column(50, 700, [STEM, "(A) Gout", "(B) Illness", "(C) Rash"])]
    assert marked(draw(tmp_path, page)) == expected


@pytest.mark.parametrize("usual", ["black", "navy"])
def test_a_colour_marks_text_unless_the_page_is_printed_in_it(tmp_path, usual):
    page = [lambda canvas: canvas.setFillColor(usual), *column(50, 700, [STEM, "(A) Gout"])]
    page += [lambda canvas: canvas.setFillColor("red"), (50, 674, "(B) Rash")]
    assert marked(draw(tmp_path, page)) == ["(B) Rash"]


def test_a_watermark_on_some_pages_is_no_picture_but_a_figure_on_them_is(tmp_path):
    def letter(y):
        return lambda canvas: canvas.bezier(80, y, 100, y + 40, 120, y + 40, 140, y)

    text = [(50, 700, STEM), (50, 300, "(A) Gout")]
    stamped = [*text, letter(690), letter(600)]
    lines = read_pdf(draw(tmp_path, stamped, [*stamped, letter(400)], stamped, *[text] * 5))
    assert [line.page for line in lines if line.has_picture] == [2]


def test_a_narrow_column_of_keys_follows_the_questions_beside_it(tmp_path):
    keys = [f"{number}. B" for number in range(1, 9)]
    page = [*column(50, 700, questions(1, 2)), *column(310, 700, keys)]
    assert texts(draw(tmp_path, page)) == [*questions(1, 2), *keys]


def test_encrypted_broken_and_overlong_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match=r"paper\.pdf is encrypted"):
        read_pdf(draw(tmp_path, [(50, 700, STEM)], encrypt="secret"))
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.4 cut off")
    with pytest.raises(UsageError, match="cannot be read as a PDF"):
        read_pdf(tmp_path / "paper.pdf")
    monkeypatch.setattr(pdf, "MAX_PAGES", 1)
    with pytest.raises(UsageError, match="has 2 pages"):
        read_pdf(draw(tmp_path, [], []))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 60)), unique=True, max_size=40))
def test_no_layout_loses_or_repeats_a_word(tmp_path_factory, places):
    page = [(50, 820, STEM), *((30 + 90 * x, 800 - 13 * y, f"{x}. at{x} row{y} end") for x, y in places)]
    words = " ".join(texts(draw(tmp_path_factory.mktemp("pdf"), page))).split()
    assert sorted(words) == sorted(word for _, _, text in page for word in text.split())


def without_headers(pages):
    lines = [Line(text, number) for number, page in enumerate(pages, 1) for text in page]
    return [line.text for line in strip_page_headers(lines)]


def test_headers_footers_and_page_numbers_are_removed():
    pages = [[f"Page {n + 6} Finals 2020", "Renal Medicine", *questions(n + 1), f"- {n} -"] for n in range(1, 5)]
    assert without_headers(pages) == questions(2, 3, 4, 5)


@pytest.mark.parametrize(
    "line", ["Answer: A", "(Answer E)", "(D) None of these", "What is the diagnosis?", "True", "Question {n}", "{n}. B"]
)
def test_a_question_option_or_key_that_recurs_is_kept(line):
    pages = [[line.format(n=n), f"body {'x' * n}", line.format(n=n)] for n in range(1, 7)]
    assert without_headers(pages) == [text for page in pages for text in page]


def test_a_number_out_of_step_with_the_pages_and_the_heading_that_headers_repeat_are_kept():
    pages = [["Chapter 2: Lungs", *questions(n), result] for n, result in ((1, "140"), (2, "140"), (3, "5"))]
    assert without_headers(pages) == pages[0] + pages[1][1:] + pages[2][1:]


def test_a_page_printed_on_its_side_keeps_its_lines(tmp_path):
    page = [lambda canvas: canvas.rotate(90), (50, -100, STEM), (50, -120, [plain("(A) "), plain("Gout", "Courier")])]
    assert texts(draw(tmp_path, page)) == [STEM, "(A) Gout"]


def test_the_stretched_spaces_of_a_justified_line_are_no_cells(tmp_path):
    def justify(canvas):
        for at, row in enumerate(["1. A hydrometer", *["is one of the things that we use"] * 3]):
            spare = 145 - canvas.stringWidth(row, "Helvetica", 10)
            canvas.setFont("Helvetica", 10)
            canvas.drawString(72, 700 - 13 * at, row, wordSpace=spare / row.count(" "))

    lines = read_pdf(draw(tmp_path, [justify, (72, 640, "heat"), (140, 640, "light")]))
    assert (lines[0].text, lines[-1].text) == ("1. A hydrometer", "heat\tlight")


def test_an_answer_at_the_top_of_two_pages_is_no_header():
    lines = [Line(text, page) for page in (1, 2) for text in ("Answer (4)", f"{page}. Which one?")]
    assert strip_page_headers(lines) == lines


def test_words_private_bullet_is_a_bullet_only_at_the_start_of_a_line():
    assert with_bullet("\uf0b7 A. 2 \uf0b7 3") == "• A. 2 \uf0b7 3"


@pytest.mark.parametrize(("left", "expected"), [(50, 0), (130, 6)])
def test_small_pictures_are_bullets_only_where_they_open_lines(tmp_path, left, expected):
    def icon(y):
        return lambda canvas: canvas.drawImage(PHOTO, left, y - 3, 14, 14)

    page = [item for y in range(700, 400, -50) for item in (icon(y), (70, y, f"Name sign {y}"))]
    assert sum(line.has_picture for line in read_pdf(draw(tmp_path, page))) == expected
