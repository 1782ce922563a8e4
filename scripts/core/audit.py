"""What an audit of a recipe's filter found."""

import math
from typing import Any

from pydantic import BaseModel

UNTOUCHED = "untouched"  # the kind of a trial with no planted error


class Trials(BaseModel):
    """How many trials of one kind were held."""

    count: int = 0
    held: int = 0
    by_checks: int = 0
    by_judge: int = 0

    @property
    def share_held(self) -> str:
        low, high = share_interval(self.held, self.count)
        return f"{self.held / self.count:.0%} ({low:.0%} to {high:.0%})"


class Audit(BaseModel):
    settings: dict[str, Any]  # those that decide what the filter holds. With others, the figures do not apply
    rowsmith: str
    kinds: dict[str, Trials]
    unfinished: int  # trials that got no verdict

    @property
    def lines(self) -> dict[str, Trials]:
        """Each kind of planted error, then all of them together, then the untouched rows."""
        planted = {kind: trials for kind, trials in self.kinds.items() if kind != UNTOUCHED}
        total = Trials(**{name: sum(getattr(each, name) for each in planted.values()) for name in Trials.model_fields})
        falsely = {"untouched (falsely held)": self.kinds.get(UNTOUCHED, Trials())}
        return {kind: each for kind, each in (planted | {"all planted errors": total} | falsely).items() if each.count}


def share_interval(part: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    z = 1.96
    centre = (part + z * z / 2) / (count + z * z)
    half = z / (count + z * z) * math.sqrt(part * (count - part) / count + z * z / 4)
    return max(0, centre - half), min(1, centre + half)
