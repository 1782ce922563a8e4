"""The checks on every call, in a built-in recipe and in one of a user's own."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from datasets import Dataset

import rowsmith
from rowsmith import Step
from rowsmith.app.folder import ReviewFolder
from rowsmith.llm.request import Request
from tests.conftest import read_lines, reasons
from tests.provider import ANSWERER, first_try, only_row_3
from tests.replies import question
from tests.test_steps import own_recipe, questions

ADDRESS, REFUSAL = "hanako.suzuki83" + "@gmail.com", "申し訳ありませんが、そのご質問にはお答えできません。"


def approve_rejected(recipe=None):
    folder = ReviewFolder(Path("out"), recipe)
    folder.decide(folder.page("rejected", 0), "approve", [])


def released_text(result):
    return "".join(path.read_text() for path in result.release.rglob("*.*"))


def asking(**options):
    async def ask(row, llm, settings):
        reply = await llm.chat(settings.model, user=row["question"] + row.get("note", ""), **options)
        return {"text": reply.text + row.get("reference", "")}

    return own_recipe(Step("ask", ask))


def test_a_refusal_is_asked_again_in_any_recipe(serve):
    provider = serve(script=first_try({"content": REFUSAL}))
    result = rowsmith.build(asking(), source=questions(2), out="out", endpoint=provider.url)
    assert len(provider.requests) == 4 and REFUSAL not in result.dataset["train"]["text"]


def test_a_recipe_can_want_refusals(serve):
    provider = serve(script=first_try({"content": REFUSAL}))
    result = rowsmith.build(asking(default_checks=False), source=questions(1), out="out", endpoint=provider.url)
    assert list(result.dataset["train"]["text"]) == [REFUSAL]


def test_a_lasting_fault_is_named_and_a_reviewer_can_overrule_it(build, serve):
    provider = serve(script=only_row_3({"content": REFUSAL}))
    assert reasons(build(provider)) == {"refusal": 1}
    assert "お答えできません" in read_lines(Path("out/rejected.jsonl"))[0]["detail"]
    approve_rejected()
    assert (build(provider).manifest.reviews, len(provider.requests)) == ({"approve": 1}, 21)
    assert rowsmith.reproduce("out", "again", source="questions.jsonl").identical


def test_private_data_in_the_source_goes_nowhere_until_a_reviewer_lets_it_through(build, provider):
    Path("q.txt").write_text(f"{question(1)}\n{ADDRESS}に届いたメールの意味を教えてください。")
    result = build(provider, source="q.txt")
    assert reasons(result) == {"private_data": 1} and ADDRESS not in str(provider.requests) + released_text(result)
    assert ADDRESS not in read_lines(Path("out/rejected.jsonl"))[0]["detail"]
    approve_rejected()
    assert build(provider, source="q.txt").manifest.counts.kept == 2


@pytest.mark.parametrize("field", ["content", "reasoning"])
def test_a_reply_with_private_data_is_in_no_published_file(build, serve, field):
    spoil = first_try({field: f"詳しいことは、担当者の {ADDRESS} に尋ねるとわかります。"})
    result = build(serve(script=lambda body: spoil(body) if "第3章" in str(body) else None))
    assert reasons(result) == {"private_data": 1} and ADDRESS not in released_text(result)


@pytest.mark.parametrize(("column", "lost"), [("note", 1), ("reference", 1), ("unused", 0)])
def test_another_column_is_private_only_where_it_is_sent_or_released(provider, column, lost):
    source = questions(2, **{column: ["", f" {ADDRESS}"]})
    result = rowsmith.build(asking(), source=source, out="out", endpoint=provider.url)
    assert result.manifest.counts.rejected == lost and ADDRESS not in str(provider.requests) + released_text(result)


def test_a_medical_explanation_is_checked_before_any_call(provider):
    bank = Dataset.from_list([{"question": "Why?", "options": ["Gout", "Asthma"], "answer": "A", "exp": ADDRESS}])
    result = rowsmith.build("medical-sba", source=bank, out="out", endpoint=provider.url)
    assert reasons(result) == {"private_data": 1} and not provider.requests


@pytest.mark.parametrize("reasoning", ["off", "optional"])
def test_an_answer_about_the_closing_think_tag_stays_whole(build, serve, reasoning):
    said = "モデルの思考は `</think>` で終わり、その後ろが回答になります。"
    provider = serve(script=lambda body: {"content": said, "reasoning": None} if body["model"] == ANSWERER else None)
    Path("q.txt").write_text("推論モデルの<think>タグはどこで終わりますか？")
    result = build(provider, source="q.txt", settings={"answerer.reasoning": reasoning})
    assert result.dataset["train"][0]["messages"][2]["content"] == said


def test_a_reply_that_an_earlier_version_logged_under_a_windows_path_is_reused_and_masked(build, provider):
    model = "C:\\Users\\hsuzuki\\models\\kimi"
    provider.prices[model] = provider.prices[ANSWERER]
    chosen = {"format": False, "answerer.model": model}
    persona = build(provider, 1, chosen).plan.settings.persona
    turns = [{"role": "system", "content": persona}, {"role": "user", "content": question(0)}]
    old_key = Request(rowsmith.Role(model=model), turns, "medium").former_key()
    with closing(sqlite3.connect("out/calls.sqlite")) as log, log:
        reply = json.loads(log.execute("SELECT reply FROM replies").fetchone()[0]) | {"key": old_key, "model": model}
        log.execute("UPDATE replies SET key = ?, reply = ?", (old_key, json.dumps(reply, separators=",:").encode()))
    assert "hsuzuki" not in released_text(build(provider, 1, chosen)) and len(provider.requests) == 1
    assert rowsmith.reproduce("out", "again", source="questions.jsonl").identical
