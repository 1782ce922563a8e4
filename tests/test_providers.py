import json
import socket
import ssl
from pathlib import Path

import pytest
import trustme
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from rowsmith.core.errors import Error, UsageError
from rowsmith.core.role import Role
from rowsmith.llm.endpoint import resolve
from rowsmith.llm.faults import Fault, classify
from rowsmith.llm.reply import Reply, parse_body
from rowsmith.llm.request import Request
from tests.conftest import read_lines, reasons
from tests.provider import ANSWERER, BILLED_FAULTS, FORMATTER, FREE_FAULTS, error, first_try, only_row_3
from tests.replies import answer_to, question

KEY = "sk-test-0123456789abcdef"
OFF = {"thinking": {"type": "disabled"}}
ON = {"thinking": {"type": "enabled"}}
PLAIN = {"max_tokens": 16_000, "reasoning_effort": "medium", "temperature": 0.7}


def assert_all_good(result, count):
    rows = read_lines(result.release / "data/train.jsonl")
    turns = [(row["messages"][2]["content"], row["messages"][2]["reasoning"]) for row in rows]
    assert turns == [answer_to(question(number))[1:3] for number in range(count)]


@pytest.mark.parametrize(
    ("dialect", "structured", "answering", "on_card"),
    [
        ("generic", "json_schema", PLAIN, "| 0.7 | medium |"),
        ("ollama", "json_schema", PLAIN, "| 0.7 | medium |"),
        ("huggingface", "json_schema", PLAIN, "| 0.7 | medium |"),
        (
            "openai",
            "json_schema",
            {"max_completion_tokens": 16_000, "reasoning_effort": "medium"},
            "| 送信せず | medium |",
        ),
        ("deepseek", "json_object", {"max_tokens": 16_000, "reasoning_effort": "high", **ON}, "| 送信せず | high |"),
        ("moonshot", "json_object", {"max_completion_tokens": 16_000, **ON}, "| 送信せず | 送信せず |"),
        (
            "openrouter",
            "json_schema",
            {
                "max_tokens": 16_000,
                "reasoning": {"effort": "medium"},
                "temperature": 0.7,
                "provider": {
                    "data_collection": "deny",
                    "max_price": {"prompt": 0.75, "completion": 3.75, "request": 0},
                },
            },
            "| 0.7 | medium |",
        ),
    ],
)
def test_each_dialect_is_spelled_its_own_way(build, serve, dialect, structured, answering, on_card):
    provider = serve(dialect)
    medium = next(number for number in range(50) if answer_to(question(number))[0] == "medium")
    result = build(provider, [medium], {"answerer.reasoning": "optional"}, budget=1)
    formatting, answer = provider.requests
    assert formatting["response_format"]["type"] == structured
    assert formatting.get("thinking") == (OFF["thinking"] if "thinking" in answering else None)
    assert {name: value for name, value in answer.items() if name not in ("model", "messages")} == answering
    assert on_card in (result.release / "README.md").read_text()
    assert result.manifest.cost_usd == pytest.approx(provider.bill)


@pytest.mark.parametrize(
    ("url", "dialect", "key_env"),
    [
        ("https://openrouter.ai/api/v1/", "openrouter", "OPENROUTER_API_KEY"),
        ("https://api.deepseek.com", "deepseek", "DEEPSEEK_API_KEY"),
        ("https://api.openai.com/v1/chat/completions", "openai", "OPENAI_API_KEY"),
        ("http://127.0.0.1:11434", "ollama", ""),
        ("https://api.openai.com.example.invalid/v1", "generic", "ROWSMITH_API_KEY"),
    ],
)
def test_a_known_host_gets_its_dialect_and_key(url, dialect, key_env):
    endpoint = resolve(Role(model="m"), url)
    assert (endpoint.dialect.name, endpoint.key_env, endpoint.url[-3:]) == (dialect, key_env, "/v1")


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content", "reasoning_details", "inline", "unopened"])
def test_a_trace_gives_the_same_row_wherever_it_is(build, provider, field):
    provider.trace_field = field
    assert_all_good(build(provider), 10)


@pytest.mark.parametrize("content", ["<think>まだ考えている途中です", "考えました。</think>"])
def test_a_trace_never_becomes_an_answer(build, serve, content):
    result = build(serve(script=only_row_3({"content": content, "reasoning": None})))
    assert reasons(result) == {"empty_reply": 1}


@pytest.mark.parametrize("fault", FREE_FAULTS + BILLED_FAULTS)
def test_a_providers_fault_is_retried_and_never_replayed(build, serve, fault):
    provider = serve(script=first_try(fault))
    assert_all_good(build(provider, 4), 4)
    assert_all_good(build(provider, 4), 4)
    assert len(provider.asked(ANSWERER)) == 8


def test_an_invalid_structured_reply_is_asked_again_with_the_error(build, serve):
    bad = {"content": json.dumps({"question": "x", "effort": "extreme", "is_knowledge_question": True})}
    provider = serve(script=first_try(bad, FORMATTER))
    result = build(provider, 1)
    assert "$.effort: 'extreme' is not one of" in provider.requests[1]["messages"][1]["content"]
    assert read_lines(result.release / "provenance/train.jsonl")[0]["cost_usd"] == pytest.approx(provider.bill)
    stubborn = serve(script=lambda body: bad)
    assert reasons(build(stubborn, 1, out="other")) == {"invalid_json": 1}
    assert len(stubborn.requests) == 3


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (lambda: error(400, "This model's maximum context length is 8192 tokens"), "context_length"),
        (lambda: error(400, "Your request exceeded model token limit: 262144"), "context_length"),
        (lambda: error(403, "Input was flagged", metadata={"reasons": ["violence"]}), "moderation"),
        ({"content": None, "refusal": "I cannot help with that."}, "moderation"),
    ],
)
def test_a_refused_row_is_rejected_once_and_for_all(build, serve, response, reason):
    provider = serve(script=only_row_3(response))
    assert reasons(build(provider)) == reasons(build(provider)) == {reason: 1}
    assert len(provider.requests) == 20


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (lambda: error(401, "User not found"), "Check the key"),
        (lambda: error(402, "Insufficient credits"), "Add credit"),
        (lambda: error(429, "You exceeded your quota", type="insufficient_quota"), "Add credit"),
        (lambda: error(429, "Account suspended", type="exceeded_current_quota_error"), "Add credit"),
        (lambda: error(404, "model_deprecated"), "--set formatter.model"),
        (lambda: web.json_response({"error": {"code": 402, "message": "no credits"}}), "Add credit"),
        (lambda: error(400, "unsupported parameter"), "formatter.dialect"),
    ],
)
def test_a_fatal_error_stops_the_build_at_once(build, serve, response, cause):
    provider = serve(script=lambda body: response())
    with pytest.raises(Error, match=cause):
        build(provider, 300)
    assert len(provider.requests) < 20 and not Path("out/release").exists()


def test_retry_after_is_honoured(build, serve):
    provider = serve(script=first_try(lambda: error(429, "slow down", {"Retry-After": "1"})))
    build(provider, 1)
    assert provider.arrivals[2] >= provider.arrivals[1] + 0.99  # the server's demand, not a speed


def test_the_wait_is_read_from_each_header():
    assert classify(429, "", {"retry-after-ms": "1500", "retry-after": "9"}).wait_s == 1.5
    assert classify(429, "", {"retry-after": "Wed, 21 Oct 2099 07:28:00 GMT"}).wait_s > 10**9
    assert classify(429, "", {"x-ratelimit-reset": "4102444800000"}).wait_s > 10**9


def test_an_endpoint_that_dies_leaves_rows_pending(build, serve):
    provider = serve(script=lambda body: "503" if len(provider.requests) > 130 else None)
    result = build(provider, 100, {"answerer.patience_s": 0.3})
    assert result.stopped.reason == "endpoint_down"
    assert result.manifest.counts.model_dump() == {"source": 100, "kept": 30, "rejected": 0, "pending": 70}


def test_an_endpoint_that_never_answers_leaves_rows_pending(build, provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = build(provider, endpoint=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
    assert (result.manifest.counts.pending, result.manifest.cost_usd, result.release) == (10, 0, None)


def test_a_step_that_rejects_nearly_everything_stops_early(build, serve):
    provider = serve(script=lambda body: "truncated" if body["model"] == ANSWERER else None)
    result = build(provider, 1000)
    assert "mostly as truncated" in result.stopped.detail
    assert len(provider.asked(ANSWERER)) < 200


def test_keep_alives_do_not_extend_the_deadline(build, serve):
    result = build(serve(script=first_try("drip")), 1, {"answerer.deadline_s": 1})
    assert_all_good(result, 1)
    assert result.manifest.unsettled_usd > 16_000 * 2.5e-6


@pytest.mark.parametrize("limit", [{"answerer.rpm": 900}, {"answerer.max_concurrency": 1, "answerer.tpm": 2_000_000}])
def test_a_stated_rate_is_kept_and_waiting_is_no_part_of_the_deadline(build, provider, limit):
    result = build(provider, 20, {"format": False, "answerer.deadline_s": 1} | limit)
    tokens = sum(
        row["prompt_tokens"] + row["completion_tokens"] for row in read_lines(result.release / "provenance/train.jsonl")
    )
    allowed_s = 19 * 60 / 900 if "answerer.rpm" in limit else (tokens - 20_000) * 60 / 2_000_000
    assert provider.arrivals[-1] - provider.arrivals[0] > allowed_s * 0.9  # the provider's rule, not a speed
    assert (len(provider.requests), result.manifest.unsettled_usd) == (20, 0)


def test_a_retired_model_is_found_before_any_call(build, provider):
    del provider.prices[ANSWERER]
    with pytest.raises(Error, match=r"--set answerer\.model=NAME. The nearest on offer: moonshotai/kimi-k2\.6"):
        build(provider)
    assert not provider.requests


def test_a_provider_without_traces_is_refused(build, serve):
    with pytest.raises(UsageError, match="returns no reasoning traces"):
        build(provider := serve("openai"))
    assert not provider.requests


@pytest.mark.parametrize("dialect", ["generic", "openrouter"])
def test_a_bad_key_is_found_before_any_call_and_not_shown(build, serve, dialect):
    provider = serve(dialect, key="another")
    with pytest.raises(Error, match=r"Bearer \[key\]") as raised:
        build(provider, key=KEY, budget=1)
    assert KEY not in str(raised.value) and not provider.requests


def test_each_endpoint_gets_only_its_own_key(build, serve, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "BASE_URL"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Secret: ambient")
    monkeypatch.setenv("ROWSMITH_API_KEY", KEY)
    main, other = serve(key=KEY, script=only_row_3(lambda: error(400, f"bad request from {KEY}"))), serve()
    build(main, settings={"formatter.endpoint": other.url}, budget=1)
    assert "ambient" not in str(main.headers + other.headers)
    assert other.headers and not any("Authorization" in headers for headers in other.headers)
    files = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert b"bad request from [key]" in files and KEY.encode() not in files and b"127.0.0.1" not in files


def test_the_log_key_of_a_request_never_changes():
    request = Request(
        Role(model="m", temperature=0.7),
        [{"role": "system", "content": "system"}, {"role": "user", "content": "質問"}],
        "low",
        {"type": "object"},
    )
    assert request.key() == "a3d13d0547839be3a00119aced0ba63b"


def test_half_a_surrogate_pair_costs_only_its_character():
    assert parse_body(b'{"content": "a\\ud83d"}') == {"content": "a\ufffd"}


words = st.text(min_size=1).map(str.strip).filter(lambda text: text and "think>" not in text)
NAMES = ["choices", "message", "content", "reasoning", "finish_reason", "usage", "cost", "error", "code", "model"]
values = st.recursive(
    st.none() | st.integers(-1, 600) | st.sampled_from(["stop", "length", "答え"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner),
)


@given(words, words, st.sampled_from(["<think>{}</think>{}", "{}\n</think>\n\n{}"]))
def test_inline_traces_are_split_exactly(trace, answer, layout):
    reply = Reply("k", 1, "m", None)
    reply.read({"choices": [{"finish_reason": "stop", "message": {"content": layout.format(trace, answer)}}]}, None)
    assert (reply.trace, reply.text) == (trace, answer)


@given(values, values, values)
def test_any_body_is_a_reply_or_a_fault(message, finish, usage):
    for body in (message, {"choices": [{"message": message, "finish_reason": finish or "stop"}], "usage": usage}):
        reply = Reply("k", 1, "m", None)
        try:
            reply.read(body, None)
        except Fault:
            continue
        assert isinstance(reply.text, str) and reply.finish in ("stop", "truncated")


def test_https_is_used_only_with_a_certificate_that_is_trusted(build, serve, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    provider = serve(tls=context)
    assert "certificate" in build(provider).stopped.detail and not provider.headers
    authority.cert_pem.write_to_path("authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
    assert_all_good(build(provider), 10)


def test_a_proxy_is_used_and_a_redirect_is_not_followed(build, serve, monkeypatch):
    elsewhere = serve()
    proxy = serve(
        script=lambda body: web.Response(status=307, headers={"Location": f"{elsewhere.url}/chat/completions"})
    )
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    assert build(elsewhere, 1).manifest.counts.pending == len(proxy.requests) == 1 and not elsewhere.headers
