"""Translate each question with all its rationales, check and judge the result, and redo it until it passes."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import cache

import orjson

from ..errors import Rejected
from ..judging import Judge, Rubric, make_until_accepted
from ..llm.chat import LLM
from ..llm.reply import Reply
from ..recipe import Outcome
from ..release.layout import Row
from ..schema import Schema, strict_object
from .checks import check_translation, normalize
from .glossary import Glossary
from .question import comparable
from .settings import MedicalSettings

RUBRIC = Rubric(accuracy=0.4, terminology=0.25, completeness=0.2, fluency=0.15)
GROUPS = ("options", "rationales")


def new_translate(settings: MedicalSettings) -> Callable[[Row, LLM, MedicalSettings], Awaitable[Outcome]]:
    glossary = Glossary(settings.steering_files().get("glossary"))
    judge = Judge(settings.judge, settings.judge_prompt, RUBRIC, settings.min_score, settings.drafts)

    async def translate(row: Row, llm: LLM, settings: MedicalSettings) -> Outcome:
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
        return {"persian": verdict.draft, "verdict": vars(verdict) | {"draft": None}}

    return translate


def check_correction(pair: Row, edited: list[str], _: MedicalSettings) -> list[str]:
    names = {name.removesuffix("_fa") for name in edited}
    return [f"{code} in {name}" for name in sorted(names) for code in check_translation(pair[name], pair[f"{name}_fa"])]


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
