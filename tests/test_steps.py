"""Steps on a user's own Dataset, and what the engine does with whatever a step returns."""

import asyncio
import json
from pathlib import Path

import datasets
import pytest
from datasets import ClassLabel, Dataset
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rowsmith
from rowsmith import DatasetStep, Layout, Recipe, Rejected, Role, Session, Settings, Step, medical_sba
from rowsmith.core.paths import EXAMPLES
from rowsmith.core.usage import row_usage, shared_calls
from rowsmith.knowledge_qa import KnowledgeSettings, answer, assemble, dedupe, format_question, screen
from tests.books import invent
from tests.conftest import data_of, read_lines, reasons
from tests.provider import ANSWERER, FORMATTER, error
from tests.replies import answer_to, question


class Asking(Settings):
    model: Role = Role(model=ANSWERER)


def own_recipe(*steps):
    schema = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    Path("schema.json").write_text(json.dumps(schema))
    Path("card.md.jinja").write_text('{% import "parts.md.jinja" as parts %}{{ parts.models(manifest) | markdown }}')
    return Recipe("own", Asking, lambda settings: steps, Layout(Path("schema.json"), Path("card.md.jinja")))


def questions(count, **columns):
    return Dataset.from_dict({"question": [question(number) for number in range(count)], **columns})


@pytest.fixture
def numbered(serve):
    """A provider whose every reply differs, and whose earlier calls take longer."""
    provider = serve(scale=0.05, script=lambda body: {"content": f"This is reply {len(provider.requests)}."})
    provider.seed = 1
    return provider


def test_knowledge_steps_run_one_by_one_and_a_build_reuses_their_replies(provider):
    turns = [[{"role": "user", "content": text}] for text in [*map(question, range(12)), "Why is the sky blue?"]]
    mine = Dataset.from_dict({"messages": turns, "status": ["a"] * 13, "label": [1] * 13})
    mine = mine.cast_column("label", ClassLabel(names=["no", "yes"]))
    with Session("out", KnowledgeSettings(), endpoint=provider.url, budget=5) as session:
        rows = dedupe(format_question(screen(mine, session), session), session)
        assert (rows[12]["status"], rows[12]["step"], rows[12]["reason"]) == ("rejected", "screen", "wrong_language")
        low = answer(rows.filter(lambda row: row["effort"] == "low"), session)
        assert 0 < len(provider.asked(ANSWERER)) == len(low) < 12
        rows = assemble(answer(rows.map(lambda row: {"length": len(row["question"])}), session), session)
    assert (rows[3]["answer"], rows[3]["trace"], rows[3]["status_"]) == (*answer_to(question(3))[1:3], "a")
    assert rows.features["label"] == mine.features["label"] and rows[3]["length"] == len(question(3))
    kept = rows.filter(lambda row: row["status"] == "kept")  # the rows outlive their session
    result = rowsmith.build("knowledge-qa", source=mine, out="out", endpoint=provider.url, quiet=True)
    assert len(provider.requests) == 24 and list(result.rejected["reason"]) == ["wrong_language"]
    released = read_lines(result.release / "data/train.jsonl")
    assert result.dataset["train"].to_list() == released == kept.select_columns(list(released[0])).to_list()


def test_medical_steps_run_one_by_one(provider):
    bank = [{"question": q.stem, "options": q.options, "answer": "ABCDE"[q.key]} for q in invent(3)]
    rows, chosen = Dataset.from_list(bank), medical_sba.MedicalSettings(pairs_per_question=2)
    with Session("out", chosen, endpoint=provider.url) as session:
        for step in medical_sba.in_order(chosen):
            rows = step(rows, session)
    assert [row_id[-2:] for row_id in rows["row_id"]] == [".1", ".2"] * 3 and rows[0]["chosen_fa"].startswith("پاسخ")
    assert sum(rows["cost_usd"]) == pytest.approx(provider.bill) and rows.features["final_score"].dtype == "float64"


def test_a_later_step_takes_a_plain_dataset_or_an_empty_one(provider):
    with Session("out", KnowledgeSettings(), endpoint=provider.url) as session:
        rows = answer(questions(2), session)
        assert rows[1]["answer"] == answer_to(question(1))[1]
        assert "messages" in assemble(rows.filter(lambda row: False), session).features
        assert assemble(rows.remove_columns(["calls", "detail"]), session)[0]["status"] == "kept"


def test_a_session_without_a_budget_spends_at_most_a_dollar(provider):
    provider.prices[ANSWERER] = (2, 20)
    with Session("out", KnowledgeSettings(), endpoint=provider.url, key="sk-0123456789abcdef") as session:
        rows = answer(questions(60), session)
    assert 0 < provider.bill <= 1 and set(rows["reason"]) == {None, "budget"}


def test_a_session_goes_on_after_a_bug_is_mended(provider):
    with Session("out", KnowledgeSettings(), endpoint=provider.url) as session:
        with pytest.raises(rowsmith.Error, match=r"The step answer failed .*'question'"):
            answer(Dataset.from_dict({"title": ["a"]}), session)
        assert answer(questions(1), session)[0]["status"] == "kept"


def test_a_release_from_a_dataset_records_its_hash_and_reproduces(provider):
    def build(out, rows):
        return rowsmith.build("knowledge-qa", source=rows, out=out, endpoint=provider.url, quiet=True)

    first, same, other = build("a", questions(4)), build("b", questions(5).select(range(4))), build("c", questions(5))
    assert first.manifest.source == same.manifest.source != other.manifest.source
    assert rowsmith.reproduce("a", "again").identical
    Path("a/release").rename("moved")
    assert rowsmith.reproduce("moved", "elsewhere", source=questions(4)).identical
    with pytest.raises(rowsmith.Error, match="no file given has that hash"):
        rowsmith.reproduce("moved", "wrong", source=questions(5))


def test_until_a_free_step_needs_no_endpoint_and_leaves_a_table(run, tmp_path):
    source = EXAMPLES / "knowledge-qa/questions.jsonl"
    assert run("build", "knowledge-qa", "--source", source, "--out", "out", "--until", "screen")[0] == 0
    for kind, suffix, size in (("parquet", "parquet", 20), ("json", "jsonl", 18)):
        rows = datasets.load_dataset(kind, data_files=f"out/until-screen.{suffix}", cache_dir=tmp_path)["train"]
        assert len(rows) == size and rows[0]["original_question"] == rows[0]["question"]
    assert run("build", "knowledge-qa", "--source", source, "--out", "out", "--until", "format")[0] == 2


@pytest.mark.parametrize("numbers", [[None] * 4, [0, 1, 2, 3]])
def test_gathered_calls_are_independent_and_reproduce(numbered, numbers):
    async def ask(row, llm, settings):
        async def twice(sample):
            first = await llm.chat(settings.model, user=row["question"], sample=sample)
            return first.text + (await llm.chat(settings.model, user="And then?" + row["question"])).text

        return {"text": "".join(await asyncio.gather(*map(twice, numbers)))}

    recipe = own_recipe(Step("ask", ask))
    result = rowsmith.build(recipe, source=questions(5), out="out", endpoint=numbered.url)
    texts = "".join(result.dataset["train"]["text"]).split(".")[:-1]
    assert len(set(texts)) == len(numbered.requests) == 40
    assert rowsmith.reproduce("out", "again", recipe=recipe).differences == []


def test_a_call_that_fails_among_gathered_ones_leaves_the_row_pending(serve):
    async def ask(row, llm, settings):
        calls = [llm.chat(settings.model, user=text) for text in ("fine", "odd")]
        return {"text": str(await asyncio.gather(*calls, return_exceptions=True))}

    provider = serve(script=lambda body: error(400, "odd") if "odd" in str(body) else None)
    result = rowsmith.build(own_recipe(Step("ask", ask)), source=questions(1), out="out", endpoint=provider.url)
    assert (result.manifest.counts.pending, result.manifest.unsettled_usd) == (1, 0)


def test_a_role_can_be_copied_or_made_anew(provider):
    async def ask(row, llm, settings):
        roles = [settings.model.model_copy(update=change) for change in ({"temperature": 0.1}, {"model": FORMATTER})]
        for role in (*roles, Role(model=ANSWERER, temperature=1.5)):
            reply = await llm.chat(role, user=row["question"])
        return {"text": reply.text}

    provider.reports_cost = False
    result = rowsmith.build(own_recipe(Step("ask", ask)), source=questions(1), out="o", endpoint=provider.url, budget=1)
    assert [body["temperature"] for body in provider.requests] == [0.1, 0.7, 1.5]
    assert result.manifest.cost_usd == pytest.approx(provider.bill)


def test_one_bad_row_costs_only_itself(provider):
    def finish(row, settings):
        if row["reference"] == "raise":
            raise Rejected("raised")
        return {"many": [{"text": "a"}, {"text": 7}, Rejected("odd")], "none": []}.get(row["reference"], {"text": "b"})

    source, recipe = questions(5, reference=["many", "none", "raise", "x", "y"]), own_recipe(Step("finish", finish))
    result = rowsmith.build(recipe, source=source, out="out")
    assert reasons(result) == dict.fromkeys(("odd", "no_rows", "raised", "invalid_row", "duplicate"), 1)
    assert list(result.dataset["train"]["text"]) == ["a", "b"] and len(result.rejected) == 5
    assert not rowsmith.validate("out", recipe) and rowsmith.reproduce("out", "again", recipe=recipe).identical


def test_row_ids_stay_when_other_rows_change():
    step = Step("split", lambda row, settings: [{"text": "a"}, {"text": "b"}])
    with Session("out", Settings()) as session:
        before, after = (step(rows, session)["row_id"] for rows in (questions(3), questions(6).select([5, 2, 1])))
    assert len(set(before) & set(after)) == 4 and len(set(before)) == 6


def test_fields_may_have_the_names_of_bookkeeping_columns_or_be_absent():
    def mark(row, settings):
        return row | {"reason": "mine", "status": 3} | ({"note": "first"} if row["source_index"] == 0 else {})

    def finish(row, settings):
        return {"rows": [{"text": f"{row['reason']} {row['status']} {row.get('note', 'none')}", "extra": 1}]}

    result = rowsmith.build(own_recipe(Step("mark", mark), Step("finish", finish)), source=questions(2), out="out")
    assert read_lines(result.release / "data/train.jsonl") == [
        {"text": f"mine 3 {note}", "extra": 1} for note in ("first", "none")
    ]


def test_a_sources_columns_cannot_pass_for_a_steps(provider):
    def build(out, **columns):
        options = {"out": out, "endpoint": provider.url, "settings": {"format": False}}
        return data_of(rowsmith.build("knowledge-qa", source=questions(1, **columns), **options).release)

    planted = {name: ["planted"] for name in ("formatter", "judge_model", "host", "effort", "trace", "calls", "reason")}
    assert build("a", answer=[4], version=[[1]], rows=[[{}]], **planted) == build("b")


def test_a_step_cannot_drop_rows_without_a_reason():
    recipe = own_recipe(DatasetStep("thin", lambda rows, session: rows.select([0])))
    with pytest.raises(rowsmith.Error, match="dropped rows without a reason"):
        rowsmith.build(recipe, source=questions(2), out="out")


scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e300, 1e300) | st.text()
values = st.recursive(
    scalars | st.just("123"), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.tuples(values, values), min_size=1, max_size=4))
def test_any_json_value_reaches_the_next_step_unchanged(pairs):
    seen = {}
    steps = (
        lambda row, _: {"value": pairs[row["source_index"]][0]},
        lambda row, _: {"value": pairs[row["source_index"]][1]} if row["source_index"] % 2 else None,
        lambda row, _: seen.update({row["source_index"]: row["value"]}),
    )
    with Session("out", Settings(), quiet=True) as session:
        rows = questions(len(pairs))
        for step in steps:
            rows = Step("step", step)(rows, session)
    assert repr([seen[at] for at in range(len(pairs))]) == repr([pair[at % 2] for at, pair in enumerate(pairs)])


@given(st.lists(st.tuples(st.integers(0, 10**5), st.integers(1, 5)), min_size=1, max_size=3))
def test_usage_sums_to_the_bill_however_rows_split(levels):
    rows, billed = [[]], 0
    for tokens, parts in levels:
        call = {"prompt_tokens": tokens, "completion_tokens": 1, "reasoning_tokens": None, "cost_usd": tokens / 1e6}
        billed += tokens * len(rows)
        rows = [shared_calls([*calls, call], at, parts) for calls in rows for at in range(parts)]
    assert sum(row_usage(calls)["prompt_tokens"] for calls in rows) == billed
    assert sum(row_usage(calls)["cost_usd"] for calls in rows) == pytest.approx(billed / 1e6)
