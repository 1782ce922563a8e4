"""Make one row for each of a question's pairs."""

from ..llm.usage import share_usage, total_usage
from ..recipe import Outcome
from ..release.layout import Row
from .question import prompt_of, reply_of
from .settings import MedicalSettings


def assemble(row: Row, _: MedicalSettings) -> Outcome:
    key, persian, verdict, flag = row["correct_key"], row["persian"], row["verdict"], row["flag"]
    shares = share_usage(total_usage(row["calls"]), len(row["distractors"]))
    pairs = []
    for distractor, usage in zip(row["distractors"], shares, strict=True):
        tokens = usage["prompt_tokens"], usage["completion_tokens"]
        pairs.append(
            {
                "pair_id": f"{row['question_id']}-{distractor}",
                **{name: row[name] for name in ("source_id", "chapter", "question_no", "source_pages")},
                "review_status": "model_flagged" if flag or not verdict["accepted"] else "model_checked",
                "prompt": prompt_of(row),
                "chosen": reply_of(row, key, "en"),
                "rejected": reply_of(row, distractor, "en"),
                "correct_key": key,
                "rejected_key": distractor,
                "chosen_rationale_scope": row["chosen_scope"],
                "rejected_rationale_scope": row["rejected_scope"],
                "prompt_fa": prompt_of(persian),
                "chosen_fa": reply_of(persian, key, "fa"),
                "rejected_fa": reply_of(persian, distractor, "fa"),
                "accepted": verdict["accepted"],
                "final_score": verdict["final_score"],
                "judge_scores": verdict["scores"],
                "judge_feedback": verdict["feedback"] + (f"\n\nThe writer's concern: {flag[1]}" if flag else ""),
                "judge_model": verdict["model"],
                "failed_checks": verdict["failed_checks"] + (flag[:1] if flag else []),
                "translation_attempts": verdict["drafts"],
                "translation_model": persian["model"],
                **{name: usage[name] for name in ("prompt_tokens", "completion_tokens", "reasoning_tokens")},
                "total_tokens": None if None in tokens else sum(tokens),
                "cost_usd": usage["cost_usd"],
            }
        )
    return {"rows": pairs}
