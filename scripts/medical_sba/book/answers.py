"""Match questions with their answers: straight after each, or in a section after a chapter or the whole book.

A wrong match teaches wrong medicine, so whatever could be read two ways is left unmatched.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ...sources.choices import comparable
from .entries import Entry, find_doubt, in_lists, read_entry
from .lines import HEADINGS, Line, Text
from .questions import Chapter, Found

LONGEST_LIST = 12
_LABEL = re.compile(r"(?:^|(?<=[\n. ]))(?:Explanation|Rationale|Discussion|EXPLANATION)\s*(?::|\n|$)\s*")


@dataclass
class _Group:
    """One chapter's stretch of an answer section."""

    chapter: Chapter | None
    stop: int = 0
    entries: list[tuple[int, Entry]] = field(default_factory=list)


def match_answers(text: Text, questions: list[Found]) -> list[Found]:
    chapters: defaultdict[Chapter, dict[int, Found]] = defaultdict(dict)
    unanswered: dict[Chapter, int] = {}  # with its last number
    strays: list[Found] = []
    has_sections = False
    for found, following in zip(questions, [*questions[1:], None], strict=False):
        chapters[found.chapter][found.number] = found
        stop = following.start if following else len(text.lines)
        if _match_inline(text, found, stop):
            continue
        unanswered[found.chapter] = found.number
        if groups := _read_section(text.lines, found.stop, stop, list(chapters)):
            lasts = [max(text.lines[at].mark for at, _ in group.entries) for group in groups]
            _assign_chapters(groups, lasts, unanswered, bool(following) or has_sections)
            every = [each for chapter in unanswered for each in chapters[chapter].values()]
            by_number = {each.number: each for each in every}
            if len(by_number) < len(every) or len(groups) > 1:  # a number alone will not do where two share it
                by_number = {}
            for group in groups:
                chapter = group.chapter or Chapter("an unnamed chapter")
                is_any = by_number and (not group.chapter or group.chapter in unanswered)
                strays += _match_group(text, group, chapter, by_number if is_any else chapters.get(chapter, {}))
            unanswered, has_sections = {}, True
    # Where questions lack answers, the answers left over are theirs, and one report of each is enough.
    lacking = {found.number for found in questions if found.key is None}
    return questions + [stray for stray in strays if stray.number not in lacking]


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
    """Divide the lines between two questions into the answers of one chapter after another."""
    entries = _find_entries(lines, start, stop)
    groups = [_Group(None)]
    for at in range(start, stop) if entries else ():
        line, group = lines[at], groups[-1]
        if at in entries:
            if line.mark == 1 and group.entries and not _resumes(lines, entries, at, group):
                group.stop = at
                groups.append(group := _Group(None))
            group.entries.append((at, entries[at]))
        elif line.kind in HEADINGS or (line.kind == "text" and _opens_answers(entries, lines, at)):
            named = next((chapter for chapter in reversed(chapters) if chapter.is_named_by(line)), None)
            if not named and line.label and chapters[0].label:
                named = Chapter(line.rest, line.label)  # none of its questions were found
            if named and named is not group.chapter:
                group.stop = at
                groups.append(_Group(named))
    groups[-1].stop = stop
    return [group for group in groups if group.entries]


def _find_entries(lines: list[Line], start: int, stop: int) -> dict[int, Entry]:
    """The entries that are written the way most of this section's are."""
    numbered = (at for at in range(start, stop) if lines[at].kind == "number")
    entries = {at: entry for at in numbered if (entry := read_entry(lines, at))}
    forms = Counter((lines[at].style, entry.form) for at, entry in entries.items())
    style, form = max(forms, key=lambda way: forms[way] * (1 if way[1] == "loose" else 4), default=("", ""))

    def is_usual(line: Line, entry: Entry) -> bool:
        is_alike = form in ("loose", entry.form) or entry.form == "stated" or (form, line.rest[1:2]) == ("marked", ".")
        return line.style == style and is_alike

    return {at: entry for at, entry in entries.items() if is_usual(lines[at], entry)}


def _resumes(lines: list[Line], entries: dict[int, Entry], at: int, group: _Group) -> bool:
    """Whether numbers that start again at 1 are only a short list, after which the answers go on."""
    last, count = max((lines[n].mark for n, entry in group.entries if entry.is_firm), default=0), 0
    for mark in (lines[n].mark for n, entry in entries.items() if n >= at and entry.is_firm):
        if mark > last and not entries[at].is_firm and not count:
            return True
        if not count < mark <= count + 2 or count > LONGEST_LIST:
            return mark == last + 1
        count = mark
    return not count


def _assign_chapters(groups: list[_Group], lasts: list[int], unanswered: dict[Chapter, int], is_local: bool) -> None:
    """Groups that name no chapter follow the chapters' order, but only if their last numbers bear that out."""
    if any(group.chapter for group in groups):
        return
    chapters = list(unanswered)
    if len(groups) > 1 and lasts == list(unanswered.values()):
        for group, chapter in zip(groups, chapters, strict=True):
            group.chapter = chapter
    elif len(chapters) == 1 or is_local:
        groups[0].chapter = chapters[-1]


def _match_group(text: Text, group: _Group, chapter: Chapter, numbered: dict[int, Found]) -> list[Found]:
    """Return a stand-in for each question that has an answer here but was not found."""
    lines, chosen, missing = text.lines, _choose_entries(text.lines, group, numbered), []
    for (at, entry), stop in zip(chosen, [*(at for at, _ in chosen[1:]), group.stop], strict=False):
        if found := numbered.get(lines[at].mark):
            stop = next((n for n in range(entry.stop, stop) if lines[n].kind in HEADINGS), stop)
            _give_answer(text, found, entry, at, stop)
        else:
            fault = ("unreadable", "this answer could not be matched with a question")
            missing.append(Found(chapter, lines[at].mark, at, at, text.pages(at, at + 1), fault=fault))
    return missing


def _choose_entries(lines: list[Line], group: _Group, numbered: dict[int, Found]) -> list[tuple[int, Entry]]:
    """Leave out the items of lists inside explanations, which can look like entries."""
    style, firsts = lines[group.entries[0][0]].style, dict(group.entries)
    later = [at for at in range(group.entries[0][0] + 1, group.stop) if lines[at].style == style]
    listed, highest = in_lists(lines, later), max(numbered, default=10**5)
    rivals: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for at, entry in group.entries:
        found = numbered.get(lines[at].mark)
        option = found.options[entry.position : entry.position + 1] if found else []
        quotes = bool(option) and comparable(entry.rest)[:25].startswith(comparable(option[0])[:25])
        is_likely = quotes or entry.is_firm or (at not in listed and entry.position > 0)
        if is_likely and lines[at].mark <= highest + 20:  # beyond that it is a wrapped page reference or year
            rivals[lines[at].mark].append((2 * quotes + (at not in listed), at))
    best = [at for ranked in rivals.values() for rank, at in ranked if rank == max(ranked)[0]]
    return [(at, firsts[at]) for at in sorted(best)]


def _give_answer(text: Text, found: Found, entry: Entry, at: int, stop: int) -> None:
    doubt = find_doubt(entry, found.options)
    if found.key not in (None, entry.position):
        doubt = "it has two different answers"
    if doubt:
        found.fault = found.fault or ("ambiguous_key", doubt)
    is_quote = comparable(entry.rest) in map(comparable, found.options)
    explanation = text.join("" if is_quote else entry.rest, text.lines[entry.stop : stop])
    for option in found.options[entry.position : entry.position + 1]:  # the answer line may quote it
        if quoted := re.match(rf"\(?{re.escape(option.rstrip('.'))}\)?(?:[.:]|\s*(?=\n|$|Explanation))", explanation):
            explanation = explanation[quoted.end() :]
    found.key, found.explanation = entry.position, _LABEL.sub("", explanation.strip(), count=1) or found.explanation
    found.pages = list(dict.fromkeys(found.pages + text.pages(at, stop)))


def _opens_answers(entries: dict[int, Entry], lines: list[Line], at: int) -> bool:
    return next((n for n in range(at + 1, min(at + 6, len(lines))) if lines[n].text), None) in entries
