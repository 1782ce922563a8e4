"""Have a second model mark each answer, and ask for a new one where it falls short."""

from collections.abc import Sequence

from ..errors import Rejected
from ..judging import Judge, Rubric, make_until_accepted
from ..llm.chat import LLM
from ..recipe import Outcome
from ..release.layout import Row
from .answer import answer
from .settings import KnowledgeSettings

RUBRIC = Rubric(correctness=0.7, follows_trace=0.3)


async def judge(row: Row, llm: LLM, settings: KnowledgeSettings) -> Outcome:
    async def make(critiques: Sequence[str]) -> Row:
        return await answer(row, llm, settings, critiques) if critiques else {}

    def show(draft: Row) -> Row:
        return {name: (row | draft)[name] for name in ("question", "trace", "answer")}

    marker = Judge(settings.judge, settings.judge_prompt, RUBRIC, settings.min_score, settings.drafts)
    verdict = await make_until_accepted(llm, marker, make, show)
    marks = {"score": verdict.final_score, **verdict.scores, "model": verdict.model}
    fields = verdict.draft | {f"judge_{name}": mark for name, mark in marks.items()}
    return fields if verdict.accepted else Rejected("failed_judging", verdict.feedback[:500], fields)
