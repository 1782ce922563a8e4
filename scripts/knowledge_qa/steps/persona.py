"""Stop a build in another language, before its first paid step, if it still has the Japanese persona."""

from ...core import Outcome, Row, Step, UsageError
from ..settings import KnowledgeSettings


def _refuse(row: Row, settings: KnowledgeSettings) -> Outcome:
    raise UsageError(
        f'The language is "{settings.language}", but the persona is still the Japanese default, which would be the '
        'system message of every row. Give your own, as in --set persona="You are a helpful assistant."'
    )


ask_for_persona = Step("persona", _refuse, input_columns=["question"])
