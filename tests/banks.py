"""Build medical-sba from an invented question bank, and look at what was asked and made."""

import json
from pathlib import Path

import rowsmith
from tests.books import invent
from tests.conftest import read_lines
from tests.replies import reply_to


def as_rows(questions):
    return [
        {"question": q.stem, "options": q.options, "answer": "ABCDE"[q.key], "exp": q.explanation} for q in questions
    ]


def build(provider, rows=6, **settings):
    rows = as_rows(invent(rows)) if isinstance(rows, int) else rows
    Path("bank.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = {"source": "bank.jsonl", "out": "out", "endpoint": provider.url, "quiet": True}
    return rowsmith.build("medical-sba", settings=settings, **options)


def pairs_of(result, split="train"):
    return read_lines(result.release / f"data/{split}.jsonl")


def editing(opening, edit, times=10**6):
    """A script that edits the JSON replies to one of the prompts."""
    left = [times]

    def script(body):
        if not body["messages"][0]["content"].startswith(opening) or not left[0]:
            return None
        left[0] -= 1
        reply = json.loads(reply_to(body, 0)[0]["content"])
        edit(reply)
        return {"content": json.dumps(reply)}

    return script


def tasks(provider, opening):
    turns = (body["messages"] for body in provider.requests)
    return [json.loads(each[-1]["content"]) for each in turns if each[0]["content"].startswith(opening)]
