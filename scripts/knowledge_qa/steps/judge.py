"""Have a second model mark each answer, and ask for a new one where it falls short."""

from collections.abc import Sequence

from datasets import Features, Value

from ...core import Outcome, Rejected, Row, Step
from ...llm.chat import LLM
from ...steps.judging import Judge, Rubric, make_until_accepted
from ..layout import SCORES
from ..settings import KnowledgeSettings
from .answer import FEATURES as ANSWER
from .answer import INPUTS, answer_row

RUBRIC = Rubric(correctness=0.7, follows_trace=0.3)
FEATURES = Features(ANSWER | {name: Value(dtype) for name, dtype in SCORES.items()}, judge_model=Value("string"))


async def judge_row(row: Row, llm: LLM, settings: KnowledgeSettings) -> Outcome:
    async def make(critiques: Sequence[str]) -> Row:
        return await answer_row(row, llm, settings, critiques) if critiques else {}

    def show(draft: Row) -> Row:
        return {name: (row | draft)[name] for name in ("question", "trace", "answer")}

    prompt = settings.judge_prompt.replace("{persona}", settings.persona)
    marker = Judge(settings.judge, prompt, RUBRIC, settings.min_score, settings.drafts)
    verdict = await make_until_accepted(llm, marker, make, show)
    marks = {"score": verdict.final_score, **verdict.scores, "model": verdict.model}
    fields = verdict.draft | {f"judge_{name}": mark for name, mark in marks.items()}
    return fields if verdict.accepted else Rejected("failed_judging", verdict.feedback[:500], fields)


judge = Step("judge", judge_row, features=FEATURES, input_columns=[*INPUTS, *ANSWER])
