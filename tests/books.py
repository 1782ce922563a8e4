"""Lay questions out as books, in several publishers' styles, as text or PDF."""

import random
import textwrap
from dataclasses import dataclass

from reportlab.pdfgen.canvas import Canvas

from tests.structured_replies import best_option

CHAPTERS = ["Cardiology", "Respiratory Medicine", "Renal Medicine", "Neurology"]
SIGNS = [
    "fever",
    "cough",
    "headache",
    "dizziness",
    "fatigue",
    "nausea",
    "palpitations",
    "weakness",
    "itching",
    "wheeze",
    "thirst",
    "tremor",
]
OPTIONS = [
    *("Aortic stenosis", "E. coli infection", "Asthma", "A beta blocker", "Migraine", "Gout", "C. difficile colitis"),
    *("Furosemide 40 mg", "Observation"),
    "Urgent referral for assessment by a specialist, with imaging of the chest beforehand and blood tests in 2 weeks",
]


@dataclass
class Question:
    stem: str
    options: list[str]
    key: int
    explanation: str


def invent(count, seed=0):
    """Question-shaped filler, with what trips parsers: lists, species names and sentences that end in a number."""
    dice, questions = random.Random(seed), []
    for _ in range(count):
        signs = (f"She has had {dice.choice(SIGNS)} for {dice.randint(2, 30)} days." for _ in range(dice.randint(1, 6)))
        stem = f"A {dice.randint(18, 90)}-year-old woman has a score of {dice.randint(1, 99)}. {' '.join(signs)}"
        items = (f"\n{n}. A history of {dice.choice(SIGNS)}." for n in range(1, dice.choice([1, 1, 3, 6])))
        explanation = (
            f"The {dice.choice(SIGNS)} decides it, as the score is over {dice.randint(1, 99)}.{''.join(items)}"
        )
        options = dice.sample(OPTIONS, dice.choice([4, 5]))
        stem, key = f"{stem} What is the best answer?", dice.randrange(len(options))
        best = options.index(best_option(stem, options))  # so that the simulated solver can find it
        options[key], options[best] = options[best], options[key]
        questions.append(Question(stem, options, key, explanation))
    return questions


@dataclass
class Style:
    answers: str  # where they are: after each `question`, after each `chapter`, or at the end of the `book`
    chapter: str = "Chapter {n}: {title}"
    question: str = "{n}. {stem}"
    option: str = "{A}. {text}"
    answer: str = "{n}. {A}\n{explanation}"
    restarts: bool = True
    header: str = "{title}"
    footer: str = "{page}"


STYLES = {
    "inline": Style("question", answer="Answer: {A}\nExplanation: {explanation}"),
    "by chapter": Style(
        "chapter",
        "Chapter {n}\n{title}",
        option="({a}) {text}",
        answer="{n}. ({a}) {text}\n{explanation}",
        header="{page} Revision Questions for Finals",
        footer="",
    ),
    "at the end": Style(
        "book",
        question="Question {n}\n{stem}",
        option="{A}) {text}",
        answer="{n}. {A} - {explanation}",
        header="Chapter {n}: {title}",
        footer="Page {page}",
    ),
    "numbered options": Style(
        "question",
        "{TITLE}",
        option="{i}. {text}",
        answer="Correct answer: {i}\n{explanation}",
        header="Practice Papers",
        footer="- {page} -",
    ),
    "numbered through": Style(
        "book",
        question="Q{n}. {stem}",
        option="{i}) {text}",
        restarts=False,
        answer="Question {n}\nAnswer: {i}\n{explanation}",
    ),
    "bare keys": Style(
        "chapter", "{title}", answer="{n}. {A} {text}\n{explanation}", header="A Question Book | {page}", footer=""
    ),
    "markdown": Style(
        "question",
        "## {title}",
        "### Question {n}\n\n{stem}\n",
        "- **{A}.** {text}",
        "\n**Answer:** {A}. {text}\n\n{explanation}",
        header="",
        footer="",
    ),
}


def _two(question, options, after=("", ""), end=""):
    """The same two questions in one layout. The answers are Hip, the second option, and Ulna, the third."""
    parts = zip(("Which joint?", "Which bone?"), ("Knee Hip Toe Jaw", "Rib Femur Ulna Tibia"), after, strict=True)
    blocks = (
        f"{question.format(n=n, stem=stem)}{options.format(*texts.split())}\n{key}\n"
        for n, (stem, texts, key) in enumerate(parts, 1)
    )
    return "\n".join([*blocks, end])


NUMBERED, LETTERED, KEYS = "{n}. {stem}\n", "A. {}\nB. {}\nC. {}\nD. {}", "Answers\n1. B\n2. C"
LAYOUTS = {
    "options on the stem's line": _two("{n}) {stem} ", "a) {} b) {} c) {} d) {}", ("Ans: b", "Ans. (c)")),
    "options down two columns": _two(NUMBERED, "a. {0}\tc. {2}\nb. {1}\td. {3}", ("ANS: B\tPTS: 1", "ANS: C")),
    "two options a line": _two(NUMBERED, "A. {} B. {}\nC. {} D. {}", end="Answers: 1-B, 2-C"),
    "exam board": _two("{n} {stem}\n", "A {}\nB {}\nC {}\nD {}", end="Mark Scheme\n1\tB\t1\n2\tC\t1"),
    "certification": _two("QUESTION NO: {n}\n{stem}\n", LETTERED, ("Correct Answer: B", "Suggested Answer: C")),
    "numbers in brackets": _two("Q.{n} {stem}\n", "(1) {} (2) {}\n(3) {} (4) {}", end="Answer Key\n1. (2) 2. (3)"),
    "two-row grid": _two(NUMBERED, LETTERED, end="Key\nQuestion\t1\t2\nAnswer\tB\tC"),
    "keys by position": _two("{stem}\n", LETTERED, end=KEYS),
    "keys without numbers": _two(NUMBERED, LETTERED, end="Answers\nB\nC"),
    "keys in sentences": _two(
        NUMBERED, LETTERED, end="Answers\nQUESTION 1\nChoice B is correct. It is.\nQUESTION 2\nC is the best answer."
    ),
    "keys in words": _two(NUMBERED, LETTERED, end="Answers\n1. Hip\n2. Ulna"),
    "every number is 1": _two("1. {stem}\n", LETTERED, ("Answer: B", "Answer: C")),
    "each option discussed": _two(
        NUMBERED, LETTERED, ("Answer: B\nA. Wrong.\nB. Correct.\nC. Wrong.", "Answer: C\nA. Wrong.\nB. Wrong.")
    ),
    "printed again with keys": _two(NUMBERED, LETTERED, end="Answers\n")
    + _two(NUMBERED, LETTERED, ("Answer: B", "Answer: C")),
    "asterisks": _two(NUMBERED, LETTERED).replace("Hip", "Hip*").replace("Ulna", "Ulna *"),
    "markdown bold": _two(NUMBERED, "- A) {}\n- B) {}\n- C) {}").replace("Hip", "**Hip**").replace("Ulna", "**Ulna**"),
    "markdown boxes": _two("#### Q{n}. {stem}\n\n", "- [ ] {}\n- [ ] {}\n- [ ] {}")
    .replace("[ ] Hip", "[x] Hip")
    .replace("[ ] Ulna", "[x] Ulna"),
    "markdown bullets": _two("### {stem}\n\n", "- {}\n- {}\n- {}\n", ("**Answer:** Hip", "**Answer:** Ulna")),
    "markdown table of keys": _two(NUMBERED, LETTERED, end="## Answers\n\n|Q|Key|\n|-|-|\n|1|B|\n|2|C|"),
    "japanese": _two("問{n} {stem}\n", "ア {}\nイ {}\nウ {}\nエ {}", ("正解：イ", "正解：ウ")),
    "persian": _two("{n}- {stem}\n", "الف) {}\nب) {}\nج) {}\nد) {}", ("پاسخ: ب", "پاسخ: ج")),
}


def lay_out(questions, style, width=88, height=46):
    """The book's pages. Chapters start on a new page, which has no running header."""
    size, sections, at_end = -(-len(questions) // len(CHAPTERS)), [], []
    for index, title in enumerate(CHAPTERS):
        names = {"n": index + 1, "title": title, "TITLE": title.upper()}
        asked, answered = [], []
        for n, question in enumerate(questions[index * size :][:size], 1 if style.restarts else index * size + 1):
            marks = [
                {"A": "ABCDE"[at], "a": "abcde"[at], "i": at + 1, "text": text}
                for at, text in enumerate(question.options)
            ]
            answer = style.answer.format(n=n, explanation=question.explanation, **marks[question.key])
            asked += [style.question.format(n=n, stem=question.stem), *(style.option.format(**mark) for mark in marks)]
            (asked if style.answers == "question" else answered).append(answer)
            asked.append("")
        heading = style.chapter.format(**names)
        sections.append((names, [heading, "", *asked, *(["Answers", *answered] if style.answers == "chapter" else [])]))
        if style.answers == "book":
            at_end.append((names, [*(["Answers and Explanations"] if not index else []), heading, *answered]))
    pages = ["Single Best Answers\nAn invented book for testing a parser"]
    for names, blocks in sections + at_end:
        lines = [line for block in blocks for part in block.split("\n") for line in textwrap.wrap(part, width) or [""]]
        for start in range(0, len(lines), height):
            header, footer = (part.format(page=len(pages) + 1, **names) for part in (style.header, style.footer))
            pages.append("\n".join([header if start else "", *lines[start : start + height], footer]))
    return pages


def write_book(path, pages, page_break="\n\f"):
    if path.suffix != ".pdf":
        path.write_text(page_break.join(pages))
        return path
    canvas = Canvas(str(path))
    for page in pages:
        text = canvas.beginText(50, 800)
        text.setFont("Helvetica", 10, 14)
        text.textLines(page)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return path
