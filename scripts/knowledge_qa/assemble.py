"""Put each answered question into the released row's shape, and measure the release for its card."""

from ..paths import CARDS, SCHEMAS
from ..recipe import Outcome
from ..release.card import spread
from ..release.layout import Layout, Reader, Row
from ..text.duplicates import fold
from .settings import EFFORTS, KnowledgeSettings

SCORES = {"judge_score": "float64", "judge_correctness": "int64", "judge_follows_trace": "int64"}


def assemble(row: Row, settings: KnowledgeSettings) -> Outcome:
    question, answer, trace = row["question"], row.pop("answer"), row.pop("trace")
    finished = {
        "messages": [
            {"role": "system", "content": settings.persona},
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer} | ({"reasoning": trace} if trace else {}),
        ],
        "reasoning": row["effort"] if trace else "none",
        "generator": row["generator"],
        "category": settings.category,
        "version": settings.version,
        "other_data": {
            "source_dataset": settings.source_name,
            "original_question": row["original_question"],
            "num_turns": 1,
            "question_formatter": row.get("formatter"),
        },
    }
    return {"rows": [finished]}


def _figures(read: Reader) -> Row:
    measured = [
        (
            row["reasoning"],
            len(row["messages"][1]["content"]),
            len(row["messages"][2]["content"]),
            len(row["messages"][2].get("reasoning", "")),
            provenance["trace_tokens"],
        )
        for row, provenance in zip(read("default"), read("provenance"), strict=True)
    ]
    by_effort = {effort: [row for row in measured if row[0] == effort] for effort in (*EFFORTS, "none")}
    return {
        "scores": {name: spread(row[name] for row in read("provenance")) for name in SCORES},
        "lengths": {
            name: spread(row[at] for row in measured) for at, name in enumerate(("question", "answer", "trace"), 1)
        },
        "efforts": {
            effort: {"chars": spread(row[3] for row in rows), "tokens": spread(row[4] for row in rows)}
            for effort, rows in by_effort.items()
            if rows
        },
    }


LAYOUT = Layout(
    schema_path=SCHEMAS / "knowledge-qa.json",
    card_path=CARDS / "knowledge-qa.md.jinja",
    identity=lambda row: fold(row["messages"][1]["content"]),
    figures=_figures,
    provenance={"trace_tokens": "int64", **SCORES, "judge_model": "string"},
    metadata={
        "pretty_name": "Knowledge QA",
        "task_categories": ["text-generation", "question-answering"],
        "tags": ["synthetic", "reasoning", "sft", "rowsmith"],
    },
)
