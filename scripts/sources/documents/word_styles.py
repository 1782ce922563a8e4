"""What a Word paragraph or run inherits from its styles, and the numbers that Word prints before list items."""

import re
from collections.abc import Iterator
from typing import Any

from .counters import format_number

Element = Any  # lxml has no type annotations
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
LEVELS = 9


def value_of(element: Element, *path: str) -> str | None:
    """The `w:val` at a path below an element: "" if it has none, and None if the path is not there."""
    found = None if element is None else element.find("/".join(W + name for name in path))
    return None if found is None else str(found.get(W + "val", ""))


class Styles:
    def __init__(self, root: Element) -> None:
        self.by_id = {style.get(W + "styleId"): style for style in root.iter(W + "style")}

    def chain(self, style_id: str | None) -> Iterator[Element]:
        """A style, then those that it is based on."""
        seen = set()
        while style_id in self.by_id and style_id not in seen:
            seen.add(style_id)
            yield self.by_id[style_id]
            style_id = value_of(self.by_id[style_id], "basedOn")

    def layers(self, paragraph: Element) -> list[Element]:
        """Where a paragraph's properties are looked up, nearest first."""
        return [paragraph, *self.chain(value_of(paragraph, "pPr", "pStyle"))]


def inherited(layers: list[Element], *path: str) -> str | None:
    return next((value for layer in layers if (value := value_of(layer, *path)) is not None), None)


class Numbering:
    """Counts list items in the document's order. Lists that share a definition share its counters, as in Word."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self.styles = styles
        children = [] if root is None else list(root)
        self.lists = {item.get(W + "numId"): item for item in children if item.tag == W + "num"}
        self.definitions = {item.get(W + "abstractNumId"): item for item in children if item.tag == W + "abstractNum"}
        self.counters: dict[Element, dict[int, int]] = {}
        self.used: set[tuple[str | None, int]] = set()

    def next_label(self, layers: list[Element]) -> tuple[str, Element]:
        """A paragraph's label with the space after it, and its level's definition; or "" and None."""
        list_id = inherited(layers, "pPr", "numPr", "numId")
        if (definition := self._definition(list_id)) is None:
            return "", None
        overrides = {int(item.get(W + "ilvl", 0)): item for item in self.lists[list_id].iter(W + "lvlOverride")}
        levels = {
            int(level.get(W + "ilvl", 0)): level
            for holder in (definition, *overrides.values())
            for level in holder.iter(W + "lvl")
        }
        depth = _depth(layers, levels)
        if depth not in levels or not 0 <= depth < LEVELS:
            return "", None
        counters = self.counters.setdefault(definition, {})
        for at in range(depth + 1):
            restart = value_of(overrides.get(at), "startOverride")
            if at not in counters or (restart and (list_id, at) not in self.used):
                counters[at] = int(restart or value_of(levels.get(at), "start") or 0)
            elif at == depth:
                counters[at] += 1
            self.used.add((list_id, at))
        for at in range(depth + 1, LEVELS):
            if depth < int(value_of(levels.get(at), "lvlRestart") or at):
                counters.pop(at, None)
        return _label(levels, depth, counters), levels[depth]

    def _definition(self, list_id: str | None) -> Element:
        definition = self.definitions.get(value_of(self.lists.get(list_id), "abstractNumId"))
        if link := value_of(definition, "numStyleLink"):
            linked = inherited(list(self.styles.chain(link)), "pPr", "numPr", "numId")
            return self.definitions.get(value_of(self.lists.get(linked), "abstractNumId"))
        return definition


def _depth(layers: list[Element], levels: dict[int, Element]) -> int:
    by_style = {name: depth for depth, level in levels.items() if (name := value_of(level, "pStyle"))}
    for layer in layers:
        if depth := value_of(layer, "pPr", "numPr", "ilvl"):
            return int(depth)
        if layer.get(W + "styleId") in by_style:
            return by_style[layer.get(W + "styleId")]
    return 0


def _label(levels: dict[int, Element], depth: int, counters: dict[int, int]) -> str:
    if value_of(levels[depth], "numFmt") == "bullet":
        return "• "
    only_digits = value_of(levels[depth], "isLgl") in ("", "1", "true")

    def number(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        return format_number(counters.get(at, 1), "" if only_digits else value_of(levels.get(at), "numFmt") or "")

    label = re.sub(r"%([1-9])", number, (value_of(levels[depth], "lvlText") or "")[:100]).strip()
    return label and f"{label} "
