"""What the simulated provider says: filler in the right script and shape, fixed by the question and a seed."""

import random
import zlib

import orjson

from tests.structured_replies import OPENINGS, structured_reply

KANJI = "春夏秋冬風雨雪雲森林湖島港橋塔城村町駅道米麦茶酒鉄銅石油紙布糸船車馬鳥魚花草竹松声色形味力熱波"
# Median seconds (a fiftieth or so of a hosted reasoning model's), and sentences of trace.
EFFORTS = {"low": (0.3, 12), "medium": (0.9, 45), "high": (2.5, 120)}
STRUCTURED_S, SPREAD = 0.06, 0.7


def _fill(dice, pattern):
    return pattern.format(*("".join(dice.choices(KANJI, k=dice.randint(2, 4))) for _ in range(pattern.count("{}"))))


_dice = random.Random(0)
SENTENCES = [_fill(_dice, "{}が増えると{}の{}は弱まり、{}から{}へ移ることが知られています。") for _ in range(5000)]


def question(number):
    return _fill(random.Random(number), f"第{number}章の{{}}で、{{}}の{{}}が{{}}と{{}}に及ぼす効果を教えてください。")


def write_questions(path, numbers):
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    rows = ({"messages": [{"role": "user", "content": question(number)}]} for number in numbers)
    path.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    return path


def answer_to(text, seed=0):
    """The effort, answer and trace that a question gets, and the dice for its timing."""
    dice = random.Random(zlib.crc32(text.encode()) + (seed << 32))
    effort = dice.choices(list(EFFORTS), [5, 4, 1])[0]
    start = dice.randrange(len(SENTENCES) - 200)
    trace = "".join(SENTENCES[start + 18 : start + 18 + EFFORTS[effort][1]])
    return effort, "".join(SENTENCES[start : start + 18]), trace, dice


def reply_to(body, seed):
    """The message, and the seconds that it takes at full scale."""
    system, text = body["messages"][0]["content"], body["messages"][-1]["content"]
    effort, answer, trace, dice = answer_to(text, seed)
    quick, slow = dice.lognormvariate(0, SPREAD), dice.lognormvariate(0, SPREAD)
    if '"is_knowledge_question"' in system:
        verdict = {"question": text, "effort": effort, "is_knowledge_question": True}
        return {"content": orjson.dumps(verdict).decode()}, STRUCTURED_S * quick
    if system.startswith(OPENINGS):
        return {
            "content": orjson.dumps(structured_reply(system, orjson.loads(text))).decode()
        }, STRUCTURED_S * 5 * quick
    return {"content": answer, "reasoning": trace}, EFFORTS[effort][0] * slow


def spoil(message, fault, text):
    half = message["content"][: len(message["content"]) // 2]
    return {
        "truncated": {"content": half},
        "partial": {"content": half},
        "empty": {"content": None},
        "no_trace": {"reasoning": None},
        "chinese": {"content": "这个问题的答案取决于温度和压力，因为水的沸点会随着海拔的升高而降低。"},
        "loop": {"content": half + "つまり、それは温度によって決まるのです。" * 40},
        "echo": {"content": text},
        "invalid_json": {"content": half} if half.startswith("{") else {"content": ""},
    }.get(fault, {})
