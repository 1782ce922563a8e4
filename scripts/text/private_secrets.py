"""Keys, tokens and passwords. `plain` is the text folded to ASCII, with its positions unchanged."""

import re
import string
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

MASK = "••••••"

# What each provider's keys begin with, and the random part that follows.
_KEYS = [
    ("an Anthropic key", r"sk-ant-", r"[\w-]{24}"),
    ("an OpenRouter key", r"sk-or-", r"[\w-]{24}"),
    ("an OpenAI-style key", r"sk-(?:proj-|svcacct-|admin-)", r"[\w-]{24}"),
    ("an OpenAI-style key", r"sk-", r"[A-Za-z0-9]{20}"),
    ("a Hugging Face token", r"hf_|api_org_", r"[A-Za-z0-9]{30}"),
    ("an AWS key", r"AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    ("a Google key", r"AIza|GOCSPX-|ya29\.", r"[\w-]{26}"),
    ("a GitHub token", r"gh[pousr]_|github_pat_", r"\w{30}"),
    ("a GitLab token", r"glpat-", r"[\w-]{20}"),
    ("a Slack token", r"xox[abeprs]-|xapp-", r"\d[\w-]{20}"),
    ("a Stripe key", r"[sr]k_live_|whsec_", r"[A-Za-z0-9]{20}"),
    ("a webhook's secret", r"hooks\.slack\.com/services/|discord\.com/api/webhooks/", r"\w{8,20}/[\w/-]{24}"),
    ("a Telegram token", r"(?:bot)?\d{8,10}:AA", r"[\w-]{32}"),
    ("a SendGrid key", r"SG\.", r"[\w-]{22}\.[\w-]{40}"),
    ("a package registry's token", r"npm_|pypi-|dckr_pat_", r"[A-Za-z0-9]{26}"),
    ("an API key", r"gsk_|xai-|pplx-|r8_|csk-|fw_|tvly-|shpat_|dop_v1_|ntn_|sk_|dapi", r"[A-Za-z0-9]{24}"),
    ("an API key", r"nvapi-|tgp_v1_|lsv2_pt_", r"[\w-]{32}"),
    ("a JSON web token", r"eyJ", r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20}"),
]
_KEY = re.compile(r"(?<![\w-])-*+(?:" + "|".join(rf"({prefix})(?={rest})" for _, prefix, rest in _KEYS) + r")[\w./-]++")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]{1,20}: [^\n]{0,80}\n)*+([A-Za-z0-9+/]{40,})")
_KEY_CHARACTERS = bytes(chr(byte) in string.ascii_letters + string.digits + "_-" for byte in range(256))
_SHORTEST_KEY = b"\1" * 20
# The signature of the sample token that most JWT tutorials show.
_SAMPLE_SIGNATURE = "SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c"

_URL_PASSWORD = re.compile(r"://[^\s\0:/@]{0,100}+:([^\s\0/@]{1,200}+)@([\w.-]++)")
_STOCK_PASSWORD = re.compile(
    r"(?:my|db|the|some|user|super|top|strong|secure|new|admin|root|test|guest|postgres|mysql|redis|mongo|pass(?:word|wd)?"
    r"|p[a@]ssw0rd|p@ssword|pwd?|secret|token|key|api|access|tiger|foo|bar|hoge|qwerty|hunter2|abc|dev|[_!-]|\d)++",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|placeholder|redacted|change[_-]?(?:me|this)|your[_-]?(?:[a-z]{3}|db)|[_-]here|x{4}|\*{3}|\.{3}"
    r"|abcdef|1234567|0{8}|^[$%<{\[]|[<>{}]",
    re.IGNORECASE,
)

# Each pattern opens with a literal, which `re` finds much faster than one of several.
_QUOTED = r"""["'`](?P<quoted>[!#-&(-_a-~]{8,200}+)["'`]"""
_VALUE = r"[ >]{0,4}+(?:" + _QUOTED + r"""|["'`]?(?P<bare>[\w!#$%&*+/=?@^~.-]{8,}+)(?![(\[]))"""
_ASSIGNMENTS = {sign[0]: re.compile(sign + _VALUE) for sign in ("=", ":(?: token)?", ">", "Bearer ")}
# Words that stand for such a sign in a sentence, each under a letter that it cannot do without.
_SPOKEN = {
    "i": re.compile("is (?:(?<=word is )|(?<=key is )|(?<=token is ))"),
    "は": re.compile("は(?<=[ドーン]は)"),
    "ز": re.compile("رمز(?: عبور)?(?: من)? "),
}
_SPOKEN_VALUE = re.compile(_VALUE)
_SECRET_NAME = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd?)|パスワード|رمز(?: عبور)?|گذرواژه|پسورد)"
    r"|(?:api|access|secret|private|auth|account|subscription|license|encryption)[ _-]?(?:key|キー)|secret|credentials?"
    r"|(?<!page)(?<!page_)(?<!next)(?<!next_)token|トークン|アクセスキー|シークレット|توکن|کلید api|bearer)"
    r"""(?: من|: ?str(?:ing)?)?[\s"'`*\]]*+(?:[:=：＝は]| ?is)?[\s>"'`「“«]*+\Z""",
    re.IGNORECASE,
)
# A name in code or a technical term, such as `hashed_password2`, `base64Password` or `Argon2id`.
_NAME = re.compile(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|v?\d{1,3}+|[_./-])++")


def find_keys(plain: str) -> Iterator[tuple[str, str, str]]:
    shape = plain.encode().translate(_KEY_CHARACTERS)
    if (first := shape.find(_SHORTEST_KEY)) < 0:
        return
    # The slow pattern reads only from the word with the first long run of key characters to the word with the last.
    start, end = plain.rfind(" ", 0, first) + 1, plain.find(" ", shape.rfind(_SHORTEST_KEY))
    for match in _KEY.finditer(plain, start, len(plain) if end < 0 else end):
        group = match.lastindex or 0
        secret = plain[match.end(group) : match.end()]
        if _looks_random(secret) and _SAMPLE_SIGNATURE not in secret:
            yield _KEYS[group - 1][0], secret, match[group] + MASK
    for match in _PRIVATE_KEY.finditer(plain):
        if _looks_random(match[1]):
            yield "a private key", match[1], MASK


def find_url_passwords(plain: str) -> Iterator[tuple[str, str, str]]:
    for match in _URL_PASSWORD.finditer(plain) if "@" in plain else ():
        password = unquote(match[1])
        if not (_PLACEHOLDER.search(password) or _STOCK_PASSWORD.fullmatch(password) or len(set(password)) == 1):
            yield "a password in a URL", f"{match[1]}@{match[2]}", f"://{MASK}@{MASK}"


def find_assigned_secrets(plain: str, text: str) -> Iterator[tuple[str, str, str]]:
    """Values with no known prefix, which only the name before them marks as secret."""
    matches = [match for sign, pattern in _ASSIGNMENTS.items() if sign in plain for match in pattern.finditer(plain)]
    for letter, words in _SPOKEN.items():
        if letter in text:
            matches += filter(None, (_SPOKEN_VALUE.match(plain, said.end()) for said in words.finditer(text)))
    for match in matches:
        form = "quoted" if match["quoted"] else "bare"
        value, start = match[form].rstrip("."), match.start(form)
        if value.isalpha() and value[1:].islower():
            continue
        name = _SECRET_NAME.search(text, max(0, start - 48), start)
        if not name or _STOCK_PASSWORD.fullmatch(value) or _PLACEHOLDER.search(value) or _SAMPLE_SIGNATURE in value:
            continue
        is_literal_password = name["password"] and form == "quoted" and not value.isalpha()
        if not is_literal_password and _NAME.fullmatch(value.rstrip("!?")) and _changes_of_kind(value) < 8:
            continue
        if name["password"] and _changes_of_kind(value):
            yield "a password", value, MASK
        elif len(value) >= 16 and _looks_random(value) and not value.startswith(("pk_", "sk_test_", "0x")):
            yield "a key or token", value, MASK


def _looks_random(value: str) -> bool:
    return len(set(value)) >= 8 and not _PLACEHOLDER.search(value) and (value.isupper() or _changes_of_kind(value) >= 4)


def _changes_of_kind(value: str) -> int:
    """How often the characters switch between capitals, small letters, digits and symbols."""
    kinds = ((char.isupper(), char.islower(), char.isdigit()) for char in value if char not in "_-.")
    return sum(before != after for before, after in pairwise(kinds))
