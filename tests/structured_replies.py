"""What the simulated provider says as a writer, a translator or a judge."""

import re

from tests.persian import persianize

OPENINGS = ("You write rationales", "You translate", "You assess")


def structured_reply(system, task):
    if "words" in task:
        reason = "The history and the findings on examination fit {} better than they fit anything else here."
        rationales = {letter: reason.format(task["options"][letter][:20].strip(". ")) for letter in task["words"]}
        return {"source_check": "sound", "concern": "", "rationales": rationales}
    if "stem" in task:
        groups = {
            name: {key: persianize(text) for key, text in task[name].items()} for name in ("options", "rationales")
        }
        return {"stem": persianize(task["stem"]), **groups}
    scores = {name: 5 if name != "fluency" else 4 for name in re.findall(r"^- (\w+): ", system, re.MULTILINE)}
    return {"critical_errors": [], "feedback": "No fault found.", **scores}
