"""Single-best-answer questions as English and Persian preference pairs, translated, judged and costed per row.

rowsmith build medical-sba --source book.pdf --endpoint openrouter --budget 10
"""

from ..recipe import Recipe, Step
from .assemble import assemble
from .explain import explain
from .layout import LAYOUT
from .pair import pair
from .question import prompt_of
from .read import read_questions
from .screen import new_screen
from .settings import MedicalSettings
from .translate import check_correction, new_translate


def steps(settings: MedicalSettings) -> list[Step[MedicalSettings]]:
    return [
        Step("screen", new_screen(settings)),
        Step("pair", pair),
        *([Step("explain", explain)] if settings.rationales == "model" else ()),
        Step("translate", new_translate(settings)),
        Step("assemble", assemble),
    ]


RECIPE = Recipe(
    name="medical-sba",
    settings=MedicalSettings,
    read=read_questions,
    steps=steps,
    layout=LAYOUT,
    check_correction=check_correction,
    text=prompt_of,
    question=lambda row: row["stem"],
)
