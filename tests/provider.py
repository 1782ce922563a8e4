"""A simulated OpenAI-compatible provider on loopback, for the tests and the benchmarks.

It holds requests to each dialect's rules, keeps its own bill, and fails in the ways that real providers do.
"""

import asyncio
import logging
import random
import threading
import time
from collections import Counter, defaultdict, deque

import orjson
import uvloop
from aiohttp import web

from tests import replies

FORMATTER, ANSWERER, JUDGE = "deepseek/deepseek-v3.2", "moonshotai/kimi-k2.5", "moonshotai/kimi-k2.6"
PRICES = {FORMATTER: (0.25, 0.4), ANSWERER: (0.5, 2.5), JUDGE: (1.0, 4.0)}  # per million tokens
FREE_FAULTS = ("429", "503", "in_flight_402")
BILLED_FAULTS = ("reset", "error_body", "no_choices", "partial", "html", "cut_json")
BAD_CONTENT = ("truncated", "empty", "no_trace", "chinese", "loop", "echo", "invalid_json", *replies.NATURAL_FAULTS)
TRACE_FIELDS = {"deepseek": "reasoning_content", "moonshot": "reasoning_content", "openai": None}


def error(status, message, headers=None, **fields):
    body = {"error": {"code": status, "message": message, **fields}}
    return web.json_response(body, status=status, headers=headers)


class Provider:
    """`script(body)` may return a fault's name, a Response, or fields to put in the reply's message.

    Unless `faulty` is off, a few first attempts have a fault of a kind that models make, and the judge fails some.
    """

    def __init__(
        self,
        dialect="generic",
        *,
        slots=10**6,
        queue=False,
        scale=0.0,
        seed=0,
        key=None,
        script=None,
        tls=None,
        faulty=True,
    ):
        self.dialect, self.slots, self.queue, self.scale, self.seed = dialect, slots, queue, scale, seed
        self.key, self.tls, self.script = key, tls, script or (lambda body: None)
        self.faulty, self._has_slipped = faulty, set()
        self.prices, self.lists_prices, self.reports_cost = dict(PRICES), True, dialect in ("generic", "openrouter")
        self.trace_field = TRACE_FIELDS.get(dialect, "reasoning")
        self.finish, self.hides_thinking = "stop", False
        self.rpm, self.window_s, self.keeps_requests = None, 60, True
        self.requests, self.headers, self.arrivals = [], [], []
        self.bill, self.work_s, self.peak = 0.0, 0.0, 0
        self.counts, self.answered, self.busy = Counter(), Counter(), Counter()
        self._window, self._queues = deque(), defaultdict(deque)
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        logging.getLogger("aiohttp").setLevel(logging.CRITICAL)  # killed clients are routine here
        self._thread.start()
        self._server = asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        self.url = f"http{'s' if self.tls else ''}://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1"
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def repeats(self):
        """Good replies that were paid for more than once."""
        return self.answered.total() - len(self.answered)

    def asked(self, model):
        return [body for body in self.requests if body["model"] == model]

    async def _listen(self):
        self._web = web.Server(self._handle, access_log=None)
        return await self._loop.create_server(self._web, "127.0.0.1", 0, backlog=4096, ssl=self.tls)

    async def _close(self):
        self._server.close()
        for connection in self._web.connections:
            connection.force_close()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await asyncio.sleep(0)

    async def _handle(self, request):
        if self.keeps_requests:
            self.headers.append(dict(request.headers))
        is_public = self.dialect == "openrouter" and request.path.endswith("/models")
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}" and not is_public:
            return error(401, f"Incorrect API key provided: {request.headers.get('Authorization')}")
        if request.path.endswith("/models"):
            return web.json_response({"data": [self._listing(model) for model in self.prices]})
        if request.path.endswith("/key"):
            return web.json_response({"data": {}})
        body = orjson.loads(await request.read())
        self.counts["calls"] += 1
        if self.keeps_requests:
            self.requests.append(body)
            self.arrivals.append(time.monotonic())
        if (refusal := self._refuse(body)) is not None:
            return refusal
        act = self.script(body)
        if isinstance(act, web.StreamResponse):
            return act
        if act in FREE_FAULTS:
            return {
                "429": error(429, "slow down", {"retry-after-ms": "20"}),
                "503": error(503, "upstream unavailable"),
                "in_flight_402": error(
                    402, "wait", {"Retry-After": "0.02"}, limit_source="openrouter_in_flight_budget"
                ),
            }[act]
        return await self._complete(request, body, act)

    def _listing(self, model):
        prompt, completion = self.prices[model]
        if self.dialect == "huggingface":
            return {"id": model, "providers": [{"provider": "a", "pricing": {"input": prompt, "output": completion}}]}
        pricing = {"prompt": f"{prompt / 1e6:.12f}", "completion": f"{completion / 1e6:.12f}"}
        return {"id": model, "pricing": pricing} if self.lists_prices else {"id": model}

    def _pool(self, model):
        return (model, self.slots[model]) if isinstance(self.slots, dict) else ("", self.slots)

    def _refuse(self, body):
        if body["model"] not in self.prices:
            return error(404, f"The model {body['model']} does not exist")
        kind = body.get("response_format", {}).get("type")
        broken = {
            "openai": "max_tokens" in body or ("reasoning_effort" in body and "temperature" in body),
            "deepseek": kind == "json_schema" or "max_tokens" not in body,
            "moonshot": "temperature" in body or kind == "json_schema",
            "ollama": "max_tokens" not in body,
        }
        if broken.get(self.dialect) or ("reasoning" in body and self.dialect != "openrouter"):
            return error(400, "unsupported parameter")
        ceiling = body.get("provider", {}).get("max_price")
        if ceiling and ceiling["completion"] < self.prices[body["model"]][1]:
            return error(404, "No endpoints found that satisfy the max price for this request")
        now, (pool, slots) = time.monotonic(), self._pool(body["model"])
        while self._window and self._window[0] < now - self.window_s:
            self._window.popleft()
        is_over_rate = self.rpm and len(self._window) >= self.rpm * self.window_s / 60
        if is_over_rate or (not self.queue and self.busy[pool] >= slots):
            self.counts["429"] += 1
            return error(429, "too many requests", {"Retry-After": "1"})
        if self.rpm:
            self._window.append(now)
        return None

    async def _serve(self, model, seconds):
        pool, slots = self._pool(model)
        self.busy[pool] += 1
        self.peak = max(self.peak, self.busy.total())
        if self.busy[pool] > slots and self.queue:
            self._queues[pool].append(turn := self._loop.create_future())
            await turn
        if seconds:
            await asyncio.sleep(seconds)
        self.busy[pool] -= 1
        self.work_s += seconds
        if self._queues[pool]:
            self._queues[pool].popleft().set_result(None)

    async def _complete(self, request, body, act):
        text = body["messages"][-1]["content"]
        message, seconds = replies.reply_to(body, self.seed, self.faulty)
        if act is None and "reasoning" in message:
            act = self._natural_fault(text)
        finish = "length" if act == "truncated" else self.finish
        message |= act if isinstance(act, dict) else replies.spoil(message, act, text)
        usage = self._usage(body, message)
        self.bill += usage["cost"]  # billed on arrival: an abandoned call is not refunded
        if isinstance(act, str):
            self.counts[act] += 1
        if act is None:
            self.answered[body["model"], hash(text), hash(body["messages"][0]["content"])] += 1
        if act == "drip":
            stream = web.StreamResponse()
            await stream.prepare(request)
            for _ in range(600):
                await stream.write(b"\n")
                await asyncio.sleep(0.05)
        await self._serve(body["model"], seconds * self.scale)
        if not self.reports_cost:
            del usage["cost"]
        if self.hides_thinking:  # as Gemini does
            usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"]
            usage["completion_tokens"] -= usage.pop("completion_tokens_details")["reasoning_tokens"]
        choice = {"message": self._lay_out(message), "finish_reason": finish}
        reply = {"model": body["model"], "provider": "Stand-in", "choices": [choice], "usage": usage}
        if act == "reset":
            request.transport.abort()
        elif act == "error_body":
            reply = {"error": {"code": 502, "message": "the host fell over"}, "usage": usage}
        elif act == "no_choices":
            reply["choices"] = []
        elif act == "partial":
            choice |= {"finish_reason": "error", "error": {"code": 502, "message": "the host fell over"}}
        elif act == "html":
            return web.Response(text="<html>Bad gateway</html>", content_type="text/html")
        content = b"\n\n" + orjson.dumps(reply)
        return web.Response(body=content[:-40] if act == "cut_json" else content, content_type="application/json")

    def _natural_fault(self, text):
        if not self.faulty or text in self._has_slipped:
            return None
        if fault := replies.natural_fault(text, self.seed):
            self._has_slipped.add(text)
        return fault

    def _usage(self, body, message):
        prompt, thought = sum(len(turn["content"]) for turn in body["messages"]), len(message.get("reasoning") or "")
        cap = body.get("max_tokens") or body["max_completion_tokens"]
        completion = min(cap, len(message["content"] or "") + thought + 1)
        price_in, price_out = self.prices[body["model"]]
        return {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "completion_tokens_details": {"reasoning_tokens": min(thought, completion)},
            "cost": (prompt * price_in + completion * price_out) / 1e6,
        }

    def _lay_out(self, message):
        trace, content = message.pop("reasoning", None), message["content"]
        if not trace or not self.trace_field:
            return message
        return message | {
            "reasoning_details": {"reasoning_details": [{"type": "reasoning.text", "text": trace}]},
            "inline": {"content": f"<think>\n{trace}\n</think>\n\n{content}"},
            "unopened": {"content": f"{trace}</think>{content}"},
        }.get(self.trace_field, {self.trace_field: trace})


def sometimes(share, faults, seed=0):
    """A script that spoils a share of the calls."""
    dice = random.Random(seed)
    return lambda body: dice.choice(faults) if dice.random() < share else None


def first_try(act, model=ANSWERER):
    """A script that spoils each question's first call to one model."""
    seen = set()

    def script(body):
        text = body["messages"][-1]["content"]
        if body["model"] != model or text in seen:
            return None
        seen.add(text)
        return act() if callable(act) else act

    return script


def only_row_3(act):
    return lambda body: (
        (act() if callable(act) else act) if body["model"] == ANSWERER and "第3章" in str(body) else None
    )
