"""Find the question in each record, in whichever of the common layouts the source has."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..core import Rejected, Row, UsageError
from ..core.row import OTHER_COLUMNS
from ..text.asking import is_asking
from ..text.degenerate import is_garbled
from .cells import unpack
from .complete import complete
from .nested import flatten
from .record import Record, column_name
from .source import InMemory, Source, read_records
from .tables import cell_text

# A later group is looked at only when no column of an earlier one is there.
CONVERSATIONS = ("messages", "conversations", "conversation", "turns")
GROUPS = (
    CONVERSATIONS,
    ("instruction", "question", "questions", "prompt", "query", "質問", "質問文", "問題", "問題文", "設問", "問い"),
    ("input", "text", "problem", "q", "入力"),
)
OTHER_NAMES = ("problem_text", "question_text", "question_stem", "qtext", "stem", "content")
INPUTS = {"instruction": ("input", "context"), "question": ("context",)}


def read_questions(
    source: Source,
    column: str | None = None,
    remedy: str = "Name its column, or its number, with --set column=NAME",
    *,
    as_is: bool = False,
) -> Iterator[Row | Rejected]:
    """`remedy` is what to tell the user when a record has no question. `as_is` is the setting `read_as_is`."""
    named = column_name(column) if column else None
    names = frozenset([named] if named else itertools.chain(*GROUPS, OTHER_NAMES[:-2]))
    for part in source.parts():
        records = read_records(part, names)
        threads: set[str] = set()
        for record in records if as_is else flatten(records, may_split=not isinstance(part, InMemory)):
            try:
                if record.fault:
                    raise ValueError(record.fault)
                found = named or _find_column(record)
                texts = _texts(record, found, remedy)
                question = _join(texts if as_is else complete(record, found, texts, threads, found in CONVERSATIONS))
                yield {"question": question, OTHER_COLUMNS: record.columns or record.fields}
            except ValueError as fault:
                yield Rejected("unreadable", f"{record.where}: {fault}.")
            except Rejected as rejected:
                yield rejected


def _texts(record: Record, column: str, remedy: str) -> list[str]:
    """The question, then its inputs."""
    fields = record.fields
    if column not in fields:
        seen = ", ".join(str(value)[:30] if name.isdigit() else name for name, value in list(fields.items())[:12])
        raise ValueError(f"no question found among: {seen}. {remedy}")
    value = fields[column]
    if isinstance(value, str) and (column in CONVERSATIONS or value.startswith(('[{"', "[{'"))):
        value = turns if isinstance(turns := unpack(value), list) else value  # a conversation saved in a cell
    texts = [_first_user_turn(value) if isinstance(value, list) else value]
    texts += [fields.get(name) for name in INPUTS.get(column, ()) if isinstance(fields.get(name), str)]
    if isinstance(texts[0], dict | list | bytes):
        raise ValueError(f'"{column}" holds no text')
    return [cell_text(text).strip() for text in texts]


def _join(texts: list[str]) -> str:
    question = "\n\n".join(filter(None, texts))
    if is_garbled(question):
        raise ValueError("the text is garbled. If the file's encoding was misjudged, name it with --set encoding=NAME")
    return question


def _find_column(record: Record) -> str:
    fields = record.fields
    for group in GROUPS:
        found = [name for name in group if fields.get(name) is not None]
        if len(found) > 1 and len(filled := [name for name in found if fields[name]]) > 1:
            if any(fields[name] != fields[filled[0]] for name in filled):
                choices = " or ".join(f"--set column={name}" for name in filled)
                raise UsageError(f"{record.where}: more than one column could be the question. Say {choices}.")
            return filled[0]
        if found:
            return max(found, key=lambda name: bool(fields[name]))
    if len(fields) != 1:
        return next((name for name in itertools.chain(*GROUPS, OTHER_NAMES) if name in fields), "")
    ((name, value),) = fields.items()
    if record.may_be_header and isinstance(value, str) and not is_asking(value):
        raise UsageError(
            f'{record.where}: "{value[:40]}" could be a header or a question. Say --set column=1 if it is a '
            "question, or give it as the column's name."
        )
    return name


def _first_user_turn(turns: list[Any]) -> Any:
    for turn in turns:
        if not isinstance(turn, dict):
            return turn
        turn = {column_name(name): value for name, value in turn.items()}
        if column_name(str(turn.get("role") or turn.get("from"))) in ("user", "human"):
            content = turn.get("content") or turn.get("value")
            if not isinstance(content, list):
                return content
            if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content):
                raise ValueError("the question needs an image or other attachment")
            return "\n".join(part["text"] for part in content)
    raise ValueError("the conversation has no user turn")
