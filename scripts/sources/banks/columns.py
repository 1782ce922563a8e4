"""The names under which banks keep each part of a question."""

import re

from ...core import UsageError
from ..cells import CASES
from ..choices import LETTERS
from ..record import Record
from ..tables import cell_text


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


STEMS = _names(
    "question question_text question_stem stem prompt questions vignette problem_text qtext questiontext problem "
    "query 問題 問題文 質問 設問 问题 题目 题干 문제 سوال سؤال pregunta pergunta frage domanda вопрос"
)
OTHER_STEMS = ("text", "input")  # looked at only when none of those is there
LEADS = (*CASES, "stem")  # come before the question proper
KEYS = _names(
    "answer_idx answer_index cop correct_key answer_key answerkey key correct_answer correctanswer correct_option "
    "correct_choice right_answer correct answer ans label"
)
# Looked at only when none of those is there, because some of these names have other uses.
OTHER_KEYS = _names(
    "correct_answers correct_answer_num correct_index correctindex answerindex correctoption correct_letter "
    "answer_letter answer_label gold target ra 正解 解答 答え 答案 正确答案 정답 پاسخ جواب respuesta resposta réponse "
    "antwort risposta ответ"
)
EXPLANATIONS = _names("explanation exp rationale explanations reasoning feedback full_answer solution 解説 解析")
CHAPTERS = _names("chapter subject_name subject specialty speciality topic category section")
NUMBERS = _names("question_no question_number q_no no number num")
IDS = _names("source_id id question_id qid q_id")
_KEY_LIKE = re.compile(r"\s*\(?([A-Ja-j]|\d)[.)]?\s*")


def name_columns(records: list[Record]) -> list[Record]:
    """Without a header, as in MMLU: perhaps a number, the question, its options, the key, perhaps an explanation."""
    rows = [[cell_text(cell) for cell in record.fields.values()] for record in records]
    whole = [row for row in rows if row]

    def mostly(at: int, pattern: re.Pattern[str]) -> bool:
        return sum(at < len(row) and bool(pattern.fullmatch(row[at])) for row in whole) * 2 > len(whole)

    width, stem = max(map(len, whole)), int(mostly(0, re.compile(r"\s*\d+\.?\s*")))
    while width > 1 and not any(row[width - 1 :] and row[width - 1].strip() for row in whole):
        width -= 1
    key = width - 2 if not mostly(width - 1, _KEY_LIKE) and mostly(width - 2, _KEY_LIKE) else width - 1
    if key - stem < 3 or mostly(stem, _KEY_LIKE):
        raise UsageError(
            f"{records[0].where}: without a header, the columns must be the question, its options, the key."
        )
    names = ["no"] * stem + ["question", *LETTERS.lower()[: key - stem - 1], "answer", "explanation"]
    return [
        Record(record.where, dict(zip(names, row, strict=False)), record.fault)
        for record, row in zip(records, rows, strict=True)
    ]
