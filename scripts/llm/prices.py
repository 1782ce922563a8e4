"""What a model costs: from the settings, the endpoint's model list or the genai-prices library, in that order."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from ..core import Role
from .dialects import Dialect

# OpenRouter lists its cheapest host's price. Allowing 50% more keeps other hosts available.
HEADROOM = 1.5
PERIOD_S, PERIODS = 1800, 48  # prices that follow the clock change on the half hour


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens. `headroom` times these is the most that a call may be charged."""

    prompt: float
    completion: float
    cached: float | None = None
    headroom: float = 1
    by_period: tuple["Price", ...] = ()  # through the day in UTC, where it changes. This price is then the highest

    def between(self, start: float, end: float) -> "Price":
        """The highest price while a call ran: a provider may bill by either end of it."""
        if not self.by_period:
            return self
        periods = range(int(start // PERIOD_S), int(end // PERIOD_S) + 1)
        return max((self.by_period[period % PERIODS] for period in periods), key=lambda price: price.completion)

    def of(self, prompt_tokens: int, completion_tokens: int, cached_tokens: int = 0) -> float:
        saved = min(cached_tokens, prompt_tokens) * (0 if self.cached is None else self.prompt - self.cached)
        return (prompt_tokens * self.prompt - saved + completion_tokens * self.completion) / 1e6

    def at_most(self, prompt_tokens: int, completion_tokens: int) -> float:
        return self.of(prompt_tokens, completion_tokens) * self.headroom * 1.05  # 5% is OpenRouter's BYOK fee

    def ceiling(self) -> dict[str, float]:
        """OpenRouter's `max_price`, which keeps calls away from more expensive hosts."""
        prompt, completion = round(self.prompt * self.headroom, 6), round(self.completion * self.headroom, 6)
        return {"prompt": prompt, "completion": completion, "request": 0}


def find_price(role: Role, dialect: Dialect, listed: dict[str, Any]) -> Price | None:
    if role.price_in is not None and role.price_out is not None:
        return Price(role.price_in, role.price_out)
    if dialect.name == "local":
        return Price(0, 0)
    headroom = HEADROOM if dialect.takes_max_price else 1
    with suppress(LookupError, TypeError, ValueError):  # OpenRouter's layout: strings, per token
        pricing = listed["pricing"]
        prompt, completion = float(pricing["prompt"]) * 1e6, float(pricing["completion"]) * 1e6
        cached = float(pricing["input_cache_read"]) * 1e6 if pricing.get("input_cache_read") else None
        if min(prompt, completion) >= 0:  # a router model lists -1
            return Price(prompt, completion, cached, headroom)
    with suppress(LookupError, TypeError, ValueError):  # Hugging Face: per million and per host; assume the highest
        hosts = listed["providers"]
        named = [host for host in hosts if role.model.endswith(f":{host.get('provider')}")]
        prices = [host["pricing"] for host in named or hosts if host.get("pricing")]
        return Price(max(price["input"] for price in prices), max(price["output"] for price in prices))
    return _look_up(role.model, dialect.price_source, headroom) if dialect.price_source else None


def _look_up(model: str, provider: str, headroom: float) -> Price | None:
    from genai_prices import Usage, calc_price

    def price_at(period: int) -> Price:
        time = datetime.fromtimestamp(midnight + period * PERIOD_S + 1, UTC)

        def per_million(**tokens: Any) -> float:
            cost = calc_price(Usage(**tokens), model, provider_id=provider, genai_request_timestamp=time)
            return float(cost.total_price * 1000)

        cached = per_million(input_tokens=1000, cache_read_tokens=1000)
        return Price(per_million(input_tokens=1000), per_million(output_tokens=1000), cached)

    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    try:
        prices = tuple(map(price_at, range(PERIODS)))
    except LookupError:
        return None
    highest = max(prices, key=lambda price: price.completion)
    # Listed prices age, so the worst case allows for double.
    return replace(highest, headroom=max(headroom, 2), by_period=prices if len(set(prices)) > 1 else ())
