"""The steps of medical-sba. Each is `step(rows, session)`: a Dataset in, a Dataset out."""

from ...core import AnyStep
from ..settings import MedicalSettings
from .assemble import assemble
from .explain import explain
from .pair import pair
from .screen import screen
from .translate import translate


def in_order(settings: MedicalSettings) -> list[AnyStep]:
    return [screen, pair, *([explain] if settings.rationales == "model" else ()), translate, assemble]
