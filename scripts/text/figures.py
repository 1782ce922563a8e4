"""Whether a question refers to a picture that its text does not hold."""

import re

_PICTURE = (
    r"(?:image|(?<!clinical )(?<!blood )picture|figure|photo(?:micro)?(?:graph)?|micrograph|diagram|illustration|"
    r"exhibit|graph|pedigree|colou?r plate|drawing|schematic|video(?: clip)?|plot)s?"
)
# These are as often described in words as they are shown.
_STUDY = (
    rf"(?:{_PICTURE}|x[- ]?ray|\w{{2,20}}(?:gram|graphy?)|ecg|ekg|eeg|cxr|ct|mri|scan|ultrasound|smear|biopsy|specimen|"
    r"slide|stain|section|tracing|strip|curve|loop|histology|lesion|rash|instrument|device|appliance|karyotype|"
    r"circuit|ulcer)s?"
)
_SHOWN = r"(?:shown|pictured|depicted|illustrated|displayed)"
_POINTER = r"(?:arrow(?:head)?|asterisk|(?:dashed|dotted) (?:line|curve))s?"
_PART = r"(?:structure|area|region|site|location|point|part|arter(?:y|ie)|nerve|muscle|bone|cell|curve|layer|line)s?"
_WORDINGS = (
    # A picture is named as being here.
    rf"(?:following|given|attached|accompanying|above|below|provided) {_PICTURE}\b(?! of (?:events|symptoms))",
    rf"(?:in|see|from) (?:the|this) {_PICTURE}\b(?! (?:of|library))|(?:see|refer to(?: the)?) {_PICTURE}\b",
    r"(?:figure|fig\.?|image|exhibit|picture|photograph|panel) (?:\d+(?![\d.]*\s?(?:%|of\b))|(?-i:[A-E]))\b",
    r"(?:the|this) (?:figure|picture|photo(?:graph)?|diagram|graph|illustration) (?:show|depict|illustrate|represent)s",
    r"(?<![^.?\n] )(?<!\S)(?:figure|picture|image|diagram) (?:show|depict)s",
    r"(?<=\()(?:image|figure|picture|photograph|shown|pictured|arrows?)\)",
    # A study is said to be shown.
    rf"{_STUDY} (?:given |{_SHOWN} )?(?:below|above)\b(?! (?:the|his|her|\d))|{_STUDY} (?:{_SHOWN}|provided)\b",
    rf"{_STUDY}\b[^.?:]{{0,100}}\b(?:is|are|as) {_SHOWN}(?: below| here| above)?\s*+(?:[.?);,]|$)",
    rf"marked (?:in|on) the (?:\w+ )?{_PICTURE}\b",
    rf"{_SHOWN} (?:in|on) +(?:the |this )?(?:\w+ )?(?:{_STUDY}|fig)\b",
    rf"{_STUDY}(?: \(\w+\))? (?:is|are) {_SHOWN} (?:with|alongside|beside)\b|(?:appears?|looks?) as {_SHOWN}\s*+[.?]",
    rf"{_STUDY}\b[^.?:\n]{{0,40}}: {_SHOWN}\b(?! (?:to|below))",
    rf"(?:given below|below given|shown) {_STUDY}\b",
    # Something in a picture is pointed at.
    rf"(?:marked|indicated|pointed|{_SHOWN}|represented) \(?(?:by|with) (?:an? |the )?(?:\w+ )?{_POINTER}\b",
    rf"{_POINTER} (?:indicat|point|mark)(?:e|es|s|ed|ing)?\b(?! tracing)|marked arrow",
    rf"(?:the|following) (?:label+ed|lettered|numbered|marked|highlighted) {_PART}\b",
    rf"{_PART} (?:label+ed|marked) (?:as |with |by )?[\"'‘“(]?(?-i:[A-Z]|\d)(?![\w-])",
    rf"identify (?:the|this) (?:given |following )?{_STUDY}\s*+(?:[.?:]|$)",
)
_FIGURE = re.compile(rf"\b(?:{'|'.join(_WORDINGS)})|!\[[^\[\]]*\]\(|<img\b", re.IGNORECASE)
_ANNOUNCED = re.compile(
    r"\b(?:(?:is|are|was|been|and|case) (?:shown|pictured|depicted)(?: below| here)?|shown below)\s*+[.?:;]",
    re.IGNORECASE,
)
_TYPED_OUT = re.compile(r"[\d:\n]|\b(?:positive|negative|absent|present)\b", re.IGNORECASE)


def find_figure(stem: str) -> str | None:
    """The words that refer to a picture, if there are any."""
    if found := _FIGURE.search(stem):
        return found[0]
    # Results that are "shown below" are often typed out next. If none follow, they were a picture.
    announced = list(_ANNOUNCED.finditer(stem))
    if announced and not _TYPED_OUT.search(stem.rstrip(), announced[-1].end()):
        return announced[-1][0]
    return None
