r"""Keep a question's backslashes through a JSON reply.

A model that copies `\frac` into JSON without doubling the backslash has written a form feed and `rac`.
"""

import re
from collections import Counter

from ..core import Rejected

_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)")
# In JSON text: a backslash that is properly doubled, with what follows it, or else a single one.
_IN_JSON = re.compile(r'\\(\\(?:[A-Za-z]+|[^\\"])?)|(\\(?:[A-Za-z]+|[^"]))')
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
# Line breaks are ordinary text, so they count only before the rest of a LaTeX command such as \nu or \neq.
_DAMAGE = re.compile(r"\n(?:u|eq?|eg|abla|ot|otin)(?![A-Za-z.)])|\t(?:imes|heta|au|an|ext)|[\x00-\x09\x0b-\x1f]")


def mend_escapes(json_text: str, original: str) -> str:
    """Double the single backslashes in a JSON reply that can only be the original's own."""
    found = _IN_JSON.findall(json_text)
    missing = Counter(_COMMAND.findall(original)) - Counter(doubled for doubled, _ in found)
    single = Counter(command for _, command in found)
    certain = {
        command
        for command, count in missing.items()
        if single[command] == count and not _could_be_meant(command, original)
    }
    return _IN_JSON.sub(lambda match: "\\" + match[0] if match[2] in certain else match[0], json_text)


def find_backslash_fault(original: str, rewrite: str) -> Rejected | None:
    remedy = "In JSON, every backslash must be doubled."
    for command in Counter(_COMMAND.findall(original)) - Counter(_COMMAND.findall(rewrite)):
        if command[1] == "\\" or command[1].isalnum():  # others may be an emoticon, or Markdown's escapes
            return Rejected("bad_rewrite", f"The rewrite loses {command[:40]} from the question. {remedy}")
    for damage in dict.fromkeys(_DAMAGE.findall(rewrite.rstrip())):
        if damage not in original:
            return Rejected("bad_rewrite", f"The rewrite adds a control character: {damage!r}. {remedy}")
    return None


def _could_be_meant(command: str, original: str) -> bool:
    r"""Whether the original also has what the escape stands for, as code with both `\n` and line breaks does."""
    return command[1] in _CONTROLS and _CONTROLS[command[1]] + command[2:] in original
