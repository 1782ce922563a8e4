"""What the medical card measures."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..core import Row
from ..core.layout import Reader, spread
from ..text.translation import checks_run, language_facts
from .question import suffixes
from .settings import ENGLISH_ONLY
from .shortcuts import FEWEST_QUESTIONS, measure_shortcuts, question_of


def card_figures(language: str, read: Reader) -> Row:
    def accepted_pairs() -> Iterator[Row]:
        return (row for row in read("default") if row["review_status"] != "model_flagged")

    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    costs, questions = [], set()
    for row in read("default"):
        costs.append(row["cost_usd"])
        questions.add(question_of(row))
        counts["failed_checks"].update(row["failed_checks"])
        for name in ("chapter", "review_status", "chosen_rationale_scope", "rejected_rationale_scope"):
            counts[name][row[name]] += 1
        if row["review_status"] != "model_flagged":
            counts["correct_key"][row["correct_key"]] += 1
            counts["rejected_key"][row["rejected_key"]] += 1
            for code, suffix in suffixes(language).items():
                counts["longer"][code] += len(row["chosen" + suffix]) > len(row["rejected" + suffix])
    return {
        "counts": counts,
        "cost": spread(costs),
        "questions": len(questions),
        "languages": {code: language_facts(code).name for code in suffixes(language)},
        "shortcuts": {code: measure_shortcuts(accepted_pairs, suffix) for code, suffix in suffixes(language).items()},
        "fewest_questions": FEWEST_QUESTIONS,
        "translation": None if language == ENGLISH_ONLY else _translation_figures(language, read),
    }


def _translation_figures(language: str, read: Reader) -> Row:
    scores: defaultdict[str, list[float]] = defaultdict(list)
    drafts, accepted = {}, 0
    for row in read("default"):
        for name, score in {"final_score": row["final_score"], **row["judge_scores"]}.items():
            scores[name].append(score)
        accepted += row["accepted"]
        drafts[question_of(row)] = str(row["translation_attempts"])
    return {
        "scores": {name: spread(values) for name, values in scores.items()},
        "accepted": accepted,
        "drafts": Counter(drafts.values()),
        "checks": checks_run(language),
    }
