"""Checks on rationales: a reader without medical knowledge must not be able to tell the chosen from the rejected."""

import re

from ..core import Rejected, Row
from ..text.degenerate import is_garbled, is_looping

RUN, COPIED = 5, 0.65  # a copy shares this share of its runs of this many words
_WORD = re.compile(r"\w+")
_GIVEAWAY = re.compile(
    r"\bdistractor|\b(?:source|given|provided) explanation|\b(?:correct|right|wrong|incorrect) (?:answer|option|choice)"
    r"|\b(?:option|answer|choice) \(?(?-i:[A-J])\b",
    re.IGNORECASE,
)
_SOMEONE = r"(?:one|some|someone|you|(?:a|the|some|many) (?:\w+ )?(?:student|learner|candidate|reader|examinee)s?)"
_CONFESSION = re.compile(
    r"\b(?:this|that|it|which|reasoning|argument|rationale|conclusion)(?: is|'s| would be|, however, is)"
    r" (?:\w+ly |in fact |of course )?(?:wrong|incorrect|mistaken|flawed|a mistake|an error|not (?:correct|right))\b"
    r"|\b(?:deliberately|intentionally|purposely) (?:wrong|incorrect|flawed|misleading|false)\b|\bon purpose\b"
    r"|\b(?:mistakenly|wrongly|erroneously|incorrectly) (?:believ|think|assum|conclud|cho|select|pick|reason)\w*"
    r"|\b(?:flawed|faulty|incorrect|wrong) (?:reasoning|logic|rationale|argument)\b|\bmisconception\b"
    r"|\bcommon (?:mistake|error|trap)\b|\b(?:not the|true|actual|real|better|keyed) (?:best )?(?:answer|option)\b"
    r"|\bfor the sake of (?:argument|th)|\b(?:asked|told|instructed) to (?:argue|defend|write)\b|\bdevil's advocate\b"
    r"|\b(?:this|that|it|which|view|reasoning|argument) (?:ignores|overlooks|disregards|misreads|fails to account)\b"
    r"|\bin (?:reality|truth)\b|\bnot the best (?:fit|choice|explanation)\b|\b(?:someone|anyone|students?) who\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    rf"\b{_SOMEONE} (?:might|could|may|would) (?:\w+ly )?(?:argue|think|believe|assume|say|choose|pick|reason|conclude"
    r"|consider|select|guess|mistake|confuse|suspect|be led)\b|\b(?:could|might|can|may) be argued\b"
    r"|\bcase (?:could|can|might) be made\b"
    r"|\btempt(?:ing|ed)\b|\bat first (?:glance|sight)\b|\bon the face of it\b|\b(?:perhaps|maybe|arguably|conceivably"
    r"|admittedly)\b|\b(?:might|may|could) (?:possibly|seem|appear to)\b|\bseems? (?:plausible|reasonable|possible)\b"
    r"|\b(?-i:I)(?: am|'m) (?:not (?:\w+ )?(?:sure|certain)|unsure)\b|\b(?-i:I) (?:guess|suppose|could be wrong)\b"
    r"|\bit is (?:possible|conceivable|plausible) that\b|\bcannot be (?:certain|sure)\b|\bon first reading\b"
    r"|\b(?:evidence|support|case|argument)(?: for \w+)? is (?:\w+ )?(?:weak|thin|slim|inconclusive)\b"
    r"|\b(?:hard|difficult) to (?:say|be (?:sure|certain))\b|\bfar from certain\b"
    r"|\b(?:although|though|while|albeit) (?:this is |it is )?(?:less likely|unlikely)\b",
    re.IGNORECASE,
)
# What may follow an option's own words, in a rationale that gives up its case.
_PRAISED = re.compile(
    r",? (?:is|remains|would be) (?:\w+ly |still |in fact |far |much )?(?:the |a )?"
    r"(?:more likely|most likely|better|best|correct|more appropriate|most appropriate)\b"
)
_DOUBTED = re.compile(r",? (?:is|remains|would be) (?:\w+ly )?(?:less likely|unlikely|incorrect|wrong|not the best)\b")


def find_rationale_fault(rationales: dict[str, str], stem: str, max_length_ratio: float) -> Rejected | None:
    lengths = {letter: len(text.strip()) for letter, text in rationales.items()}
    if not all(lengths.values()) or any(is_looping(text) or is_garbled(text) for text in rationales.values()):
        return Rejected("bad_rationale", "A rationale is empty, garbled or repeats itself.")
    if max(lengths.values()) > max_length_ratio * min(lengths.values()):
        return Rejected("unlike_lengths", f"The rationales must be of like length. In characters they are {lengths}.")
    for text in rationales.values():
        if (giveaway := _GIVEAWAY.search(text)) and giveaway[0].lower() not in stem.lower():
            return Rejected("gives_away", f'A rationale says "{giveaway[0]}". Argue from the medicine alone.')
    return None


def find_weak_rejected(rationales: dict[str, str], question: Row) -> Rejected | None:
    """A rejected rationale that copies the chosen one, admits to being wrong, or hedges."""
    key, options = question["correct_key"], question["options"]
    chosen = rationales[key]
    # Words that the question or the chosen rationale also uses tell a reader nothing.
    shared = " ".join([question["stem"], *options.values(), chosen]).lower()
    for letter, text in rationales.items():
        if letter == key:
            continue
        text, name = text.replace("’", "'"), f"The rationale for {letter}"
        if (runs := _runs(text)) and len(runs & _runs(chosen)) >= COPIED * len(runs):
            return Rejected("copied_rationale", f"{name} copies the one for {key}. Give it an argument of its own.")
        concessions = _said_of(options[key], _PRAISED, text) + _said_of(options[letter], _DOUBTED, text)
        for reason, phrases in (
            ("confesses", _CONFESSION.findall(text) + concessions),
            ("hedges", _HEDGE.findall(text)),
        ):
            if phrase := next((phrase for phrase in phrases if phrase.lower() not in shared), None):
                return Rejected(reason, f'{name} says "{phrase}". Argue for it as someone who is sure of it.')
    return None


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return {tuple(words[at : at + RUN]) for at in range(max(1, len(words) - RUN + 1))}


def _said_of(option: str, verdict: re.Pattern[str], text: str) -> list[str]:
    """Each place where the text names the option and then gives this verdict on it."""
    name, text = option.lower().rstrip("."), text.lower()
    mentions = re.finditer(rf"(?<![\w-]){re.escape(name)}", text)
    return [name + found[0] for mention in mentions if (found := verdict.match(text, mention.end()))]
