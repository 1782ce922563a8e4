"""Find the model's replies in a row of anyone's chat dataset."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from ..core import Row
from .questions import CONVERSATIONS

ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "model", "bot", "chatgpt", "ai"), "assistant"),
}
TRACE_KEYS = ("reasoning", "reasoning_content", "thinking")
# For rows that are one exchange, with no list of turns.
QUESTION_KEYS = ("instruction", "question", "prompt", "query", "input")
ANSWER_KEYS = ("output", "response", "completion", "answer", "chosen")
_LEADING_TRACE = re.compile(r"\s*<(think|thinking)>(.*?)</\1>", re.DOTALL)


@dataclass(frozen=True)
class Exchange:
    """One reply, at a JSON path. `question` is all that the user has said before it."""

    path: str
    instructions: str
    question: str
    answer: str
    trace: str


def find_exchanges(row: Any) -> list[Exchange]:
    if isinstance(row, list):
        return list(_in_turns("$", row, ""))
    if not isinstance(row, dict):
        return []
    row = {name.strip().lower(): value for name, value in row.items()}
    system = _text(row.get("system") or row.get("system_prompt"))
    for name in CONVERSATIONS:
        turns = row.get(name)
        if isinstance(turns, str):  # a conversation, or a whole row, saved in a cell
            with suppress(orjson.JSONDecodeError):
                turns = orjson.loads(turns)
        if isinstance(turns, dict) and isinstance(turns.get("messages"), list):
            name, turns = f"{name}.messages", turns["messages"]
        if isinstance(turns, list):
            return list(_in_turns(f"$.{name}", turns, system))
    question = "\n".join(filter(None, (_text(row.get(name)) for name in QUESTION_KEYS)))
    names = [name for name in ANSWER_KEYS if isinstance(row.get(name), str)]
    return [_exchange(f"$.{names[0]}", system, question, row[names[0]], "")] if question and names else []


def _in_turns(path: str, turns: list[Any], system: str) -> Iterator[Exchange]:
    said = {"system": system, "user": ""}
    for at, turn in enumerate(turns):
        if not isinstance(turn, dict):
            continue
        role = ROLES.get(str(turn.get("role") or turn.get("from")).strip().lower())
        text = _text(turn.get("content") or turn.get("value"))
        if role in ("system", "user"):
            said[role] = f"{said[role]}\n{text}".strip()
        elif role == "assistant" and (text or not _calls_a_tool(turn)):
            trace = next(filter(None, (_text(turn.get(key)) for key in TRACE_KEYS)), "")
            yield _exchange(f"{path}[{at}]", said["system"], said["user"], text, trace)


def _exchange(path: str, instructions: str, question: str, answer: str, trace: str) -> Exchange:
    if thought := _LEADING_TRACE.match(answer):
        answer, trace = answer[thought.end() :], trace or thought[2]
    texts = (instructions, question, answer, trace)
    return Exchange(path, *(unicodedata.normalize("NFC", text).strip() for text in texts))


def _calls_a_tool(turn: Row) -> bool:
    parts = turn["content"] if isinstance(turn.get("content"), list) else []
    has_call = any(isinstance(part, dict) and part.get("type") == "tool_use" for part in parts)
    return bool(has_call or turn.get("tool_calls") or turn.get("function_call"))


def _text(content: Any) -> str:
    """A string, or the text in a list of content parts."""
    if isinstance(content, list):
        texts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""
