"""Match lists of answers with the questions before them.

A wrong match teaches wrong medicine, so whatever could be read two ways is left unmatched.
"""

from collections import Counter, defaultdict
from itertools import pairwise

from .answers import give_answer
from .entries import Group, find_groups, fit_of
from .numbers import in_lists
from .pieces import HEADINGS, Piece
from .question import Chapter, Question
from .text import Text


class KeyLists:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._chapters: list[Chapter] = []
        self._waiting: dict[Chapter, list[Question]] = {}  # the questions that the next list may answer
        self._answered: dict[Chapter, list[Question]] = {}  # those of the last list, which a later one may explain
        self.left_over: list[Piece] = []
        self._has_lists = False

    def add(self, question: Question, is_answered: bool) -> None:
        if self._chapters[-1:] != [question.chapter]:
            self._chapters.append(question.chapter)
        if not is_answered or question.chapter in self._waiting:
            self._waiting.setdefault(question.chapter, []).append(question)

    def read(self, start: int, stop: int) -> None:
        """Match the answers between two questions."""
        pieces = self._text.pieces
        groups = find_groups(pieces, start, stop, self._chapters) if start < stop else []
        if not self._chapters:  # a cover or a data sheet has much that looks like an answer
            groups = [group for group in groups if group.is_complete and group.last > 3]
        if not groups:
            return
        waiting = self._waiting or self._answered
        is_local = self._has_lists or stop < len(pieces)
        matched, is_headed = 0, any(piece.kind == "answers" for piece in pieces[start:stop])
        for group, questions in zip(groups, self._choose(groups, waiting, is_local), strict=True):
            matched += self._match(group, questions if is_headed or _is_list_for(group, questions) else {})
        if matched:
            self._answered, self._waiting, self._has_lists = waiting, {}, True

    def _choose(
        self, groups: list[Group], waiting: dict[Chapter, list[Question]], is_local: bool
    ) -> list[dict[int, Question]]:
        """For each group of answers, its questions by the number that the answers give them."""
        every = [question for questions in waiting.values() for question in questions]
        chapters = {chapter: _by_number(questions) for chapter, questions in waiting.items()}
        whole = _by_number(every)
        if any(group.chapter for group in groups) and not (whole and len(groups) == 1 and groups[0].chapter in waiting):
            return [self._fitting(group, waiting.get(group.chapter or Chapter(), [])) for group in groups]
        if whole and all(group.is_numbered for group in groups):
            # Several lists for the same numbers all apply, so that any disagreement between them shows.
            return [whole for _ in groups]
        lasts = [max(numbered, default=len(waiting[chapter])) for chapter, numbered in chapters.items()]
        if [group.last for group in groups] == lasts:
            return [self._fitting(g, questions) for g, questions in zip(groups, waiting.values(), strict=True)]
        chosen, blocks = [], list(waiting.values())
        counts = Counter(group.last for group in groups)
        for group in groups:
            if len(groups) == 1 and group.is_complete and group.last == len(every):
                chosen.append(dict(enumerate(every, 1)))
            elif lasts.count(group.last) == 1 == counts[group.last] and group.is_numbered and group.last >= 5:
                chosen.append(self._fitting(group, blocks[lasts.index(group.last)]))
            elif len(groups) == 1 and is_local and lasts[-1:] == [group.last]:
                chosen.append(self._fitting(group, blocks[-1]))
            else:
                chosen.append({})
        return chosen

    def _fitting(self, group: Group, questions: list[Question]) -> dict[int, Question]:
        """By number if both have numbers, and else by position, but only if the counts agree."""
        if group.is_numbered and (numbered := _by_number(questions)):
            return numbered
        return dict(enumerate(questions, 1)) if group.is_complete and group.last == len(questions) else {}

    def _match(self, group: Group, numbered: dict[int, Question]) -> int:
        pieces, matched = self._text.pieces, 0
        chosen = self._best_entries(group, numbered)
        for at, stop in pairwise([*chosen, group.stop]):
            number, answer = group.entries[at]
            stop = next((n for n in range(answer.stop, stop) if pieces[n].kind in HEADINGS), stop)
            question = numbered.get(number)
            if question and give_answer(self._text, question, answer, at, stop):
                matched += 1
                if pieces[at].style == "grid" or (not answer.rest and stop - at < 4 and pieces[stop - 1].line.heading):
                    question.explanation = ""
            elif answer.is_firm and (answer.form != "loose" or len(chosen) > 2):
                self.left_over.append(pieces[at])
        return matched

    def _best_entries(self, group: Group, numbered: dict[int, Question]) -> list[int]:
        """Leave out the items of lists inside explanations, which can look like entries."""
        pieces, first = self._text.pieces, next(iter(group.entries))
        later = [at for at in range(first + 1, group.stop) if pieces[at].style == pieces[first].style]
        listed, highest = in_lists(pieces, later), max(numbered, default=10**5)
        rivals: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for at, (number, answer) in group.entries.items():
            fit = fit_of(pieces[at], answer, numbered.get(number))
            is_likely = fit > 0 or answer.is_firm or (at not in listed and answer.label not in ("", "A", "I"))
            if fit < 0 and number in numbered:
                numbered[number].refuse("ambiguous_key", "the answer with its number repeats another question")
            if is_likely and (number <= highest + 20 or answer.is_firm):  # or else a wrapped page reference or year
                rivals[number].append((4 * (fit > 0) + 2 * (answer.form != "loose") + (at not in listed), at))
        best = {number: max(ranked)[0] for number, ranked in rivals.items()}
        return sorted(at for number, ranked in rivals.items() for rank, at in ranked if rank == best[number])


def _by_number(questions: list[Question]) -> dict[int, Question]:
    """Empty if two questions share a number. One without a number takes the only one that its neighbours leave."""
    numbers = [question.number for question in questions]
    for at in range(1, len(numbers) - 1):
        if not numbers[at] and numbers[at - 1] and numbers[at + 1] == numbers[at - 1] + 2:
            numbers[at] = numbers[at - 1] + 1
    numbered = {number: question for number, question in zip(numbers, questions, strict=True) if number}
    return numbered if len(numbered) == len(numbers) - numbers.count(0) else {}


def _is_list_for(group: Group, questions: dict[int, Question]) -> bool:
    """Without a heading, a few numbers with letters may be any table. They must answer most of the questions."""
    is_stated = all(answer.form == "stated" for _, answer in group.entries.values())
    return is_stated or 2 * len(group.entries) > len(questions)
