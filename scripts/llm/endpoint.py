"""Turn an endpoint's name or URL into an address, a dialect and the one key that belongs to it."""

import ipaddress
import os
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from ..core import Role, Settings, UsageError
from .dialects import DIALECTS, Dialect

OWN_KEY_ENV = "ROWSMITH_API_KEY"
PROVIDERS = {name: dialect.url for name, dialect in DIALECTS.items() if dialect.url}
CHOICES = f"{', '.join(PROVIDERS)}, local, batch, or the URL of any OpenAI-compatible server"
_HOSTS = {urlsplit(url).netloc: DIALECTS[name] for name, url in PROVIDERS.items()}
_HOSTS |= {"127.0.0.1:11434": DIALECTS["ollama"], "api.moonshot.cn": DIALECTS["moonshot"]}


@dataclass(frozen=True)
class Endpoint:
    url: str  # empty unless the kind is http
    dialect: Dialect
    key_env: str = ""
    key: str = field(default="", repr=False)
    kind: Literal["http", "local", "batch"] = "http"

    @property
    def is_free(self) -> bool:
        """Whether a build may run here without a budget."""
        return self.kind != "http" or (not self.key and _is_loopback(urlsplit(self.url).hostname or ""))

    @property
    def name(self) -> str:
        return self.url or self.kind

    @property
    def lacks_key(self) -> bool:
        return not self.key and self.key_env not in ("", OWN_KEY_ENV)

    def redact(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text


class Endpoints:
    """Where each role's calls go. Keys are read once, here, so that a cluster's workers need none of their own."""

    def __init__(self, settings: Settings, key: str | None, is_used: bool = True) -> None:
        self._default = settings.endpoint or ("openrouter" if os.environ.get("OPENROUTER_API_KEY") else "")
        self._key, self._found = key, dict[tuple[str | None, ...], Endpoint]()
        self.roles = list(settings.roles().values()) if is_used else []
        known = [self.of(role) for role in self.roles if role.endpoint or self._default]
        self.kinds, self.are_free = {found.kind for found in known}, all(found.is_free for found in known)

    def of(self, role: Role) -> Endpoint:
        if (route := (role.endpoint, role.dialect, role.key_env)) not in self._found:
            self._found[route] = resolve(role, self._default, self._key)
        return self._found[route]

    def check(self) -> None:
        """Raise if a role has no valid endpoint."""
        for role in self.roles:
            self.of(role)


def resolve(role: Role, default: str, key: str | None = None) -> Endpoint:
    """Find a role's endpoint. `key` and ROWSMITH_API_KEY belong to the default endpoint and go nowhere else."""
    name = (role.endpoint or default).strip()
    if role.dialect and role.dialect not in DIALECTS:
        raise UsageError(f'There is no dialect "{role.dialect}". Choose from {", ".join(DIALECTS)}.')
    if name.lower() == "local":
        return Endpoint("", DIALECTS["local"], kind="local")
    if name.lower() == "batch":
        return Endpoint("", DIALECTS[role.dialect or "generic"], kind="batch")
    if not name:
        raise UsageError(f"Say where replies come from. Set OPENROUTER_API_KEY, or give --endpoint: {CHOICES}.")
    url = PROVIDERS.get(name.lower()) or name.rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if "@" in url or "?" in url:
        raise UsageError(f"An endpoint's URL cannot hold credentials or a query. Put the key in {OWN_KEY_ENV}.")
    if not is_url:
        raise UsageError(f'"{name}" is not an endpoint. Choose {CHOICES}.')
    known = _HOSTS.get(parts.netloc.lower().removesuffix(":443"))
    if known and known.key_env and parts.scheme != "https":
        raise UsageError(f"{url} would send the key unencrypted. Use https.")
    if not parts.path:
        url += urlsplit(known.url).path if known else "/v1"
    is_default = name == default.strip()
    key_env = role.key_env or (known.key_env if known else OWN_KEY_ENV if is_default else "")
    key = (key if key is not None and is_default else os.environ.get(key_env, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"The key in {key_env} holds characters that no key has. Copy it again.")
    return Endpoint(url, DIALECTS[role.dialect] if role.dialect else known or DIALECTS["generic"], key_env, key)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
