"""HTTP to one endpoint, through the `openai` SDK. Every failure leaves here as a Fault with no key in it."""

import asyncio
from collections.abc import Awaitable
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
import openai

from .endpoint import Endpoint
from .faults import Fault, classify
from .reply import parse_body

# Stating these saves CPU: for each call, the SDK deep-copies the default of every option that is left out.
_OPTIONS = openai.RequestOptions(headers={}, params={}, max_retries=0, timeout=None, idempotency_key="unused")
_EMPTY = httpx2.ByteStream(b"")


class _Http(httpx2.AsyncClient):
    """Hands the SDK's requests straight to aiohttp, which takes less CPU than httpx. Only our own headers are sent."""

    def __init__(self, url: httpx2.URL, key: str) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False, timeout=None)
        headers = {"Content-Type": "application/json", "User-Agent": "rowsmith"}
        tls = url.scheme != "https" or httpx2.create_ssl_context()
        self._session = aiohttp.ClientSession(
            # Idle connections are dropped before uvicorn's five seconds are up, or a call could meet one closing.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4, ssl=tls),
            headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            proxy=None if proxy_bypass(url.host) else getproxies().get(url.scheme),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def build_request(self, method: str, url: httpx2.URL | str, *, content: Any = None, **_: Any) -> httpx2.Request:
        return httpx2.Request(method, url, stream=_EMPTY, extensions={"url": url, "body": content})

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        url, body = request.extensions["url"], request.extensions["body"]
        async with self._session.request(request.method, url, data=body, allow_redirects=False) as reply:
            content = await reply.read()
        if reply.status < 300:  # as an extension, the body skips httpx's decoders
            return httpx2.Response(reply.status, stream=_EMPTY, request=request, extensions={"body": content})
        # A failure's headers say how long to wait. aiohttp has unpacked the body already.
        headers = [pair for pair in reply.raw_headers if pair[0].lower() != b"content-encoding"]
        return httpx2.Response(reply.status, headers=headers, content=content, request=request)

    async def aclose(self) -> None:
        await self._session.close()


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {}  # the SDK's own include OPENAI_* variables, whatever the host


class Connection:
    def __init__(self, endpoint: Endpoint, url: str, sockets: int) -> None:
        self._sockets = asyncio.Semaphore(sockets)  # roles share them, and waiting for one is no part of a deadline
        self.endpoint, self._url, http = endpoint, url, _Http(httpx2.URL(url), endpoint.key)
        self._client = _Client(base_url=url, api_key="unused", admin_api_key="", max_retries=0, http_client=http)

    async def get(self, route: str) -> Any:
        return await self._receive(self._client.get(self._url + route, cast_to=httpx2.Response), 30)

    async def complete(self, body: bytes, deadline_s: float) -> Any:
        url = f"{self._url}/chat/completions"  # the SDK would parse a relative URL again for every call
        call = self._client.post(url, content=body, cast_to=httpx2.Response, options=_OPTIONS)
        return await self._receive(call, deadline_s)

    async def close(self) -> None:
        await self._client.close()

    async def _receive(self, call: Awaitable[httpx2.Response], deadline_s: float) -> Any:
        try:
            # The SDK's own time-out is per read, and keep-alives would renew it.
            async with self._sockets, asyncio.timeout(deadline_s):
                content = (await call).extensions["body"]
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
