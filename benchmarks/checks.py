"""Measure the checks on the model-written sets in held_out/. Do not tune on these: write new cases instead.

python -m benchmarks.checks
"""

import json
from pathlib import Path

from rowsmith.knowledge_qa import KnowledgeSettings
from rowsmith.knowledge_qa.checks import find_answer_fault
from rowsmith.text.replies import find_reply_fault, mend_trace
from rowsmith.text.translation import find_question_faults

SETTINGS = KnowledgeSettings()


def refuses_answer(case):
    question, answer, trace = case["question"], case["answer"], mend_trace(case["trace"])
    context = {"question": question, "instructions": SETTINGS.persona, "model": SETTINGS.answerer.model}
    return find_answer_fault(question, answer, trace, SETTINGS) or find_reply_fault(answer, trace, **context)


def holds_translation(case):
    return find_question_faults(case["english"], case["persian"], "fa")


if __name__ == "__main__":
    for name, check in (("answers", refuses_answer), ("translations", holds_translation)):
        cases = list(
            map(json.loads, Path(__file__).with_name("held_out").joinpath(f"{name}.jsonl").read_bytes().splitlines())
        )
        faulty, good = ([bool(check(case)) for case in cases if bool(case["fault"]) == kind] for kind in (True, False))
        print(f"{name}: {sum(faulty)} of {len(faulty)} faults caught, {sum(good)} of {len(good)} good ones refused")
