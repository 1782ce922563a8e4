"""The steps of knowledge-qa. Each is `step(rows, session)`: a Dataset in, a Dataset out."""

from ...core import AnyStep
from ...steps.dedupe import dedupe
from ..settings import KnowledgeSettings
from .answer import answer
from .assemble import assemble
from .format import format_question
from .judge import judge
from .screen import screen


def in_order(settings: KnowledgeSettings) -> list[AnyStep]:
    return [
        screen,
        *([format_question, dedupe] if settings.format else ()),
        answer,
        *([judge] if settings.judging else ()),
        assemble,
    ]
