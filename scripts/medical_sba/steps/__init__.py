"""The steps of medical-sba. Each is `step(rows, session)`: a Dataset in, a Dataset out."""

from ...core import AnyStep
from ..settings import MedicalSettings
from .assemble import assemble
from .explain import explain
from .pair import pair
from .screen import screen
from .solve import solve, solve_translation
from .translate import translate


def in_order(settings: MedicalSettings) -> list[AnyStep]:
    steps: list[tuple[AnyStep, bool]] = [
        (screen, True),
        (pair, True),
        (solve, settings.solving),
        (explain, settings.rationales == "model"),
        (translate, settings.translates),
        (solve_translation, settings.solving and settings.translates),
        (assemble, True),
    ]
    return [step for step, is_used in steps if is_used]
