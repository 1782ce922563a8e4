import pytest

import rowsmith
from rowsmith.core.errors import UsageError
from tests.provider import ANSWERER


def test_extra_fields_are_sent_shown_and_paid_for_once(build, provider):
    build(provider, 3)
    settings = {"answerer.top_p": 0.95, "answerer.extra_body.top_k": "20"}
    build(provider, 3, settings)
    result = build(provider, 3, settings)
    asked = [(body.get("top_p"), body.get("top_k")) for body in provider.asked(ANSWERER)]
    assert asked == [(None, None)] * 3 + [(0.95, 20)] * 3
    card = (result.release / "README.md").read_text().replace("\\", "")
    assert "answerer.top_p: 0.95" in card and "'top_k': 20" in card
    assert not rowsmith.validate(result.release)


def test_routing_options_join_the_price_ceiling_and_may_allow_data_collection(build, serve):
    provider = serve("openrouter")
    build(provider, 1, {"answerer.extra_body.provider.data_collection": "allow"}, budget=1)
    assert [body["provider"]["data_collection"] for body in provider.requests] == ["deny", "allow"]
    assert all("max_price" in body["provider"] for body in provider.requests)


def test_extra_fields_cannot_get_round_the_budget(build, provider):
    with pytest.raises(UsageError, match="cannot hold n"):
        build(provider, 1, {"answerer.extra_body": {"n": 8}})
