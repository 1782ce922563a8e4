"""Find an answer that goes on to write the user's next turn."""

import re

from ...core import Rejected
from ..asking import is_asking
from .phrases import own_words, quote, words

_LABEL = r"(?:(?:#{1,4} ?|\*\*|[\[【<])?{}(?:\*\*)?(?: ?[:：]|[\]】>])(?:\*\*)?)"
_BARE_ROLE = re.compile(r"(?:\n|[。.!?！？] ?)(?:user|assistant)\n")
_TEMPLATE_LABEL = re.compile(r"\n(?:Human:|USER:|### ?(?:Human|User|Instruction|指示) ?[:：])")
_OWN_LABEL = re.compile(r"(?:### ?)?(?:assistant|アシスタント) ?[:：\n]|### ?(?:Response|応答):", re.IGNORECASE)


def find_next_turn(answer: str, question: str, instructions: str) -> Rejected | None:
    if not (":" in answer or "：" in answer or "user" in answer or "assistant" in answer or "】" in answer):
        return None
    turn = _find_turn(own_words(answer) if "```" in answer else answer)
    if not turn or words("dialogue").search(question) or words("dialogue_format").search(instructions):
        return None
    label = re.split(r"[:：\n]", turn.strip(), maxsplit=1)[0]
    if f"{label}:" in instructions or f"{label}：" in instructions:
        return None
    return Rejected("invented_turn", f"The answer writes a turn of the chat itself: {quote(turn)}.")


def _find_turn(answer: str) -> str | None:
    if found := _OWN_LABEL.match(answer) or _find_bare_role(answer) or _TEMPLATE_LABEL.search(answer):
        return answer[found.start() : found.end() + 60]
    asked = words("user_label", rf"[\n。！？.!?][ \u3000]{{0,2}}{_LABEL}\s?([^\n]*)").search(answer)
    if not asked:
        return None
    before = answer[: asked.start() + 1].strip()
    lead_in = before.rpartition("\n")[2]
    if not before or lead_in.startswith("#") or lead_in.endswith((":", "：")) or words("example").search(lead_in[-40:]):
        return None
    is_answered = words("model_label", rf"\s{{0,3}}{_LABEL}").match(answer, asked.end())
    said = words("model_label", _LABEL).split(asked[1], maxsplit=1)[0].strip()
    is_spoken = is_asking(said) or words("thanks").search(said)
    return asked[0] if is_spoken or (is_answered and "ユーザ" not in before and "user" not in before) else None


def _find_bare_role(answer: str) -> re.Match[str] | None:
    return _BARE_ROLE.search(answer) if "user\n" in answer or "assistant\n" in answer else None
