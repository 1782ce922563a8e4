"""The steps of knowledge-qa. Each is `step(rows, session)`: a Dataset in, a Dataset out."""

from ...core import AnyStep
from ...steps.dedupe import dedupe
from ..settings import KnowledgeSettings
from .answer import answer
from .assemble import assemble
from .format import format_question
from .judge import judge
from .persona import ask_for_persona
from .screen import screen


def in_order(settings: KnowledgeSettings) -> list[AnyStep]:
    return [
        screen,
        *([ask_for_persona] if settings.lacks_persona else ()),
        *([format_question, dedupe] if settings.format else ()),
        answer,
        *([judge] if settings.judging else ()),
        assemble,
    ]
