import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsmith.core import UsageError
from rowsmith.sources.decode import TextFile
from rowsmith.sources.documents import read_lines
from rowsmith.sources.documents.gift import read_gift
from rowsmith.sources.documents.html_text import CODE_INDENT
from rowsmith.sources.documents.markdown import read_markdown


def read(path, text):
    path.write_text(text, encoding="utf-8")
    return read_lines(TextFile(path))


def texts(lines):
    return [line.text for line in lines]


def marked(lines):
    return [line.text[start:stop] for line in lines for start, stop in line.marked]


def test_plain_text_keeps_its_pages_gaps_and_indents(tmp_path):
    lines = read(tmp_path / "a.txt", "1. Is **x** ____?\n  A. Yes\n\nB. No\n\fAnswer: A\n")
    assert [(line.text, line.page, line.number, line.after_gap, line.indent) for line in lines] == [
        ("1. Is **x** ____?", 1, 1, False, 0),
        ("A. Yes", 1, 2, False, 2),
        ("B. No", 1, 4, True, 0),
        ("Answer: A", 2, 5, False, 0),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The (____) makes ____, and ___.",
        "5 * 3 and 5*3*2 and 2**3**4",
        "a_b_c, <5 mg, List<String> and a<b and c>d",
        "*B. Radial\nC. Ulnar*2",
        "A. Median\n* B. Radial\nC. Ulnar",
        "B. Radial *",
        "1. >5 mg\n2. ____\n7. [Na](mmol)",
        "[B]: Radial",
        r"$a_1 * b_2 \, c*d$",
        "A. <p>",
    ],
)
def test_markdown_keeps_what_only_looks_like_markup(text):
    assert texts(read_markdown(text)) == text.split("\n")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1. a\n1. b\n   - A. c\n   - [x] d\n   - e", ["1. a", "2. b", "A. c", "[x] d", "- e"]),
        ("7 &times; 10<sup>9</sup> H<sub>2</sub>O e<sup>kt</sup><br>2<sup>nd</sup>", ["7 × 10⁹ H₂O e^(kt)", "2nd"]),
        ("<details><summary>Answer</summary>\n- B. x\n</details>", ["Answer", "B. x"]),
        ("> [*E. coli*](https://example.org) `a<T>`\n\n<!-- a\n\nnote -->", ["E. coli a<T>"]),
        ("| Q | Key |\n|---|---|\n| 1 | B |", ["Q\tKey", "1\tB"]),
        ("<table>\n<tr>\n<td>1</td>\n<td>B</td>\n</tr>\n</table>", ["1\tB"]),
        ('<ol type="A">\n<li>x</li>\n<li>y</li>\n</ol>', ["A. x", "B. y"]),
    ],
)
def test_markdown_is_read_as_printed(text, printed):
    assert texts(read_markdown(text)) == printed


def test_markdown_tells_bold_headings_pictures_and_code():
    lines = read_markdown("## Arm\n\n**Answer:**B <b>x</b> *y*\n---\n![](a.png)\n\n```\n# 1. no\n  A. **no**\n```")
    assert marked(lines) == ["Answer:", "x"]
    assert [(line.heading, line.has_picture) for line in lines[:2]] == [(2, False), (0, True)]
    assert [(line.text, line.indent - CODE_INDENT, line.number) for line in lines[2:]] == [
        ("# 1. no", 0, 8),
        ("A. **no**", 2, 9),
    ]


PIECES = [*"*_`<>[]()\n\t#|{}=~%:\\$&a1 ", "**", "1. ", "- ", "```", "<b>", "</b>", "<sup>", "</sup>", "<![", "<br>"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_single_lines_with_marks_inside_them(text):
    for line in read_markdown(text) + read_gift(text):
        assert line.text.strip()
        assert "\n" not in line.text
        assert all(0 <= start < stop <= len(line.text) for start, stop in line.marked)


GIFT = r"""// a comment
$CATEGORY: top/Arm

::Name::[html]<p>Is 2 \= 10<sup>1</sup>?</p>{~%50%Nearly =No#It is 10. ####Count.}

The {~liver =pancreas} makes
insulin.

Bile is blue.{F}

Pick two.{~%50%x ~%-100%y ~%50%z}

How many?{#4}
"""


@pytest.mark.parametrize("name", ["a.gift", "a.txt"])
def test_gift_becomes_an_ordinary_paper(tmp_path, name):
    lines = read(tmp_path / name, GIFT)
    assert texts(lines) == [
        *("Arm", "1. Is 2 = 10¹?", "A. Nearly", "B. No", "Answer: B", "Explanation: It is 10. Count."),
        *("2. The _____ makes insulin.", "A. liver", "B. pancreas", "Answer: B"),
        *("3. Bile is blue.", "A. True", "B. False", "Answer: B"),
        *("4. Pick two.", "A. x", "B. y", "C. z", "Answer: A, C", "5. How many?"),
    ]
    assert lines[0].heading
    assert [line.number for line in lines if line.fault] == [13]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def in_list(list_id, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def level(depth, style, text):
    values = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/>'
    return f'<w:lvl w:ilvl="{depth}">{values}</w:lvl>'


def read_word(tmp_path, body, numbering="", styles=""):
    document = docx.Document()
    holders = (document.element.body, document.part.numbering_part.element, document.styles.element)
    for holder, xml in zip(holders, (body, numbering, styles), strict=True):
        holder.extend(parse_xml(f"<w:x {nsdecls('w', 'm', 'wp')}>{xml}</w:x>"))
    document.save(tmp_path / "a.docx")
    return read_lines(TextFile(tmp_path / "a.docx"))


def test_word_numbers_lists_as_it_prints_them(tmp_path):
    levels = level(0, "decimal", "%1.") + level(1, "upperLetter", "(%2)") + level(2, "lowerRoman", "%1.%3")
    link = '<w:abstractNumId w:val="90"/>'
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
    numbering += f'<w:num w:numId="90">{link}</w:num><w:num w:numId="91">{link}{restart}</w:num>'
    styles = f'<w:style w:styleId="Q"><w:pPr>{in_list(90)}</w:pPr></w:style>'
    styled = '<w:pStyle w:val="Q"/>'
    items = [styled, in_list(90, 1), in_list(90, 1), in_list(90, 2), styled + in_list(0), styled, in_list(90, 1)]
    body = "".join(paragraph(run("x"), item) for item in [*items, in_list(91), in_list(91)])
    printed = ["1. x", "(A) x", "(B) x", "1.i x", "x", "2. x", "(A) x", "7. x", "8. x"]
    assert texts(read_word(tmp_path, body, numbering, styles)) == printed


HALF = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
SYMBOL = '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'


@pytest.mark.parametrize(
    ("content", "printed"),
    [
        (run("10") + run("9", '<w:vertAlign w:val="superscript"/>') + "<w:r><w:br/></w:r>" + run("x"), ["10⁹", "x"]),
        (SYMBOL + run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), ["≥5 μg"]),
        (f"<w:del>{run('old')}</w:del><w:ins>{run('new')}</w:ins>{run('hidden', '<w:vanish/>')}", ["new"]),
        (f"<m:oMath>{HALF}</m:oMath>", ["(a+b)/2"]),
    ],
)
def test_word_text_is_read_as_printed(tmp_path, content, printed):
    assert texts(read_word(tmp_path, paragraph(content))) == printed


@pytest.mark.parametrize(
    "content", ["<m:oMath><m:m/></m:oMath>", SYMBOL.replace("Symbol", "Webdings"), run("B", "<w:strike/>")]
)
def test_word_text_that_cannot_be_read_is_a_fault(tmp_path, content):
    assert read_word(tmp_path, paragraph(run("Is ") + content))[0].fault


def test_word_marks_survive_in_a_table_row(tmp_path):
    styles = ["<w:b/>", '<w:b w:val="0"/>', '<w:color w:val="FF0000"/>', '<w:color w:val="212529"/>', "<w:u/>"]
    cells = "".join(f"<w:tc>{paragraph(run(index, style))}</w:tc>" for index, style in enumerate(styles))
    lines = read_word(tmp_path, f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>")
    assert (texts(lines), marked(lines)) == (["0\t1\t2\t3\t4"], ["0", "2", "4"])


@pytest.mark.parametrize(("height", "is_picture"), [(900_000, True), (1270, False)])
def test_a_word_drawing_is_a_picture_unless_it_is_a_rule(tmp_path, height, is_picture):
    drawing = f'<w:r><w:drawing><wp:inline><wp:extent cx="900000" cy="{height}"/></wp:inline></w:drawing></w:r>'
    [line] = read_word(tmp_path, paragraph(run("Arm"), '<w:pStyle w:val="Heading2"/>') + paragraph(drawing))
    assert (line.heading, line.has_picture) == (2, is_picture)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.docx", b"\xd0\xcf\x11\xe0", "password"), ("a.docx", b"PK", "cannot be read")],
)
def test_a_file_that_is_no_docx_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_lines(TextFile(tmp_path / name))


def test_a_docx_that_unpacks_to_too_much_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(101_000_000))
    with pytest.raises(UsageError, match="100 times"):
        read_lines(TextFile(tmp_path / "a.docx"))


@pytest.mark.parametrize("holder", ["run", "paragraph", "cell"])
def test_pale_shading_in_word_marks_text(tmp_path, holder):
    document = docx.Document()
    document.add_paragraph("A. Gout")
    cell = document.add_table(1, 1).cell(0, 0)
    run = cell.paragraphs[0].add_run("B. Rash").element
    paragraph = run.getparent()
    add = {
        "run": run.get_or_add_rPr,
        "paragraph": paragraph.get_or_add_pPr,
        "cell": paragraph.getparent().get_or_add_tcPr,
    }
    add[holder]().append(docx.oxml.OxmlElement("w:shd", {docx.oxml.ns.qn("w:fill"): "E2EFDA"}))
    document.save(tmp_path / "paper.docx")
    assert [line.marked for line in read_lines(TextFile(tmp_path / "paper.docx"))] == [(), ((0, 7),)]
