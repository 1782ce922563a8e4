"""Translate each question with all its rationales, check and judge the result, and redo it until it passes."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import orjson
from datasets import Dataset, Features, Json, List, Value

from ...core import DatasetStep, Outcome, Rejected, Row, Schema, Step
from ...core.schema import strict_object
from ...llm.chat import LLM
from ...llm.reply import Reply
from ...steps.judging import Judge, Verdict, judge_draft, make_until_accepted
from ...steps.session import Session
from ...text.translation import normalize
from ..glossary import Glossary
from ..layout import RUBRIC, describe, translation_checks
from ..settings import MedicalSettings, judged_field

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
    language = session.settings.target_language
    glossary = Glossary(session.settings.glossary, language)

    async def translate_row(row: Row, llm: LLM, settings: MedicalSettings) -> Outcome:
        english = {name: row[name] for name in ("stem", *GROUPS)}
        terms = glossary_terms(glossary, english)
        user = orjson.dumps(english | ({"glossary": terms} if terms else {})).decode()
        schema, system = _schema(*(tuple(english[group]) for group in GROUPS)), settings.translate_prompt

        async def make(critiques: Sequence[str]) -> Row:
            role, check = settings.translator, partial(_has_blank, language)
            reply = await llm.chat(role, system=system, user=user, schema=schema, check=check, critiques=critiques)
            parts, tidy = reply.json(), translation_checks(settings.rules_version).normalize
            groups = {name: {key: tidy(parts[name][key], language) for key in english[name]} for name in GROUPS}
            return {"stem": tidy(parts["stem"], language), **groups, "model": reply.model}

        show, check = partial(_show, language, english, terms), partial(check_question, settings, english)
        verdict = await make_until_accepted(llm, _judge(settings), make, show, check)
        details = verdict.failure_details if settings.rules_version > 1 else []
        return {f"translated_{name}": verdict.draft[name] for name in english} | {
            "translation_model": verdict.draft["model"],
            "translation_attempts": verdict.drafts,
            "accepted": verdict.accepted,
            "final_score": verdict.final_score,
            "judge_scores": verdict.scores,
            "judge_feedback": "\n".join([*details, verdict.feedback]).strip(),
            "judge_model": verdict.model,
            "failed_checks": verdict.failed_checks,
        }

    return session.map(rows, Step("translate", translate_row, features=FEATURES, input_columns=["stem", *GROUPS]))


translate = DatasetStep("translate", translate_rows, asks_model=True)


async def assess_translation(
    english: Row, translated: Row, llm: LLM, settings: MedicalSettings, terms: dict[str, str], sample: int
) -> Verdict[Row]:
    """Check and judge one translation as a build does. Each side has a `stem`, `options` and `rationales`.

    The judge is asked even if a check fails. `check_question` alone is free.
    """
    language, english = settings.target_language, {name: english[name] for name in ("stem", *GROUPS)}
    shown, failures = _show(language, english, terms, translated), check_question(settings, english, translated)
    return await judge_draft(llm, _judge(settings), translated, shown, failures, sample=sample)


def check_question(settings: MedicalSettings, english: Row, translated: Row) -> list[tuple[str, str]]:
    """Each failed check's reason code, and a sentence with the field and both values."""
    checks = translation_checks(settings.rules_version)
    findings = checks.find_question_faults(english, translated, settings.target_language)
    return [(finding.code, describe(field, finding)) for field, finding in findings]


def glossary_terms(glossary: Glossary, english: Row) -> dict[str, str]:
    return glossary.terms_in("\n".join(text for _, text in _texts(english)))


def _judge(settings: MedicalSettings) -> Judge:
    return Judge(settings.judge, settings.judge_prompt, RUBRIC, settings.min_score, settings.drafts)


def _show(language: str, english: Row, terms: dict[str, str], translated: Row) -> Row:
    return {"english": english, judged_field(language): {name: translated[name] for name in english}, "glossary": terms}


def _has_blank(language: str, reply: Reply) -> Rejected | None:
    blanks = [place for place, text in _texts(reply.json()) if not normalize(text, language)]
    return Rejected("dropped_text", f"Nothing was written for {', '.join(blanks)}.") if blanks else None


def _texts(parts: Row) -> Iterator[tuple[str, str]]:
    yield "stem", parts["stem"]
    yield from ((f"{group}.{letter}", text) for group in GROUPS for letter, text in parts[group].items())


@cache
def _schema(options: tuple[str, ...], rationales: tuple[str, ...]) -> Schema:
    texts = (strict_object(**{letter: {"type": "string"} for letter in letters}) for letters in (options, rationales))
    return Schema(strict_object(stem={"type": "string"}, **dict(zip(GROUPS, texts, strict=True))))
