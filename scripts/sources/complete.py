"""Make a question stand alone: add what it needs from its row, and remove what is not part of it."""

from typing import Any

from ..core import Rejected
from .banks.columns import KEYS, OTHER_KEYS
from .banks.labels import split_options
from .banks.options import find_options, option_columns
from .cells import CASES, IMAGES, PASSAGES, find_image, is_placeholder, passage_text
from .choices import LETTERS, prompt_of
from .record import Record, column_name
from .tables import cell_text
from .templates import split_template

MAY_HOLD_TEMPLATE = ("text", "prompt", "input", "1")
MESSAGE_COLUMNS = ("text", "content")
THREAD_IDS = ("conversation_id", "message_tree_id", "thread_id", "dialogue_id", "dialog_id", "chat_id", "session_id")
USER_ROLES = ("user", "human", "prompter")
OTHER_ROLES = ("assistant", "gpt", "model", "bot", "system", "tool")
_KEYS = frozenset((*KEYS, *OTHER_KEYS))
_PASSAGES = (*PASSAGES, *(name for name in CASES if name != "case"))  # outside medicine, `case` is often a number
_ADDING = frozenset(("role", "from", "text_only", *IMAGES, *_PASSAGES))


def complete(record: Record, column: str, texts: list[str], threads: set[str], is_chat: bool) -> list[str]:
    """The question without a template or placeholders, and with the passage and the choices that it needs."""
    fields = record.fields
    question, *inputs = texts
    if column in MAY_HOLD_TEMPLATE:
        question, *given = map(str.strip, split_template(question, plain_labels=column == "text"))
        inputs += given
    inputs = [text for text in inputs if text and not is_placeholder(text)]
    if not _ADDING.isdisjoint(fields):
        if fault := _find_later_turn(record, column, threads) or find_image(record):
            raise fault
        passages = (passage_text(fields[name]) for name in _PASSAGES if name in fields and name != column)
        if not is_chat:
            inputs += [text for text in passages if text not in question and text not in inputs][:1]
    if not question or is_chat or not (choices := _choices(fields)):
        return [question, *inputs]
    # Beside choices, a `text` is what the question is about. Elsewhere it is as likely to hold the answer.
    if not inputs and column != "text" and question not in (text := passage_text(fields.get("text"))):
        inputs = [text]
    if all(choice in question for choice in choices) and split_options(question)[1]:
        return [*inputs, question]
    return [*inputs, prompt_of({"stem": question, "options": dict(zip(LETTERS, choices, strict=False))})]


def _choices(fields: dict[str, Any]) -> list[str]:
    lists, columns, _ = option_columns(tuple(fields))
    if not lists and len(columns) < 2:
        return []
    options = find_options(fields)
    texts = [text for text in options.texts if text]
    if options.column.isdigit():  # a table without a header
        return []
    # Such columns also hold accepted answers or models' replies, which must stay out of the question.
    if options.column.startswith(("ans", "candidates")) or len(options.column) == 1:
        is_keyed = options.marked is not None or not _KEYS.isdisjoint(fields)
        return texts if len(texts) > 2 and is_keyed else []
    return texts if len(texts) > 1 else []


def _find_later_turn(record: Record, column: str, threads: set[str]) -> Rejected | None:
    """Where each row is one message, only a conversation's opening stands alone."""
    fields = record.fields
    role = column_name(cell_text(fields.get("role") or fields.get("from"))) if column in MESSAGE_COLUMNS else ""
    if role in OTHER_ROLES:
        return Rejected("not_opening_turn", f'{record.where}: this is a message of the role "{role}", not a question.')
    if role in USER_ROLES:
        thread = next((text for name in THREAD_IDS if (text := cell_text(fields.get(name)))), "")
        if passage_text(fields["parent_id"]) if "parent_id" in fields else thread in threads:
            return Rejected("not_opening_turn", f"{record.where}: this message follows others in its conversation.")
        if thread:
            threads.add(thread)
    return None
