"""Find what a server should have taken out of a reply: template tokens, thinking tags and control characters."""

import re

from ...core import Rejected

_THINK = r"(?:\w{1,8}:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratchpad|analysis|inner_monologue|思考)"
_THINKING_TAG = re.compile(
    rf"</? ?{_THINK} ?>|＜/?{_THINK}＞|&lt;/?{_THINK}&gt;"
    r"|◁/?think▷|\[/?(?:THINK(?:ING)?|(?:BEGIN|END)[ _](?:OF[ _])?THOUGHT)\]"
    r"|<\|(?:(?:begin|start|end)_(?:of_)?(?:thought|thinking)|/?think)\|>",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"<[|｜][\w▁/.:-]{1,40}[|｜]>|<\|[a-z_]{3,20}>|<[a-z_]{3,20}\|>|<</?SYS>>|<(?:start|end)_of_\w{1,12}>"
    r"|<(?:bos|eos|eod|eot|pad|unk|sop|eop|EOD[\w|-]{0,12}|unused\d{1,4}|extra_id_\d{1,4}|SPECIAL_\d{1,4})>|</?s>|<[|｜][\w▁]{2,30}[|｜]?\Z"
    r"|</?(?:\w{1,8}:)?(?:tool_calls?|tool_response|function_calls?|answer|final_answer)>"
    r"|\[(?:/?INST|/?SYSTEM_PROMPT|TOOL_CALLS|gMASK|EOS|PAD|UNK|\|\w{1,16}\|)\]|\[e~\[|assistantfinal"
)
# Joiners and direction marks are left out, because Persian and emoji need them.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd-\uffff\ud800-\udfff\u202d\u202e]")
_MISREAD = re.compile(r"縺[^ぁ-ゖ]{1,3}[縺繧繝]|â€.|Ã[¡-ª¬-º¼-¿]")  # UTF-8 that was read as Shift_JIS or Windows-1252
_STRIKETHROUGH = re.compile(r"<s>[^<\[\n]{1,80}</s>(?!\s{0,9}(?:\Z|<s>))")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,200}`", re.DOTALL)
_ABOUT_MARKUP = re.compile(
    r"タグ|トークン|モデル|LLM|出力|テンプレート|标签|模板|\btags?\b|token|template|chatml|xml|html", re.IGNORECASE
)


def find_markup_fault(text: str, asked: str = "", where: str = "reply") -> Rejected | None:
    """Markup that `asked` holds too is the subject of the reply, and no fault."""
    if _CONTROL.search(text):
        for character in _CONTROL.findall(text):
            if character not in asked:
                return Rejected("garbled", f"The {where} holds the broken or control character U+{ord(character):04X}.")
    if (
        ("縺" in text or "â" in text or "Ã" in text)
        and (found := _MISREAD.search(text))
        and not _is_about_encoding(asked)
    ):
        return Rejected("garbled", f"The {where} holds text in the wrong encoding: {found[0]}.")
    if not _may_hold_tag(text) and "assistantfinal" not in text:
        return None
    if tag := _find_unasked(_THINKING_TAG, text, asked):
        return Rejected("trace_as_answer", f"The {where} holds the thinking tag {tag}.")
    if token := _find_unasked(_TOKEN, text, asked):
        return Rejected("template_token", f"The {where} holds the chat template token {token}.")
    return None


def mend_trace(trace: str) -> str:
    """Strip thinking tags from the two ends of a trace. With a tag further in, it is not certain where it ends."""
    if not _may_hold_tag(trace):
        return trace
    parts = [part for part in _THINKING_TAG.split(trace) if part.strip()]
    if len(parts) > 1 or parts == [trace]:
        return trace
    return parts[0].strip() if parts else ""


def _may_hold_tag(text: str) -> bool:
    return "<" in text or "[" in text or "◁" in text or "＜" in text or "&" in text


def _find_unasked(pattern: re.Pattern[str], text: str, asked: str) -> str | None:
    if not pattern.search(text):
        return None
    if _ABOUT_MARKUP.search(asked) or _TOKEN.search(asked) or _THINKING_TAG.search(asked):
        text = _CODE.sub(" ", text)
    for found in dict.fromkeys(pattern.findall(text)):
        is_strikethrough = found in ("<s>", "</s>") and _STRIKETHROUGH.search(text)
        if found not in asked and found.replace("/", "") not in asked and not is_strikethrough:
            return str(found)
    return None


def _is_about_encoding(asked: str) -> bool:
    return bool(_MISREAD.search(asked) or re.search(r"文字化け|文字コード|(?i:mojibake|encod|utf-?8)", asked))
