"""The medical release: its splits and configs, the checks that a schema cannot make, and the card's figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from ..core import Layout, Row
from ..core.layout import Reader, spread
from ..core.paths import CARDS, SCHEMAS
from ..steps.judging import Rubric
from .checks import check_translation, normalize
from .question import ANSWER
from .settings import MedicalSettings

RUBRIC = Rubric(accuracy=0.4, terminology=0.25, completeness=0.2, fluency=0.15)
SUFFIXES = {"en": "", "fa": "_fa"}
TEXTS = [name + suffix for suffix in SUFFIXES.values() for name in ("prompt", "chosen", "rejected")]


def check_correction(pair: Row, edited: list[str], _: MedicalSettings) -> list[str]:
    names = sorted({name.removesuffix("_fa") for name in edited})
    return [f"{code} in {name}" for name in names for code in _text_faults(pair)[f"{name}_fa"]]


def _text_faults(pair: Row) -> dict[str, list[str]]:
    return {
        f"{name}_fa": check_translation(pair[name], pair[f"{name}_fa"]) for name in ("prompt", "chosen", "rejected")
    }


def _split(row: Row) -> str:
    return "train" if row["review_status"] != "model_flagged" else "needs_review"


def _mark_reviewed(row: Row, status: str) -> Row:
    mended: Row = {name: normalize(row[name]) for name in TEXTS if name.endswith("_fa")} | {"failed_checks": []}
    return row | {"review_status": status, "accepted": True} | (mended if status == "human_corrected" else {})


def _conversational(suffix: str) -> Callable[[Row], Row]:
    roles = {"prompt": "user", "chosen": "assistant", "rejected": "assistant"}
    return lambda row: {name: [{"role": role, "content": row[name + suffix]}] for name, role in roles.items()}


def _check(row: Row) -> Iterator[str]:
    if row["correct_key"] == row["rejected_key"]:
        yield "$.rejected_key: the same as correct_key"
    for language, suffix in SUFFIXES.items():
        options = row["prompt" + suffix].rpartition("\n\n")[2].split("\n")
        for name, key in (("chosen", row["correct_key"]), ("rejected", row["rejected_key"])):
            option = next((line for line in options if line.startswith(f"{key}. ")), None)
            if not option or row[name + suffix].partition("\n")[0] != f"{ANSWER[language]}: {option}":
                yield f"$.{name}{suffix}: does not open with option {key} of prompt{suffix}"
    prompt, completion = row["prompt_tokens"], row["completion_tokens"]
    if row["total_tokens"] != (None if None in (prompt, completion) else prompt + completion):
        yield "$.total_tokens: not prompt_tokens plus completion_tokens"
    if abs(row["final_score"] - RUBRIC.final_score(row["judge_scores"])) > 0.05:
        yield "$.final_score: does not follow from judge_scores"
    if row["review_status"] == "model_checked" and (row["failed_checks"] or not row["accepted"]):
        yield "$.review_status: model_checked, though the pair is not accepted or failed a check"


def _figures(read: Reader) -> Row:
    scores: defaultdict[str, list[float]] = defaultdict(list)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    costs, questions, accepted = [], set(), 0
    for row in read("default"):
        for name, score in {"final_score": row["final_score"], **row["judge_scores"]}.items():
            scores[name].append(score)
        costs.append(row["cost_usd"])
        accepted += row["accepted"]
        counts["failed_checks"].update(row["failed_checks"])
        for name in ("chapter", "review_status", "chosen_rationale_scope", "rejected_rationale_scope"):
            counts[name][row[name]] += 1
        if (question := row["pair_id"].partition("-")[0]) not in questions:
            questions.add(question)
            counts["drafts"][str(row["translation_attempts"])] += 1
        if _split(row) == "train":
            counts["correct_key"][row["correct_key"]] += 1
            counts["rejected_key"][row["rejected_key"]] += 1
            for language, suffix in SUFFIXES.items():
                counts["longer"][language] += len(row["chosen" + suffix]) > len(row["rejected" + suffix])
    measured = {name: spread(values) for name, values in scores.items()}
    return {
        "scores": measured,
        "counts": counts,
        "accepted": accepted,
        "cost": spread(costs),
        "questions": len(questions),
    }


LAYOUT = Layout(
    schema_path=SCHEMAS / "medical-sba.json",
    card_path=CARDS / "medical-sba.md.jinja",
    identity=lambda row: f"{row['prompt']}\0{row['rejected_key']}",
    texts=lambda row: {name: row[name] for name in TEXTS},
    text_faults=_text_faults,
    check=_check,
    split=_split,
    mark_reviewed=_mark_reviewed,
    views={language: _conversational(suffix) for language, suffix in SUFFIXES.items()},
    figures=_figures,
    metadata={
        "pretty_name": "Medical SBA Preferences",
        "language": ["fa", "en"],
        "task_categories": ["text-generation", "question-answering"],
        "tags": ["dpo", "orpo", "preference-modeling", "medical", "persian", "synthetic", "rowsmith"],
    },
)
