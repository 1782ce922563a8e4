"""The baseline: the same two calls a row with an async `datasets.map` and the stock SDK; no log, check or card.

python -m benchmarks.plain_map QUESTIONS.jsonl OUT.parquet URL
"""

import asyncio
import json
import sys
from pathlib import Path

import datasets
import openai

PROMPTS = Path(__file__).parents[1] / "scripts/knowledge_qa/prompts"
BEST_CONCURRENCY = 32

if __name__ == "__main__":
    source, out, url = sys.argv[1:]
    client, slots = openai.AsyncOpenAI(base_url=url, api_key="none"), asyncio.Semaphore(BEST_CONCURRENCY)
    tidying, persona = ((PROMPTS / name).read_text() for name in ("format.txt", "persona.txt"))

    async def chat(model, system, user, **options):
        turns = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        async with slots:
            completion = await client.chat.completions.create(model=model, messages=turns, max_tokens=16_000, **options)
        return completion.choices[0].message

    async def both_calls(row):
        tidied = json.loads((await chat("deepseek/deepseek-v3.2", tidying, row["messages"][0]["content"])).content)
        said = await chat("moonshotai/kimi-k2.5", persona, tidied["question"], reasoning_effort=tidied["effort"])
        return tidied | {"answer": said.content, "trace": said.reasoning}

    rows = datasets.Dataset.from_list([json.loads(line) for line in Path(source).read_text().splitlines()])
    rows.map(both_calls, new_fingerprint="baseline").to_parquet(out)
