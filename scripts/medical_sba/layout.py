"""The medical release in each target language: its schema, splits and configs, and the checks beyond the schema."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from types import ModuleType

from ..core import Layout, Row
from ..core.paths import CARDS, SCHEMAS
from ..steps.judging import Rubric
from ..text import translation
from ..text.translation import Finding, language_facts
from . import rules_1
from .figures import card_figures
from .question import TEXTS, answer_label, suffixes
from .settings import ENGLISH_ONLY, MedicalSettings

RUBRIC = Rubric(accuracy=0.4, terminology=0.25, completeness=0.2, fluency=0.15)
SCHEMA_LANGUAGE = "fa"  # the one that the schema file is written for
_OF_TRANSLATION = {
    "accepted",
    "final_score",
    "judge_scores",
    "judge_model",
    "translation_attempts",
    "translation_model",
}


@cache
def layout_for(language: str, rules_version: int = 2) -> Layout:
    ends = suffixes(language)
    facts = None if language == ENGLISH_ONLY else language_facts(language)
    tags = ["dpo", "orpo", "preference-modeling", "medical", *([facts.name.lower()] if facts else ()), "synthetic"]
    return Layout(
        schema_path=SCHEMAS / "medical-sba.json",
        card_path=CARDS / "medical-sba.md.jinja",
        adapt_schema=None if language == SCHEMA_LANGUAGE else partial(_adapt_schema, language),
        identity=lambda row: f"{row['prompt']}\0{row['rejected_key']}",
        texts=lambda row: {name + end: row[name + end] for end in ends.values() for name in TEXTS},
        text_faults=partial(_text_faults, rules_version, language),
        right_to_left={name + ends[language]: language for name in TEXTS} if facts and facts.is_right_to_left else {},
        check=partial(_check, language),
        split=lambda row: "train" if row["review_status"] != "model_flagged" else "needs_review",
        mark_reviewed=partial(_mark_reviewed, translation_checks(rules_version).normalize, language),
        views={code: _conversational(end) for code, end in ends.items()},
        figures=partial(card_figures, language),
        metadata={
            "pretty_name": "Medical SBA Preferences",
            "language": [code.partition("-")[0] for code in reversed(ends)],
            "task_categories": ["text-generation", "question-answering"],
            "tags": [*tags, "rowsmith"],
        },
    )


def settings_shown_by(pair: Row) -> Row:
    """The target language, from the field names of a pair that came without its manifest."""
    english = layout_for(ENGLISH_ONLY).columns
    for field in pair:
        name, _, suffix = field.partition("_")
        if name in TEXTS and field not in english:
            try:
                return {"target_language": MedicalSettings(target_language=suffix).target_language}
            except ValueError:  # a stray field, which the schema will name
                continue
    return {"target_language": ENGLISH_ONLY} if "pair_id" in pair and _OF_TRANSLATION.isdisjoint(pair) else {}


def translation_checks(rules_version: int) -> ModuleType:
    return rules_1 if rules_version == 1 else translation


def describe(field: str, finding: Finding) -> str:
    """What the translator, the row and the reviewer are told of a failed check."""
    return f"{finding.code} in {field}: {finding.detail}"


def check_correction(pair: Row, edited: list[str], settings: MedicalSettings) -> list[str]:
    names = {path.partition("_")[0] for path in edited}
    faults = _text_faults(settings.rules_version, settings.target_language, pair)
    return [fault for path in faults if path.partition("_")[0] in names for fault in faults[path]]


def _text_faults(rules_version: int, language: str, pair: Row) -> dict[str, list[str]]:
    if language == ENGLISH_ONLY:
        return {}
    find_faults = translation_checks(rules_version).find_faults
    paths = {name: name + suffixes(language)[language] for name in TEXTS}
    return {
        path: [describe(path, finding) for finding in find_faults(pair[name], pair[path], language)]
        for name, path in paths.items()
    }


def _adapt_schema(language: str, schema: Row) -> Row:
    written_for, properties = language_facts(SCHEMA_LANGUAGE).name, {}
    for name, field in schema["properties"].items():
        is_translated = name.endswith(f"_{SCHEMA_LANGUAGE}")
        if language == ENGLISH_ONLY and (is_translated or name in _OF_TRANSLATION):
            continue
        if is_translated:
            name = name.removesuffix(f"_{SCHEMA_LANGUAGE}") + suffixes(language)[language]
            field = field | {"description": field["description"].replace(written_for, language_facts(language).name)}
        properties[name] = field
    return schema | {"properties": properties, "required": list(properties)}


def _mark_reviewed(normalize: Callable[[str, str], str], language: str, row: Row, status: str) -> Row:
    row = row | {"review_status": status} | ({"failed_checks": []} if status == "human_corrected" else {})
    if language == ENGLISH_ONLY:
        return row
    mended = [name + suffixes(language)[language] for name in TEXTS] if status == "human_corrected" else []
    return row | {"accepted": True} | {path: normalize(row[path], language) for path in mended}


def _conversational(suffix: str) -> Callable[[Row], Row]:
    roles = {"prompt": "user", "chosen": "assistant", "rejected": "assistant"}
    return lambda row: {name: [{"role": role, "content": row[name + suffix]}] for name, role in roles.items()}


def _check(language: str, row: Row) -> Iterator[str]:
    if row["correct_key"] == row["rejected_key"]:
        yield "$.rejected_key: the same as correct_key"
    for code, suffix in suffixes(language).items():
        options = row["prompt" + suffix].rpartition("\n\n")[2].split("\n")
        for name, key in (("chosen", row["correct_key"]), ("rejected", row["rejected_key"])):
            option = next((line for line in options if line.startswith(f"{key}. ")), None)
            if not option or row[name + suffix].partition("\n")[0] != answer_label(code) + option:
                yield f"$.{name}{suffix}: does not open with option {key} of prompt{suffix}"
    prompt, completion = row["prompt_tokens"], row["completion_tokens"]
    if row["total_tokens"] != (None if None in (prompt, completion) else prompt + completion):
        yield "$.total_tokens: not prompt_tokens plus completion_tokens"
    if language != ENGLISH_ONLY and abs(row["final_score"] - RUBRIC.final_score(row["judge_scores"])) > 0.05:
        yield "$.final_score: does not follow from judge_scores"
    if row["review_status"] == "model_checked" and (row["failed_checks"] or not row.get("accepted", True)):
        yield "$.review_status: model_checked, though the pair is not accepted or failed a check"
