"""Measure the filter on translations: plant errors in accepted pairs, and see how many the checks and judge hold."""

import math
import random
from collections.abc import Iterable, Iterator

from datasets import Dataset

from ..core import Row, Step, UsageError
from ..core.audit import UNTOUCHED
from ..llm.chat import LLM
from ..sources.choices import digest
from ..steps import table
from ..steps.session import Session
from .glossary import Glossary
from .plant import PLANTS
from .question import suffixes
from .settings import MedicalSettings
from .steps.translate import assess_translation, glossary_terms

PAIRS_PER_PLANT = 4  # a sample of N pairs gets N / 4 errors of each kind, where there are places for that many
MOST_SEARCHED = 5000  # pairs looked through for a place to plant a rare kind


def audit(pairs: Iterable[Row], size: int, session: Session[MedicalSettings]) -> Dataset:
    """One row for each trial, with its `kind`, and whether it was held `by_checks` and `by_judge`."""
    settings = session.settings
    if not settings.translates:
        raise UsageError("These pairs are in English only, so there is no translation filter to audit.")
    glossary, suffix = Glossary(settings.glossary, settings.target_language), suffixes(settings.target_language)
    # Only pairs that the filter itself accepted, and one for each question, so that the trials are independent.
    accepted = {digest(pair["prompt"]): pair for pair in pairs if pair["review_status"] == "model_checked"}
    chosen = [accepted[name] for name in sorted(accepted)[:MOST_SEARCHED]]
    if not chosen:
        raise UsageError("This release has no pair that the checks and the judge accepted.")

    async def assess(row: Row, llm: LLM, settings: MedicalSettings) -> Row:
        english, terms = row["english"], glossary_terms(glossary, row["english"])
        # A new sample, or an untouched pair would only replay the verdict that accepted it.
        verdict = await assess_translation(english, row["translated"], llm, settings, terms, sample=1)
        by_judge = verdict.final_score < settings.min_score or "critical_error" in verdict.failed_checks
        return {"by_checks": bool(verdict.failure_details), "by_judge": by_judge, "feedback": verdict.feedback}

    sides = [(_parts(pair, ""), _parts(pair, suffix[settings.target_language])) for pair in chosen]
    return session.map(table.from_rows(list(_trials(sides, size)), {}), Step("audit", assess))


def _trials(sides: list[tuple[Row, Row]], size: int) -> Iterator[Row]:
    for english, translated in sides[:size]:
        yield {"kind": UNTOUCHED, "english": english, "translated": translated}
    for kind in PLANTS:
        left = math.ceil(size / PAIRS_PER_PLANT)
        for english, translated in sorted(sides, key=lambda side: digest(kind, side[0]["stem"])):
            if left and (spoiled := _spoil(english, kind)):
                left -= 1
                yield {"kind": kind, "english": spoiled, "translated": translated}


def _spoil(english: Row, kind: str) -> Row | None:
    """Plant one error in the stem or in a rationale."""
    dice, texts = random.Random(digest(kind, english["stem"])), {"stem": english["stem"], **english["rationales"]}
    for name in dice.sample(list(texts), len(texts)):
        if changed := PLANTS[kind](texts[name], dice):
            return english | (
                {name: changed} if name == "stem" else {"rationales": english["rationales"] | {name: changed}}
            )
    return None


def _parts(pair: Row, suffix: str) -> Row:
    """Undo `prompt_of` and `reply_of`."""
    stem, _, options = pair[f"prompt{suffix}"].rpartition("\n\n")
    replies = {pair["correct_key"]: pair[f"chosen{suffix}"], pair["rejected_key"]: pair[f"rejected{suffix}"]}
    rationales = {letter: text for letter in sorted(replies) if (text := replies[letter].partition("\n\n")[2])}
    return {
        "stem": stem,
        "options": dict(line.split(". ", 1) for line in options.split("\n")),
        "rationales": rationales,
    }
