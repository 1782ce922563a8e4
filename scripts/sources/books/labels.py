"""The letters that label options, and the place that each stands for."""

from collections.abc import Sequence

_LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
CIRCLED = tuple("①②③④⑤")
_CASED = (_LATIN, "ＡＢＣＤＥ", "АБВГДЕЖЗ", "ΑΒΓΔΕ", "ⒶⒷⒸⒹⒺ")
_ALPHABETS: tuple[Sequence[str], ...] = (
    *_CASED,
    *(letters.lower() for letters in _CASED),
    *("アイウエオ", CIRCLED, "甲乙丙丁戊", "가나다라마", "กขคงจ", "कखगघङ", "अबसद", "কখগঘঙ", "אבגדה", "أبجده"),
    ("الف",),
    "ا",
)
# People type whichever of these their keyboard gives, so the Cyrillic В may be the third option or stand for B.
_AS_LATIN = str.maketrans("АВСДЕасдеΑΒΕ", "ABCDEacdeABE")

# A label's usual place. To find the option that a key names, use `find_label`: the usual place may be the wrong one.
PLACES = {label: at for labels in _ALPHABETS for at, label in enumerate(labels, 1)} | {"С": 3, "с": 3}
PLACES |= {label: at for labels in ("WXYZ", "wxyz") for at, label in enumerate(labels, 1)}
LABEL = f"الف|[{''.join(label for label in PLACES if len(label) == 1)}]"


def place_of(label: str, before: int, label_before: str) -> int:
    """The place of an option's label, given the place and label of the option before it."""
    if (label_before, label) == ("Б", "B"):
        return PLACES["В"]
    shape = label.translate(_AS_LATIN).upper()
    is_next = _LATIN[before : before + 1] == shape
    return before + 1 if is_next else PLACES[label]


def find_label(label: str, printed: Sequence[str]) -> int | None:
    """Which of the options with the `printed` labels a key names, from 0. None if it could be either of two."""
    labels = [each.upper() for each in printed]
    if label.upper() in labels:
        return labels.index(label.upper())
    shapes = [each.translate(_AS_LATIN) for each in labels]
    shape, place = label.upper().translate(_AS_LATIN), PLACES[label] - 1
    if shape not in shapes:
        return place
    return shapes.index(shape) if place == shapes.index(shape) or place >= len(labels) else None
