"""What the simulated provider says as a writer, a solver, a translator or a judge."""

import random
import re
import zlib
from functools import cache

import rowsmith
from rowsmith.core.paths import EXAMPLES
from tests.persian import persianize

OPENINGS = ("You write rationales", "You translate", "You assess", "You answer single-best-answer")
FIRST_SENTENCES = [
    "The pattern of this illness points to {}.",
    "Taken together, the findings favour {}.",
    "The whole picture is explained by {}.",
    "The course described is typical of {}.",
]
SENTENCES = [
    "The time over which the complaints developed fits the mechanism well.",
    "Age is an important guide here, and it supports the same conclusion.",
    "The leading symptom reflects inflammation of the affected tissue.",
    "Prompt recognition matters, because delay brings lasting damage.",
    "The associated complaints arise from the same underlying process.",
    "Guidelines give this the greatest weight in such a presentation.",
    "The history carries more weight than any single measurement does.",
    "Examination findings of this kind follow directly from the cause.",
    "Treatment aimed at the cause usually settles the symptoms quickly.",
    "Clinical experience shows this to be a familiar course of events.",
]
# Other languages are the Persian in other letters, so the solver can tell a text by the lengths of its words.
LETTERS = {
    "Arabic": str.maketrans("پچژگکی", "بجزغكي"),
    "Spanish": {letter: "áéíóúñü"[letter % 7] for letter in range(ord("ء"), ord("ی") + 1)},
}
_taught = {}


def teach(stem, right_option):
    """Tell the solver the answer to a question that `tests.books.invent` did not make."""
    _taught[_shape(stem)] = _shape(right_option)


def best_option(stem, options):
    """The solver's choice: what it was taught, or else one that follows from the texts in any order or language."""
    known = _taught.get(_shape(stem)) or _example_answers().get(_shape(stem))
    return min(options, key=lambda text: (_shape(text) != known, _dice(_shape(stem), _shape(text)).random()))


def structured_reply(system, task, faulty=False, is_retry=False):
    """With `faulty`, about one first draft in ten is clumsy and fails the judge, and the solver errs as often."""
    if "words" in task:
        rationales = {letter: _rationale(task, letter) for letter in task["words"]}
        return {"source_check": "sound", "concern": "", "rationales": rationales}
    if "stem" in task:
        return _translate(system, task, faulty and not is_retry and _dice(task["stem"]).random() < 0.1)
    if "options" in task:
        return _solve(task, faulty and _dice("solver", task["question"]).random() < 0.1)
    return _judge(system, task, faulty)


def _rationale(task, letter):
    dice = _dice(task["question"], task["options"][letter])
    opening = dice.choice(FIRST_SENTENCES).format(" ".join(task["options"][letter].split()[:3]).strip(".,"))

    return " ".join([opening, *dice.sample(SENTENCES, 4)])


def _translate(system, task, is_clumsy):
    language = re.search(r"from English into (\w+)", system)
    letters = LETTERS.get(language and language[1], {})
    groups = {
        name: {key: persianize(text).translate(letters) for key, text in task[name].items()}
        for name in ("options", "rationales")
    }
    stem = persianize(task["stem"]).translate(letters)
    return {"stem": stem.replace(" ", " - ", 1) if is_clumsy else stem, **groups}


def _solve(task, is_wrong):
    best = best_option(task["question"], task["options"].values())
    answer = next(letter for letter, text in task["options"].items() if (text == best) != is_wrong)
    return {"reasoning": "The history and the findings fit this best.", "answer": answer}


def _judge(system, task, faulty):
    if "english" in task:
        english, translated = (parts["stem"] for name, parts in task.items() if name != "glossary")
        fails = faulty and translated.count(" - ") > english.count(" - ")
    else:
        fails = faulty and _dice(task).random() < 0.1
    names = re.findall(r"^- (\w+): ", system, re.MULTILINE)
    scores = {name: 3 if fails else 4 if name == "fluency" else 5 for name in names}
    return {"critical_errors": [], "feedback": "The opening is clumsy." if fails else "No fault found.", **scores}


@cache
def _example_answers():
    rows = [row for row in rowsmith.inspect("medical-sba", EXAMPLES / "medical-sba/book.md") if isinstance(row, dict)]
    return {_shape(row["stem"]): _shape(row["options"][row["correct_key"]]) for row in rows}


def _shape(text):
    return tuple(word if word.isdigit() else len(word) for word in re.findall(r"\w+", persianize(text)))


def _dice(*parts):
    return random.Random(zlib.crc32(repr(parts).encode()))
