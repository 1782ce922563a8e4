"""Office Math as one line of readable text."""

from .word_styles import Element, W
from .writer import in_script

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_CONTAINERS = {"oMathPara", "oMath", "r", "e", "num", "den", "sup", "sub", "deg", "fName", "lim", "box", "borderBox"}


class UnreadableMathError(Exception):
    """The equation has a layout, such as a matrix, that one line cannot hold."""


def math_text(element: Element) -> str:
    name = element.tag.rpartition("}")[2]
    if name == "t":
        return str(element.text or "")
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if name in _CONTAINERS or element.tag.startswith(W):
        return "".join(math_text(child) for child in element)
    children = [(child.tag.removeprefix(M), math_text(child)) for child in element]
    parts = dict(children)
    base = parts.get("e", "")
    scripts = in_script(parts.get("sub", ""), "sub") + in_script(parts.get("sup", ""), "sup")
    match name:
        case "sSup" | "sSub" | "sSubSup":
            return base + scripts
        case "sPre":
            return scripts + base
        case "f" if _option(element, "type", "") != "noBar":
            return f"{_group(parts.get('num', ''))}/{_group(parts.get('den', ''))}"
        case "rad":
            return f"{in_script(parts.get('deg', ''), 'sup')}√({base})"
        case "d":
            inside = _option(element, "sepChr", "|").join(text for part, text in children if part == "e")
            return _option(element, "begChr", "(") + inside + _option(element, "endChr", ")")
        case "func":
            return f"{parts.get('fName', '')} {base}"
        case "nary":
            return f"{_option(element, 'chr', '∫')}{scripts} {base}"
        case "limLow" | "limUpp":
            return base + in_script(parts.get("lim", ""), "sub" if name == "limLow" else "sup")
        case "acc" | "bar":
            return _group(base) + _option(element, "chr", "\u0302" if name == "acc" else "\u0305")
    raise UnreadableMathError


def _option(element: Element, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{M}{name}")
    return default if found is None else str(found.get(M + "val", default))


def _group(text: str) -> str:
    return text if len(text) == 1 or text.replace(".", "").isdigit() else f"({text})"
