"""Put each answered question into the released row's shape."""

from datasets import Features, Json, List, Value

from ...core import Outcome, Row, Step
from ..settings import KnowledgeSettings

TEXT = Value("string")
ORIGIN = {"source_dataset": TEXT, "original_question": TEXT, "num_turns": Value("int64"), "question_formatter": TEXT}
# As a list of structs, `messages` would give the other turns a null `reasoning` key.
FEATURES = Features(messages=List(Json()), reasoning=TEXT, category=TEXT, version=TEXT, other_data=ORIGIN)


def assemble_row(row: Row, settings: KnowledgeSettings) -> Outcome:
    question, trace = row["question"], row["trace"]
    return {
        "messages": [
            {"role": "system", "content": settings.persona},
            {"role": "user", "content": question},
            {"role": "assistant", "content": row["answer"]} | ({"reasoning": trace} if trace else {}),
        ],
        "reasoning": row.get("effort", settings.effort) if trace else "none",
        "category": settings.category,
        "version": settings.version,
        "other_data": {
            "source_dataset": settings.source_name or "dataset",
            "original_question": row.get("original_question", question),
            "num_turns": 1,
            "question_formatter": row.get("formatter") if settings.format else None,
        },
    }


assemble = Step("assemble", assemble_row, features=FEATURES, is_stateless=True)
