"""A Word document as it is printed, with its tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError

from ...core import UsageError
from ..decode import max_unpacked
from .colours import is_coloured_fill, is_coloured_text
from .line import Line
from .symbol_font import from_symbol_font
from .word_math import M, UnreadableMathError, math_text
from .word_styles import Element, Numbering, Styles, W, inherited
from .writer import STRUCK_OUT, LineWriter, Script

TWIPS_PER_CHARACTER = 120
EMU_PER_POINT = 12_700
_OFF = (None, "0", "false", "off", "none")
_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_SCRIPTS: dict[str | None, Script] = {"superscript": "sup", "subscript": "sub"}
_UNMAPPED = re.compile("[\ue000-\uf8ff\ufffd]")


def read_word(path: Path) -> list[Line]:
    try:
        with path.open("rb") as file:
            if file.read(4) == b"\xd0\xcf\x11\xe0":
                remedy = "Open it in Word and save it as .docx without a password."
                raise UsageError(f"{path.name} is in Word's old .doc format, or has a password. {remedy}")
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > max_unpacked(path):
                    raise UsageError(f"{path.name} unpacks to over 100 times its size. Save it as PDF or plain text.")
            document = docx.Document(file)
        parts = {link.reltype: link.target_part for link in document.part.rels.values() if not link.is_external}
        styles = Styles(document.styles.element)
        numbering = Numbering(getattr(parts.get(RELATIONSHIP_TYPE.NUMBERING), "element", None), styles)
        return _Reader(styles, numbering).read(document.element)
    # lxml raises a SyntaxError, and zipfile a RuntimeError for a packing that it does not support.
    except (
        OSError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        OpcError,
        KeyError,
        ValueError,
        SyntaxError,
        RuntimeError,
    ) as error:
        remedy = "Open it in Word and save it again as an ordinary (not Strict) .docx."
        raise UsageError(f"{path.name} cannot be read as a Word document ({error}). {remedy}") from None


class _Reader:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.styles, self.numbering = styles, numbering
        self.out = LineWriter()
        self.text_boxes: list[Element] = []

    def read(self, holder: Element) -> list[Line]:
        for block in _find(holder, "p", "tr"):
            if block.tag == W + "p":
                self._paragraph(block)
            elif block.find(f"{W}trPr/{W}del") is None:
                self._row(block)
        self.out.end_line()
        return self.out.lines

    def _row(self, row: Element) -> None:
        """Cells are joined by tabs. A cell of several lines keeps them, and the next cell starts a new one."""
        lines, can_join = self.out.lines, False
        for cell in _find(row, "tc"):
            start = len(lines)
            self.read(cell)
            count = len(lines) - start
            if count and can_join:
                lines[start - 1 : start + 1] = [_join_cells(lines[start - 1], lines[start])]
            can_join = count == 1 if count else can_join

    def _paragraph(self, paragraph: Element) -> None:
        layers, line = self.styles.layers(paragraph), self.out.line
        line.number += 1
        runs = list(_find(paragraph, "r", "oMath"))
        runs_on = any(paragraph.find(f"{W}pPr/{W}rPr/{W}{change}") is not None for change in ("del", "moveFrom"))
        if not self.out.pieces and (runs or not runs_on):
            label, level = self.numbering.next_label(layers)
            line.after_gap, line.heading, line.indent = True, _heading(layers), _indent([paragraph, level, *layers])
            self.out.write(label, _is_marked([paragraph.find(W + "pPr"), *layers[1:]]))
        cell = next(paragraph.iterancestors(W + "tc"), None)
        is_shaded = _is_shaded(layers, "pPr") or _is_shaded([cell], "tcPr")
        for run in runs:
            if run.tag == M + "oMath":
                self._equation(run)
            else:
                self._run(run, layers[1:], is_shaded)
        if not runs_on:
            self.out.end_line()
            boxes, self.text_boxes = self.text_boxes, []
            for box in boxes:
                self.read(box)

    def _equation(self, equation: Element) -> None:
        try:
            self.out.write(math_text(equation))
        except UnreadableMathError:
            self.out.write("[equation]")
            self.out.line.fault = "it has an equation that cannot be written on one line"

    def _run(self, run: Element, paragraph_styles: list[Element], is_shaded: bool) -> None:
        layers = [run, *self.styles.chain(inherited([run], "rPr", "rStyle")), *paragraph_styles]
        if inherited(layers, "rPr", "vanish") not in _OFF:
            return
        is_marked, script = is_shaded or _is_marked(layers), _SCRIPTS.get(inherited(layers, "rPr", "vertAlign"), "")
        font = _attribute(layers, f"{W}rPr/{W}rFonts", "ascii")
        for child in _find(run, "t", "sym", "br", "cr", "drawing", "pict", "object", *_CHARACTERS):
            name = child.tag.rpartition("}")[2]
            text = _CHARACTERS.get(name, "")
            if name == "t":
                text = (child.text or "").replace("\n", " ")
                text = from_symbol_font(text, font) if font in ("Symbol", "Wingdings") else text
            elif name == "sym":
                text = from_symbol_font(chr(int(child.get(W + "char", "FFFD"), 16)), child.get(W + "font", font))
            elif name in ("br", "cr"):
                self.out.end_line()
            elif not text:
                self._drawing(child)
            if _UNMAPPED.search(text):
                self.out.line.fault = "it has a character of a symbol font that has no Unicode equivalent"
            if text.strip() and any(inherited(layers, "rPr", name) not in _OFF for name in ("strike", "dstrike")):
                self.out.line.fault = STRUCK_OUT
            self.out.write(text, is_marked, script)

    def _drawing(self, drawing: Element) -> None:
        boxes = list(_find(drawing, "txbxContent"))
        self.text_boxes += boxes
        if any(item.get("ProgID", "").startswith("Equation") for item in drawing):
            self.out.line.fault = "it has an equation that is stored as a picture"
        elif not _is_rule(drawing) and (not boxes or list(_find(drawing, "blip", "imagedata"))):
            self.out.line.has_picture = True


def _find(holder: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, through wrappers such as links, insertions and content controls."""
    for child in holder.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name in names:
            yield child
        elif name not in _SKIPPED:
            yield from _find(child, *names)


def _is_rule(drawing: Element) -> bool:
    """A line between questions is a drawing too, one with next to no height."""
    for shape in drawing.iter("{*}extent", "{*}rect", "{*}line"):
        height = re.search(r"(?:^|;)height:(\d*\.?\d+)pt", shape.get("style", ""))
        is_thin = float(height[1]) < 3 if height else float(shape.get("cy", "inf")) < 3 * EMU_PER_POINT
        if is_thin or any(key.endswith("}hr") for key in shape.attrib):
            return len(list(_find(drawing, "wsp", "pic", "rect", "line", "shape"))) <= 1
    return False


def _attribute(layers: list[Element], path: str, *names: str) -> str:
    found = (item for layer in layers if layer is not None for item in layer.findall(path))
    return next((str(value) for item in found for name in names if (value := item.get(W + name))), "")


def _is_marked(layers: list[Element]) -> bool:
    if any(inherited(layers, "rPr", name) not in _OFF for name in ("b", "u", "highlight")):
        return True
    return is_coloured_text(_rgb(inherited(layers, "rPr", "color") or "")) or _is_shaded(layers, "rPr")


def _is_shaded(layers: list[Element], properties: str) -> bool:
    return is_coloured_fill(_rgb(_attribute(layers, f"{W}{properties}/{W}shd", "fill")))


def _rgb(colour: str) -> bytes:
    return bytes.fromhex(colour if re.fullmatch(r"[0-9A-Fa-f]{6}", colour) else "000000")


def _heading(layers: list[Element]) -> int:
    if (level := inherited(layers, "pPr", "outlineLvl")) and level != "9":
        return int(level) + 1
    named = re.fullmatch(r"heading ([1-9])|title", (inherited(layers, "name") or "").lower())
    return int(named[1] or 1) if named else 0


def _indent(layers: list[Element]) -> float:
    left, hanging = (_attribute(layers, f"{W}pPr/{W}ind", *names) for names in (("left", "start"), ("hanging",)))
    twips = [int(value) if value.isdecimal() else 0 for value in (left, hanging)]
    return max(0, twips[0] - twips[1]) / TWIPS_PER_CHARACTER


def _join_cells(first: Line, second: Line) -> Line:
    shift = len(first.text) + 1
    return replace(
        first,
        text=f"{first.text}\t{second.text}",
        marked=first.marked + tuple((start + shift, stop + shift) for start, stop in second.marked),
        has_picture=first.has_picture or second.has_picture,
        fault=first.fault or second.fault,
    )
