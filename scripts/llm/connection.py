"""HTTP to one endpoint, through the `openai` SDK. Every failure leaves here as a Fault with no key in it."""

import asyncio
import copy
from collections.abc import Awaitable
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
import openai
from openai._models import FinalRequestOptions

from .endpoint import Endpoint
from .faults import Fault, classify
from .reply import parse_body

_COMPLETION = FinalRequestOptions.construct(method="post", url="/chat/completions", idempotency_key="unused")


class _Client(openai.AsyncOpenAI):
    """Builds and sends its own requests, with only the key that it is given.

    The stock client sends OPENAI_* variables to any host as headers. Much of its time for a call also goes on
    parsing the same URL again and passing through httpx on the way to aiohttp.
    """

    def __init__(self, url: str, key: str) -> None:
        unused = httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        super().__init__(base_url=url, api_key=key or "none", admin_api_key="", max_retries=0, http_client=unused)
        headers = {"Content-Type": "application/json", "User-Agent": "rowsmith"}
        self._session = aiohttp.ClientSession(
            # Idle connections are dropped before uvicorn's five seconds are up, or a call could meet one closing.
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=4, ssl=httpx2.create_ssl_context() if url.startswith("https") else True
            ),
            headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            proxy=None if proxy_bypass(self.base_url.host) else getproxies().get(self.base_url.scheme),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self._url, self._route = url, cache(lambda method, route: httpx2.Request(method.upper(), url + route))

    def _build_request(self, options: FinalRequestOptions, *, retries_taken: int = 0) -> httpx2.Request:
        request: httpx2.Request = copy.copy(self._route(options.method, options.url))
        request.extensions = {"address": self._url + options.url, "body": options.content}
        return request

    async def _send_request(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        address, body = request.extensions["address"], request.extensions["body"]
        async with self._session.request(request.method, address, data=body, allow_redirects=False) as reply:
            # Only a failure's headers are read: they say how long to wait. aiohttp has unpacked the body already.
            headers = (
                [pair for pair in reply.raw_headers if pair[0].lower() != b"content-encoding"]
                if reply.status >= 300
                else None
            )
            return httpx2.Response(reply.status, headers=headers, content=await reply.read(), request=request)

    async def close(self) -> None:
        await self._session.close()


class Connection:
    def __init__(self, endpoint: Endpoint, url: str, sockets: int) -> None:
        self._sockets = asyncio.Semaphore(sockets)  # roles share them, and waiting for one is no part of a deadline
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
            # The SDK's own time-out is per read, and keep-alives would renew it.
            async with self._sockets, asyncio.timeout(deadline_s):
                content = (await call).content
        except openai.APIStatusError as error:
            raise classify(error.status_code, self._redact(error.body), error.response.headers) from None
        except (aiohttp.ClientError, openai.APIConnectionError) as error:
            cause = error if isinstance(error, aiohttp.ClientError) else error.__cause__  # the SDK wraps some
            unsent = isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            message = self.endpoint.redact(f"the connection failed: {str(cause) or type(cause).__name__}")
            raise Fault("transient", message, billed="nothing" if unsent else "all") from None
        except TimeoutError:  # last, because a failure to connect in time is one too, and costs nothing
            raise Fault("timeout", f"no reply within {deadline_s:g} s", billed="all") from None
        key = self.endpoint.key.encode()
        # A placeholder key such as "none" or "EMPTY" is no secret, and may be an honest word in an answer.
        return parse_body(content.replace(key, b"[key]") if len(key) >= 12 else content)

    def _redact(self, body: Any) -> Any:
        if isinstance(body, dict):
            return {name: self._redact(value) for name, value in body.items()}
        return self.endpoint.redact(str(body)) if isinstance(body, str | list) else body
