"""Translate each question with all its rationales, check and judge the result, and redo it until it passes."""

from collections.abc import Iterator, Sequence
from functools import cache

import orjson
from datasets import Dataset, Features, Json, List, Value

from ...core import DatasetStep, Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...llm.reply import Reply
from ...steps.judging import Judge, make_until_accepted
from ...steps.session import Session
from ..checks import check_translation, normalize
from ..glossary import Glossary
from ..layout import RUBRIC
from ..question import comparable
from ..settings import MedicalSettings

FEATURES = Features(
    translated_stem=Value("string"),
    translated_options=Json(),
    translated_rationales=Json(),
    translation_model=Value("string"),
    translation_attempts=Value("int64"),
    accepted=Value("bool"),
    final_score=Value("float64"),
    judge_scores=dict.fromkeys(RUBRIC.weights, Value("int64")),
    judge_feedback=Value("string"),
    judge_model=Value("string"),
    failed_checks=List(Value("string")),
)
GROUPS = ("options", "rationales")


def translate_rows(rows: Dataset, session: Session[MedicalSettings]) -> Dataset:
    settings = session.settings
    glossary = Glossary(settings.glossary)
    judge = Judge(settings.judge, settings.judge_prompt, RUBRIC, settings.min_score, settings.drafts)

    async def translate_row(row: Row, llm: LLM, settings: MedicalSettings) -> Outcome:
        english = {name: row[name] for name in ("stem", *GROUPS)}
        terms = glossary.terms_in("\n".join(text for _, text in _texts(english)))
        user = orjson.dumps(english | ({"glossary": terms} if terms else {})).decode()
        schema, system = _schema(*(tuple(english[group]) for group in GROUPS)), settings.translate_prompt

        async def make(critiques: Sequence[str]) -> Row:
            role = settings.translator
            reply = await llm.chat(role, system=system, user=user, schema=schema, check=_has_blank, critiques=critiques)
            parts = reply.json()
            groups = {group: {key: normalize(parts[group][key]) for key in english[group]} for group in GROUPS}
            return {"stem": normalize(parts["stem"]), **groups, "model": reply.model}

        def show(persian: Row) -> Row:
            return {"english": english, "persian": {name: persian[name] for name in english}, "glossary": terms}

        verdict = await make_until_accepted(llm, judge, make, show, lambda persian: _check(english, persian))
        return {f"translated_{name}": verdict.draft[name] for name in english} | {
            "translation_model": verdict.draft["model"],
            "translation_attempts": verdict.drafts,
            "accepted": verdict.accepted,
            "final_score": verdict.final_score,
            "judge_scores": verdict.scores,
            "judge_feedback": verdict.feedback,
            "judge_model": verdict.model,
            "failed_checks": verdict.failed_checks,
        }

    return session.map(rows, Step("translate", translate_row, features=FEATURES, input_columns=["stem", *GROUPS]))


translate = DatasetStep("translate", translate_rows, asks_model=True)


def _check(english: Row, persian: Row) -> list[tuple[str, str]]:
    pairs = zip(_texts(english), _texts(persian), strict=True)
    failures = [(code, place) for (place, ours), (_, theirs) in pairs for code in check_translation(ours, theirs)]
    distinct = [len({comparable(text) for text in parts["options"].values()}) for parts in (english, persian)]
    return failures + [("options_merged", "options")] * (distinct[1] < distinct[0])


def _has_blank(reply: Reply) -> Rejected | None:
    blanks = [place for place, text in _texts(reply.json()) if not normalize(text)]
    return Rejected("dropped_text", f"Nothing was written for {', '.join(blanks)}.") if blanks else None


def _texts(parts: Row) -> Iterator[tuple[str, str]]:
    yield "stem", parts["stem"]
    yield from ((f"{group}.{letter}", text) for group in GROUPS for letter, text in parts[group].items())


@cache
def _schema(options: tuple[str, ...], rationales: tuple[str, ...]) -> Schema:
    texts = (strict_object(**{letter: {"type": "string"} for letter in letters}) for letters in (options, rationales))
    return Schema(strict_object(stem={"type": "string"}, **dict(zip(GROUPS, texts, strict=True))))
