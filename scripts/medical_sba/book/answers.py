"""Match questions with their answers: straight after each, or in a section after a chapter or the whole book.

A wrong match teaches wrong medicine, so whatever could be read two ways is left unmatched.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..question import comparable
from .entries import Entry, find_doubt, in_lists, read_entry
from .lines import HEADINGS, Line, Text
from .questions import Chapter, Found

_LABEL = re.compile(r"(?:^|(?<=[\n. ]))(?:Explanation|Rationale|Discussion|EXPLANATION)\s*(?::|\n|$)\s*")


@dataclass
class _Group:
    """One chapter's stretch of an answer section."""

    chapter: Chapter | None
    stop: int = 0
    entries: list[tuple[int, Entry]] = field(default_factory=list)


def match_answers(text: Text, questions: list[Found]) -> list[Found]:
    chapters: defaultdict[Chapter, dict[int, Found]] = defaultdict(dict)
    unanswered: dict[Chapter, None] = {}
    has_sections = False
    for found, following in zip(questions, [*questions[1:], None], strict=False):
        chapters[found.chapter][found.number] = found
        stop = following.start if following else len(text.lines)
        if _match_inline(text, found, stop):
            continue
        unanswered[found.chapter] = None
        if groups := _read_section(text.lines, found.stop, stop, list(chapters)):
            _assign_chapters(text.lines, groups, list(unanswered), chapters, bool(following) or has_sections)
            for group in groups:
                _match_group(text, group, chapters, list(unanswered))
            unanswered, has_sections = {}, True
    return [found for numbered in chapters.values() for _, found in sorted(numbered.items())]


def _match_inline(text: Text, found: Found, stop: int) -> bool:
    lines = text.lines
    stop = next((at for at in range(found.stop, stop) if lines[at].kind in HEADINGS), stop)
    at = next((at for at in range(found.stop, stop) if lines[at].kind in ("key", "number")), None)
    if at is None or lines[at].kind != "key" or found.fault:
        return False
    texts, said = [comparable(option) for option in found.options], comparable(lines[at].rest)
    entry = read_entry(lines, at)
    if said in texts and (not entry or entry.rest):
        entry = Entry(texts.index(said), "stated", "", at + 1)
    elif entry and entry.position == 0 and entry.rest[:1].islower() and lines[at].rest[1:2] == " ":
        entry = entry if comparable(entry.rest).startswith((texts[0], "is ", "because ")) else None  # "A beta blocker"
    if entry:
        _give_answer(text, found, entry, at, stop)
    return True


def _read_section(lines: list[Line], start: int, stop: int, chapters: list[Chapter]) -> list[_Group]:
    """Divide the lines between two questions into chapters' answers, keeping entries written the usual way there."""
    entries = {
        at: entry for at in range(start, stop) if lines[at].kind == "number" and (entry := read_entry(lines, at))
    }
    if not entries:
        return []
    forms = Counter((lines[at].style, entry.form) for at, entry in entries.items())
    style, form = max(forms, key=lambda written: forms[written] * (1 if written[1] == "loose" else 4))
    groups = [_Group(None)]
    for at in range(start, stop):
        line, entry, group = lines[at], entries.get(at), groups[-1]
        may_name = line.kind in HEADINGS or (
            line.kind == "text" and len(line.text) < 60 and _opens_answers(entries, lines, at)
        )
        named = (
            next((chapter for chapter in reversed(chapters) if chapter.is_named_by(line)), None) if may_name else None
        )
        if named is not group.chapter and (named or (line.kind == "chapter" and _opens_answers(entries, lines, at))):
            group.stop = at
            groups.append(
                _Group(named or (Chapter(line.rest, line.label) if line.label and chapters[0].label else None))
            )
        elif (
            entry
            and line.style == style
            and (entry.form == form or (entry.form != "loose" and form == "loose") or entry.form == "stated")
        ):
            if line.mark == 1 and group.entries and not group.chapter and _is_firm(entry):
                group.stop = at
                groups.append(group := _Group(None))
            group.entries.append((at, entry))
        elif entry and line.style == style and form == "marked" and line.rest[1:2] == ".":
            group.entries.append((at, entry))
    groups[-1].stop = stop
    return [group for group in groups if group.entries]


def _assign_chapters(
    lines: list[Line],
    groups: list[_Group],
    unanswered: list[Chapter],
    chapters: dict[Chapter, dict[int, Found]],
    is_local: bool,
) -> None:
    """Groups that name no chapter follow the chapters' order, but only if their numbers bear that out."""
    if any(group.chapter for group in groups):
        return
    lasts = [max(lines[at].mark for at, _ in group.entries) for group in groups]
    if len(groups) == len(unanswered) > 1 and lasts == [max(chapters[chapter]) for chapter in unanswered]:
        for group, chapter in zip(groups, unanswered, strict=True):
            group.chapter = chapter
    elif len(groups) == 1 and (
        len(unanswered) == 1 or (is_local and lines[groups[0].entries[0][0]].mark >= min(chapters[unanswered[-1]]))
    ):
        groups[0].chapter = unanswered[-1]


def _match_group(
    text: Text, group: _Group, chapters: dict[Chapter, dict[int, Found]], unanswered: list[Chapter]
) -> None:
    lines = text.lines
    if group.chapter:
        numbered = chapters.get(group.chapter, {})
    else:  # the number alone will do where no two chapters share it
        every = [found for chapter in unanswered for found in chapters[chapter].values()]
        numbered = {found.number: found for found in every}
        numbered = numbered if len(numbered) == len(every) else {}
    chosen = _choose_entries(lines, group, numbered)
    for (at, entry), stop in zip(chosen, [*(at for at, _ in chosen[1:]), group.stop], strict=False):
        number = lines[at].mark
        if number in numbered:
            stop = next((n for n in range(entry.stop, stop) if lines[n].kind in HEADINGS), stop)
            _give_answer(text, numbered[number], entry, at, stop)
        elif numbered and group.chapter and entry.form != "loose":
            fault = ("unreadable", "it has an answer, but the question was not found")
            numbered[number] = Found(group.chapter, number, at, at, text.pages(at, at + 1), fault=fault)


def _choose_entries(lines: list[Line], group: _Group, numbered: dict[int, Found]) -> list[tuple[int, Entry]]:
    """Leave out the items of lists inside explanations, which can look like entries."""
    style, firsts = lines[group.entries[0][0]].style, dict(group.entries)
    later = [at for at in range(group.entries[0][0] + 1, group.stop) if lines[at].style == style]
    listed = in_lists(lines, later)
    rivals: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for at, entry in group.entries:
        found = numbered.get(lines[at].mark)
        option = found.options[entry.position : entry.position + 1] if found else []
        quotes = bool(option) and comparable(entry.rest)[:25].startswith(comparable(option[0])[:25])
        is_likely = quotes or _is_firm(entry) or (at not in listed and entry.position > 0)
        if is_likely:
            rivals[lines[at].mark].append((2 * quotes + (at not in listed), at))
    best = [at for ranked in rivals.values() for rank, at in ranked if rank == max(ranked)[0]]
    return [(at, firsts[at]) for at in sorted(best)]


def _give_answer(text: Text, found: Found, entry: Entry, at: int, stop: int) -> None:
    doubt = find_doubt(entry, found.options)
    if found.key not in (None, entry.position):
        doubt = "it has two different answers"
    if doubt:
        found.fault = found.fault or ("ambiguous_key", doubt)
    explanation = text.join(entry.rest, text.lines[entry.stop : stop])
    for option in found.options[entry.position : entry.position + 1]:  # the answer line may quote it
        if quoted := re.match(rf"\(?{re.escape(option.rstrip('.'))}\)?(?:[.:]|\s*(?=\n|$|Explanation))", explanation):
            explanation = explanation[quoted.end() :]
    found.key, found.explanation = entry.position, _LABEL.sub("", explanation.strip(), count=1) or found.explanation
    found.pages = list(dict.fromkeys(found.pages + text.pages(at, stop)))


def _is_firm(entry: Entry) -> bool:
    return entry.form != "loose" or entry.rest[:1].isupper()


def _opens_answers(entries: dict[int, Entry], lines: list[Line], at: int) -> bool:
    following = [n for n in range(at + 1, min(at + 6, len(lines))) if lines[n].text]
    return any(n in entries for n in following[: 1 if lines[at].kind == "text" else 2])
