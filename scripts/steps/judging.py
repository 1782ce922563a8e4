"""Make a draft, have it judged, and redo it with the critique: the loop that both recipes share."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson

from ..core import Rejected, Role, Schema
from ..core.schema import strict_object
from ..llm.chat import LLM

D = TypeVar("D")
TOP_SCORE = 5


class Rubric:
    """What a judge scores, and each score's weight. The judge gives marks; code decides what they come to."""

    def __init__(self, **weights: float) -> None:
        self.weights = weights
        scores = {name: {"type": "integer", "minimum": 0, "maximum": TOP_SCORE} for name in weights}
        errors = {"type": "array", "items": {"type": "string"}}
        self.schema = Schema(strict_object(critical_errors=errors, feedback={"type": "string"}, **scores))

    def final_score(self, scores: dict[str, int]) -> float:
        weighted = sum(scores[name] * weight for name, weight in self.weights.items())
        return round(100 * weighted / sum(self.weights.values()) / TOP_SCORE, 1)


@dataclass(frozen=True)
class Judge:
    role: Role
    prompt: str
    rubric: Rubric
    min_score: float
    drafts: int


@dataclass(frozen=True)
class Verdict(Generic[D]):
    draft: D
    drafts: int
    accepted: bool
    final_score: float
    scores: dict[str, int]
    feedback: str
    model: str
    failed_checks: list[str]  # reason codes; `critical_error` is the judge's
    failure_details: list[str]  # what each failed check found, and where


async def make_until_accepted(
    llm: LLM,
    judge: Judge,
    make: Callable[[Sequence[str]], Awaitable[D]],
    show: Callable[[D], dict[str, Any]],
    check: Callable[[D], list[tuple[str, str]]] = lambda draft: [],
) -> Verdict[D]:
    """Return the verdict on the first accepted draft, or else on the last.

    `make` takes the critiques so far, `show` gives what the judge reads, and `check` gives `(reason code, detail)`.
    """
    critiques: list[str] = []
    draft = await make(critiques)
    while True:
        failures, is_last = check(draft), len(critiques) + 1 == judge.drafts
        verdict = None
        if not failures or is_last:  # a draft that a free check has already failed is not worth a judge's fee
            verdict = await judge_draft(llm, judge, draft, show(draft), failures, len(critiques) + 1)
            if verdict.accepted or is_last:
                return verdict
        critique = verdict.feedback if verdict else "\n".join(detail for _, detail in failures)
        try:
            draft = await make([*critiques, critique])
        except Rejected:  # the draft in hand is flawed, but a person can still mend it
            return verdict or await judge_draft(llm, judge, draft, show(draft), failures, len(critiques) + 1)
        critiques.append(critique)


async def judge_draft(
    llm: LLM,
    judge: Judge,
    draft: D,
    shown: dict[str, Any],
    failures: list[tuple[str, str]],
    drafts: int = 1,
    sample: int = 0,
) -> Verdict[D]:
    """Have one draft marked. It is accepted only if `failures`, from the free checks, is empty too."""
    user, rubric = orjson.dumps(shown).decode(), judge.rubric
    # A fixed sample number: a redraft that came out the same gets the same marks, and is not paid for again.
    reply = await llm.chat(
        judge.role, system=judge.prompt, user=user, effort="low", schema=rubric.schema, sample=sample
    )
    marks = reply.json()
    scores = {name: int(marks[name]) for name in rubric.weights}
    errors = [error.strip() for error in marks["critical_errors"] if error.strip()]
    failed = sorted({code for code, _ in failures} | ({"critical_error"} if errors else set()))
    score, feedback = rubric.final_score(scores), "\n".join([*errors, marks["feedback"]]).strip()
    accepted, details = score >= judge.min_score and not failed, [detail for _, detail in failures]
    return Verdict(draft, drafts, accepted, score, scores, feedback, reply.model, failed, details)
