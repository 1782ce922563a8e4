"""A recipe of your own: grow questions from a list of topics, and pair the best of several answers with the worst.

rowsmith build examples/best-of-n/recipe.py --source examples/best-of-n/topics.txt --endpoint openrouter
"""

import asyncio
import json
from pathlib import Path

from rowsmith import LLM, Layout, Recipe, Rejected, Role, Row, Schema, Settings, Step, dedupe

HERE = Path(__file__).parent


def reply_with(name: str, value: dict) -> Schema:
    return Schema({"type": "object", "properties": {name: value}, "required": [name], "additionalProperties": False})


QUESTIONS = reply_with("questions", {"type": "array", "items": {"type": "string"}})
SCORE = reply_with("score", {"type": "integer", "minimum": 0, "maximum": 10})


class PairSettings(Settings):
    asker: Role = Role(model="deepseek/deepseek-v3.2", temperature=1.0)
    answerer: Role = Role(model="moonshotai/kimi-k2.6", temperature=1.0)
    judge: Role = Role(model="deepseek/deepseek-v3.2", temperature=0.2)
    answers: int = 4
    asker_prompt: str = 'Write three varied questions about the user\'s topic. Reply in JSON: {"questions": ["..."]}'
    judge_prompt: str = 'Rate how true and helpful the answer is, from 0 to 10. Reply in JSON: {"score": 7}'


async def grow(row: Row, llm: LLM, settings: PairSettings) -> list[Row]:
    reply = await llm.chat(settings.asker, system=settings.asker_prompt, user=row["question"], schema=QUESTIONS)
    return [{"topic": row["question"], "question": question} for question in reply.json()["questions"]]


async def best_of_n(row: Row, llm: LLM, settings: PairSettings) -> Row | Rejected:
    async def scored_answer(sample: int) -> tuple[int, str]:
        answer = (await llm.chat(settings.answerer, user=row["question"], sample=sample)).text
        shown = json.dumps({"question": row["question"], "answer": answer}, ensure_ascii=False)
        marks = await llm.chat(settings.judge, system=settings.judge_prompt, user=shown, schema=SCORE, sample=0)
        return marks.json()["score"], answer

    ranked = sorted(await asyncio.gather(*map(scored_answer, range(settings.answers))))
    (low, worst), (high, best) = ranked[0], ranked[-1]
    if low == high:
        return Rejected("no_preference", f"Every answer scored {high}.")
    return {"prompt": row["question"], "chosen": best, "rejected": worst, "margin": high - low}


RECIPE = Recipe(
    name="best-of-n",
    settings=PairSettings,
    steps=lambda settings: [Step("grow", grow), dedupe, Step("best_of_n", best_of_n)],
    layout=Layout(HERE / "schema.json", HERE / "card.md.jinja", metadata={"task_categories": ["text-generation"]}),
)
