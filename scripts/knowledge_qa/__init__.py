"""Japanese questions, tidied by one model and answered by another with a reasoning trace.

rowsmith build knowledge-qa --endpoint openrouter --budget 40
"""

from ..recipe import Recipe, Step
from .answer import answer, check_correction, hardest_first
from .assemble import LAYOUT, assemble
from .format import format_question
from .judge import judge
from .screen import new_dedupe, new_screen
from .settings import KnowledgeSettings

SOURCE = "Aratako/Synthetic-JP-Conversations-Magpie-Nemotron-4-10k"


def steps(settings: KnowledgeSettings) -> list[Step[KnowledgeSettings]]:
    tidying = [Step("format", format_question), Step("dedupe", new_dedupe(settings))]
    return [
        Step("screen", new_screen(settings)),
        *(tidying if settings.format else ()),
        Step("answer", answer, first=hardest_first),
        *([Step("judge", judge)] if settings.judging else ()),
        Step("assemble", assemble),
    ]


RECIPE = Recipe(
    name="knowledge-qa",
    settings=KnowledgeSettings,
    steps=steps,
    layout=LAYOUT,
    check_correction=check_correction,
    default_source=SOURCE,
    default_terms={"license": "odc-by", "source_credit": f"{SOURCE}, by Aratako"},
)
