"""Take the question out of a text that was formatted for training, with a prompt template and the answer."""

import re

_ASKER = r"instruction|human|user|question|指示|質問|ユーザー?"
_ANSWERER = r"response|assistant|answer|output|応答|回答|出力|アシスタント"
_HEADING = r"###[ ]?(?:{})[ ]?(?:[:：]|$)"
_FLAGS = re.IGNORECASE | re.MULTILINE
_OPENING = re.compile(
    rf"(?:^|(?<=>))[ ]?(?:{_HEADING.format(_ASKER)}|\[INST\]|<human>:|<\|(?:user|prompter)\|>"
    r"|(?:<\|im_start\|>|<start_of_turn>)user|<\|start_header_id\|>user<\|end_header_id\|>)",
    _FLAGS,
)
_ANSWER_HEADING = re.compile("^" + _HEADING.format(_ANSWERER), _FLAGS)
_CLOSING = re.compile(
    rf"{_HEADING.format(_ANSWERER)}|\[/INST\]|<bot>:|</s>|<end_of_turn>|<\|(?:im_end|eot_id|end|endoftext|assistant)\|>",
    _FLAGS,
)
_INPUT = re.compile("^" + _HEADING.format("input|context|入力"), _FLAGS)
_PLAIN_OPENING = re.compile(rf"\s*+(?:{_ASKER}|q)[:：]", _FLAGS)
_PLAIN_CLOSING = re.compile(rf"^(?:{_ANSWERER}|システム|a(?![:：].*\nb[:：]))[:：]", _FLAGS)


def split_template(text: str, *, plain_labels: bool) -> list[str]:
    """The first question and its input, if any; or the text alone. `plain_labels` also accepts `Q:` and `A:`."""
    for opening, closing in (
        (_OPENING.search(text) if "###" in text or "<" in text or "[" in text else None, _CLOSING),
        (_PLAIN_OPENING.match(text) if plain_labels else None, _PLAIN_CLOSING),
    ):
        if opening and (end := closing.search(text, opening.end())):
            return _INPUT.split(text[opening.end() : end.start()].rpartition("<</SYS>>")[2], maxsplit=1)
    end = _ANSWER_HEADING.search(text) if "###" in text else None
    return [text[: end.start()] if end else text]
