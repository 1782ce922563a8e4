"""Tell a question or a request from a statement."""

import re

_ASKING = re.compile(
    r"(?:[?？؟]|(?:か|かな|っけ|ください|下さい|なさい|せよ|べよ|えよ|[てで]|たい(?:です)?"
    r"|[ほ欲]しい(?:です)?|願いします|とは|は)[。.!！]?)\W*$"
    r"|^(?:please|explain|describe|list|name|give|tell|write|compare|define|summari[sz]e)\b",
    re.IGNORECASE,
)


def is_asking(sentence: str) -> bool:
    return bool(_ASKING.search(sentence.strip()[-200:]) or _ASKING.match(sentence.strip()[:20]))
