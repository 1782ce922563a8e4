"""How rowsmith 0.1.0 told that a question needs a figure, frozen."""

import re

_PICTURE = (
    r"(?:image|figure|picture|photo(?:micro)?(?:graph)?|micrograph|diagram|illustration|exhibit|graph|pedigree|"
    r"colou?r plate)s?"
)
_STUDY = (
    rf"(?:{_PICTURE}|x-?ray|radiograph|ecg|ekg|electrocardiogram|ct|mri|scan|ultrasound|smear|biopsy|specimen|slide|"
    r"tracing|strip|curve|histology|angiogram|lesion|rash|instrument)s?"
)
_FIGURE = re.compile(
    rf"\b(?:in|on|see|from) (?:the |this )?(?:following |given |attached |accompanying |above |below ){_PICTURE}\b"
    rf"|\b(?:in|see|from) (?:the|this) {_PICTURE}\b(?! (?:of|library))|\bsee {_PICTURE}\b"
    rf"|\b(?:following|given|attached|accompanying) {_PICTURE}\b(?! of (?:events|symptoms))"
    rf"|\b{_STUDY} (?:given |shown )?(?:below|above)\b(?! the)|\b{_STUDY} (?:shown|provided)\b"
    rf"|\b{_STUDY}\b[^.?:]{{0,70}}\b(?:is|are|as) (?:shown|pictured|depicted)(?: below| here| above)?\s*(?:[.?)]|$)"
    r"|\b(?:figure|fig\.?|image|exhibit) (?:\d+|(?-i:[A-E]))\b|!\[[^\]]*\]\(|<img\b"
    # Results "shown below" are often typed out next. If no figure follows in the text, they were a picture.
    r"|\b(?:(?:is|are|was|been|and|case) (?:shown|pictured|depicted)(?: below| here)?|shown below)\s*[.?:][^\d:\n]*$"
    rf"|\bshown (?:in|on) +(?:the )?(?:\w+ )?(?:{_STUDY}|fig)\b"
    r"|\b(?:marked|indicated|shown|pointed) (?:by|with) (?:an? |the )?(?:\w+ )?arrows?\b",
    re.IGNORECASE,
)


def find_figure(stem: str) -> str | None:
    found = _FIGURE.search(stem)
    return found[0] if found else None
