import json
from pathlib import Path

from rowsmith.llm import batch
from tests.conftest import read_lines
from tests.replies import reply_to, write_questions

BUILD = ("build", "knowledge-qa", "--source", "q.jsonl", "--out", "out", "--endpoint", "batch")


def run_requests(fail=0):
    """Do what a batch service does: answer in any order, and let some requests expire."""
    results = []
    for request in (line for path in Path("out/batch").iterdir() for line in read_lines(path)):
        assert (request["method"], request["url"]) == ("POST", "/v1/chat/completions")
        body = {"choices": [{"finish_reason": "stop", "message": reply_to(request["body"], 0)[0]}]}
        results.append({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}})
    for result in results[:fail]:
        result |= {"response": None, "error": {"code": "batch_expired", "message": "expired"}}
    Path("results.jsonl").write_text("".join(json.dumps(result) + "\n" for result in reversed(results)))
    return len(results)


def test_a_build_goes_through_batch_files_and_asks_again_for_failures(run):
    write_questions(Path("q.jsonl"), 12)
    asked = []
    while run(*BUILD)[0] == 3:
        asked.append(run_requests(fail=0 if asked else 2))
        assert run("import", "out", "results.jsonl")[0] == 0
    assert asked == [12, 12, 2]
    assert len(read_lines(Path("out/release/data/train.jsonl"))) == 12
    assert "0 imported, 2 known" in run("import", "out", "results.jsonl")[1]


def test_only_results_of_this_folders_requests_are_imported(run):
    write_questions(Path("q.jsonl"), 2)
    run(*BUILD)
    status, printed = run("import", "out", "out/batch/formatter-requests-1.jsonl")
    assert status == 1 and "line 2: not the result of a request" in printed


def test_request_files_keep_within_the_limit(run, monkeypatch):
    monkeypatch.setattr(batch, "MAX_REQUESTS", 5)
    write_questions(Path("q.jsonl"), 12)
    run(*BUILD)
    assert sorted(len(read_lines(path)) for path in Path("out/batch").iterdir()) == [2, 5, 5]
