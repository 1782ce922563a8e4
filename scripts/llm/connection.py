"""HTTP to one endpoint, through the `openai` SDK. Every failure leaves here as a Fault with no key in it."""

import asyncio
from collections.abc import Awaitable
from functools import cache
from typing import Any

import aiohttp
import httpx2
import openai
from openai._models import FinalRequestOptions

from .endpoint import Endpoint
from .faults import Fault, classify
from .reply import parse_body

_COMPLETION = FinalRequestOptions.construct(method="post", url="/chat/completions", idempotency_key="unused")


class _Client(openai.AsyncOpenAI):
    """Builds its own requests, with only the key that it is given.

    The stock builder sends OPENAI_* variables to any host as headers, and takes a third of a call's time in this
    process, mostly to parse the same URL again.
    """

    def __init__(self, url: str, key: str) -> None:
        # Idle connections are dropped before uvicorn's five seconds are up, or a call could meet one as it closes.
        limits = httpx2.Limits(max_connections=1_000_000, keepalive_expiry=4)
        transport = openai.DefaultAioHttpClient(limits=limits, follow_redirects=False)
        super().__init__(base_url=url, api_key=key or "none", admin_api_key="", max_retries=0, http_client=transport)
        headers = {"Content-Type": "application/json", "User-Agent": "rowsmith", "Accept-Encoding": "gzip"}
        self._own_headers = httpx2.Headers(headers | ({"Authorization": f"Bearer {key}"} if key else {}))
        self._address = cache(lambda route: httpx2.URL(url + route))

    def _build_request(self, options: FinalRequestOptions, *, retries_taken: int = 0) -> httpx2.Request:
        body = options.content if isinstance(options.content, bytes) else None
        url, waits = self._address(options.url), {"timeout": {"connect": 30}}
        return httpx2.Request(options.method.upper(), url, headers=self._own_headers, content=body, extensions=waits)


class Connection:
    def __init__(self, endpoint: Endpoint, url: str) -> None:
        self.endpoint, self._client = endpoint, _Client(url, endpoint.key)

    async def get(self, route: str) -> Any:
        return await self._receive(self._client.get(route, cast_to=httpx2.Response), 30)

    async def complete(self, body: bytes, deadline_s: float) -> Any:
        call = self._client.request(httpx2.Response, _COMPLETION.model_copy(update={"content": body}))
        return await self._receive(call, deadline_s)

    async def close(self) -> None:
        await self._client.close()

    async def _receive(self, call: Awaitable[httpx2.Response], deadline_s: float) -> Any:
        try:
            async with asyncio.timeout(deadline_s):  # the SDK's time-out is per read, and keep-alives renew it
                content = (await call).content
        except TimeoutError:
            raise Fault("timeout", f"no reply within {deadline_s:g} s", billed="all") from None
        except openai.APIStatusError as error:
            raise classify(error.status_code, self._redact(error.body), error.response.headers) from None
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
                cause = cause.__cause__
            unsent = isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            message = self.endpoint.redact(f"the connection failed: {cause or type(cause).__name__}")
            raise Fault("transient", message, billed="nothing" if unsent else "all") from None
        key = self.endpoint.key.encode()
        # A placeholder key such as "none" or "EMPTY" is no secret, and may be an honest word in an answer.
        return parse_body(content.replace(key, b"[key]") if len(key) >= 12 else content)

    def _redact(self, body: Any) -> Any:
        if isinstance(body, dict):
            return {name: self._redact(value) for name, value in body.items()}
        return self.endpoint.redact(str(body)) if isinstance(body, str | list) else body
