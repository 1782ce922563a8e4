"""The knowledge-qa release: its schema, its card and the card's figures."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..core import Layout, Row
from ..core.layout import Reader, spread
from ..core.paths import CARDS, SCHEMAS
from ..text.duplicates import identity
from ..text.replies import language_of, refers_to_instructions
from .settings import EFFORTS

SCORES = {"judge_score": "float64", "judge_correctness": "int64", "judge_follows_trace": "int64"}
MEASURED_TRACES = 600  # at most, for the card's shares: reading every trace would slow a large build


class _TraceSample:
    """Traces at even intervals, with their instructions. The interval doubles whenever there are too many."""

    def __init__(self) -> None:
        self._taken: list[tuple[str, str]] = []
        self._count, self._interval = 0, 1

    def add(self, trace: str, instructions: str) -> None:
        if self._count % self._interval == 0:
            self._taken.append((trace, instructions))
        if len(self._taken) > MEASURED_TRACES:
            self._taken, self._interval = self._taken[::2], 2 * self._interval
        self._count += 1

    def figures(self) -> Row:
        return {
            "count": self._count,
            "measured": len(self._taken),
            "languages": Counter(language_of(trace) for trace, _ in self._taken).most_common(),
            "referring": sum(refers_to_instructions(trace, instructions) for trace, instructions in self._taken),
        }


def _figures(read: Reader) -> Row:
    scores: dict[str, list[float | None]] = {name: [] for name in SCORES}
    lengths: dict[str, list[int]] = {"question": [], "answer": [], "trace": []}
    efforts: dict[str, dict[str, list[int | None]]] = {name: {"chars": [], "tokens": []} for name in (*EFFORTS, "none")}
    sample = _TraceSample()
    for row, provenance in zip(read("default"), read("provenance"), strict=True):
        system, asked, said = row["messages"]
        trace = said.get("reasoning", "")
        if trace:
            sample.add(trace, system["content"])
        for name, text in (("question", asked["content"]), ("answer", said["content"]), ("trace", trace)):
            lengths[name].append(len(text))
        for name in SCORES:
            scores[name].append(provenance[name])
        efforts[row["reasoning"]]["chars"].append(len(trace))
        efforts[row["reasoning"]]["tokens"].append(provenance["trace_tokens"])
    return {
        "scores": _spreads(scores),
        "traces": sample.figures(),
        "lengths": _spreads(lengths),
        "efforts": {effort: _spreads(traces) for effort, traces in efforts.items() if traces["chars"]},
    }


def _spreads(columns: Mapping[str, Sequence[float | None]]) -> Row:
    return {name: spread(values) for name, values in columns.items()}


LAYOUT = Layout(
    schema_path=SCHEMAS / "knowledge-qa.json",
    card_path=CARDS / "knowledge-qa.md.jinja",
    identity=lambda row: identity(row["messages"][1]["content"]),
    figures=_figures,
    provenance={"trace_tokens": "int64", **SCORES, "judge_model": "string"},
    metadata={
        "pretty_name": "Knowledge QA",
        "task_categories": ["text-generation", "question-answering"],
        "tags": ["synthetic", "reasoning", "sft", "rowsmith"],
    },
)
