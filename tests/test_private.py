"""Every value here is made up. Key-shaped strings are assembled so that no secret scanner trips on this file."""

import hashlib
import random
import string

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsmith.core import Role
from rowsmith.core.role import public_name
from rowsmith.llm.request import Request
from rowsmith.text.private import find_private


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


PRIVATE = [
    ("an OpenAI-style key", "sk-" + "proj-" + noise(60)),
    ("an Anthropic key", "sk-" + "ant-api03-" + noise(90)),
    ("an OpenRouter key", "sk-" + "or-v1-" + noise(64, "0123456789abcdef")),
    ("a Hugging Face token", "hf" + "_" + noise(34, string.ascii_letters)),
    ("an AWS key", "AK" + "IA" + noise(16, string.ascii_uppercase)),
    ("a Google key", "AI" + "za" + noise(35)),
    ("a GitHub token", "gh" + "p_" + noise(36)),
    ("a Slack token", "xo" + "xb-4817-" + noise(24)),
    ("a Stripe key", "sk_" + "live_" + noise(24)),
    ("a JSON web token", f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}"),
    ("a private key", "-----BEGIN RSA PRIVATE" + " KEY-----\n" + noise(64)),
    ("a key or token", f'api_key: str = "{noise(32)}"'),
    ("a key or token", "Authorization: Bearer " + noise(40)),
    ("a password", "password: " + '"kawasemi0412"'),
    ("a password", f"パスワードは「{noise(9)}!7」"),
    ("a password in a URL", f"mysql://app:{noise(9)}" + "@db.kumo-no-ue.jp/shop"),
    ("a personal email address", "k.morishita84@kumo-no-ue.jp"),
    ("a personal email address", "ｍｏｒｉ７７＠ｋｕｍｏ－ｎｏ－ｕｅ．ｊｐ"),
    ("a personal phone number", "０９０ー３８１７ー４６２９"),
    ("a personal phone number", "TEL09038174629"),
    ("a personal phone number", "03(5817)4629"),
    ("a personal phone number", "۰۹۳۵ ۷۴۸ ۳۹ ۱۶"),
    ("a personal phone number", "(415) 738‑2916"),
    ("a personal phone number", "+49 151 28473916"),
]
LOOK_ALIKES = [
    "user@example.com, info@kumo-no-ue.jp, git@github.com:a/b.git, react@18.2.0, logo@2x.png",
    "ssh -i key.pem deploy@build.kumo-no-ue.jp",
    "sk-" + "x" * 48,
    "AK" + "IAIOSFODNN7EXAMPLE",
    "api_key='YOUR_API_KEY'",
    "postgres://user:password@localhost/db",
    "password = hashed_password2; token = tokenizer.encode(text)",
    "パスワードはArgon2idで保存します",
    "090-1234-5678, (212) 555-0147, ۰۹۱۲۳۴۵۶۷۸۹",
    "119、#7119、0120-279-338、0570-064-556、1-800-273-8255",
    "東京いのちの電話 03-3264-4343",
    "2024-03-15 09:30:00, ISBN 0-306-40615-2, 〒060-0808, 192.168.100.200, v10.0.19045.3803",
    "commit " + noise(40, "0123456789abcdef"),
    "2147483647, 299 792 458 m/s, 150,000-450,000/mm3, 250-500-1000 mg",
]
WINDOWS_PATHS = [
    r"C:\Users\mori\qwen.gguf",
    "d:/mori/qwen.gguf",
    r"\\nas\mori\qwen.gguf",
    r".\mori\qwen.gguf",
    r"~\mori\qwen.gguf",
    r"mori\qwen.gguf",
    "file:///C:/mori/qwen.gguf",
]


@pytest.mark.parametrize("sentence", ["It is {} now.", "これは{}です。", "این{}است"])
@pytest.mark.parametrize(("kind", "value"), PRIVATE, ids=[kind for kind, _ in PRIVATE])
def test_private_data_is_named_but_not_shown(sentence, kind, value):
    found = find_private(sentence.format(value))
    assert found.reason == "private_data"
    assert f"{kind}:" in found.detail
    assert value[-4:] not in found.detail
    assert find_private(sentence.format(value), known=value) is None


@pytest.mark.parametrize("text", LOOK_ALIKES, ids=range(len(LOOK_ALIKES)))
def test_look_alikes_are_kept(text):
    assert find_private(text) is None


def test_a_known_number_is_ignored_in_any_spelling_and_hides_no_other():
    assert find_private("+81 90 3817 4629", known="０９０ー３８１７ー４６２９") is None
    assert find_private("090-3817-4629 か 080-4417-9263", known="090-3817-4629").detail.endswith("63")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=5) | st.sampled_from([value for _, value in PRIVATE])).map("".join))
def test_a_text_holds_nothing_private_beyond_itself(text):
    assert find_private(text, known=text) is None


def request(model):
    return Request(Role(model=model), [{"role": "system", "content": "S"}, {"role": "user", "content": "U"}])


@pytest.mark.parametrize("path", WINDOWS_PATHS)
def test_a_windows_path_is_not_published_and_its_public_name_finds_the_same_replies(path):
    published = Role(model=path).model_dump()["model"]
    assert published.startswith("qwen.gguf-")
    assert request(published).key() == request(path).key()


def test_the_former_key_of_a_windows_path_hashes_the_path_itself():
    parts = [WINDOWS_PATHS[0], "S", "U", 0.7, None, None, 1]
    assert request(WINDOWS_PATHS[0]).former_key() == hashlib.sha256(orjson.dumps(parts)).hexdigest()[:32]


@pytest.mark.parametrize("model", ["Qwen/Qwen3-8B", "qwen3:8b", "hf.co/a/b:Q4_K_M", "/models/qwen.gguf"])
def test_other_names_keep_their_key(model):
    assert request(model).former_key() is None
    assert (public_name(model) == model) != model.startswith("/")
