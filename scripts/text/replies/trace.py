"""Find a trace that holds no reasoning."""

from rapidfuzz.fuzz import ratio

from ...core import Rejected
from .phrases import quote, words

_LONGEST_FILLER = 160
_SHORTEST_NEAR_COPY = 20
_COMPARED = 2000


def find_empty_trace(trace: str, answer: str, question: str) -> Rejected | None:
    """A trace that drafts the answer after some thought is reasoning. One that is only the answer is not."""
    trace, answer = trace.replace("**", "").strip(), answer.replace("**", "").strip()
    if not trace:
        return None
    if _is_filler(trace.replace(question.strip(), "", 1)):
        return Rejected("filler_trace", f"The trace holds no reasoning: {quote(trace)}.")
    if _is_copy(trace, answer, question):
        return Rejected("copied_trace", f"The trace is a copy of the answer: {quote(trace)}.")
    return None


def _is_filler(trace: str) -> bool:
    if len(trace) > _LONGEST_FILLER:
        return not any(map(str.isalnum, trace))
    filler, at = words("filler"), 0
    while at < len(trace):
        found = filler.match(trace, at)
        if not found and trace[at].isalnum():
            return False
        at = found.end() if found else at + 1
    return True


def _is_copy(trace: str, answer: str, question: str) -> bool:
    if len(answer) < _SHORTEST_NEAR_COPY:
        return trace == answer
    if not 0.85 * len(answer) <= len(trace) <= 1.15 * len(answer) + _LONGEST_FILLER:
        return False
    if answer in trace and _is_filler(trace.replace(answer, "", 1).replace(question.strip(), "", 1)):
        return True
    return bool(ratio(trace[:_COMPARED], answer[:_COMPARED], score_cutoff=92))
