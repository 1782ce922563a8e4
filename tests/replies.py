"""What the simulated provider says: filler in the shapes that a model writes, fixed by the question and a seed."""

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
WORDS = "heat pressure rain snow forest lake island iron copper oil paper wind wave rice tea bridge harbour".split()  # noqa: SIM905
THOUGHTS = {
    "ja": SENTENCES,
    "en": ["So {} and {} weaken the {} by {}%. ".format(*_dice.sample(WORDS, 3), n % 97) for n in range(5000)],
    "zh": [_fill(_dice, "我们先看{}和{}的关系，因为{}增加时{}会减弱，这样{}就转向{}了。") for _ in range(5000)],
}
NATURAL_FAULTS = ("refusal", "self_identity", "template_token", "cut_off", "mixed_script")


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
    style = random.Random(start)  # dice of its own, which leave the timing alone
    answer = _write_answer(style, SENTENCES[start : start + 30])
    thoughts = THOUGHTS[{1: "en", 2: "zh"}.get(start % 10, "ja")]
    trace = "".join(thoughts[start + 30 : start + 30 + EFFORTS[effort][1]]).strip()
    return effort, answer, trace, dice


def _write_answer(style, sentences):
    """One in ten is a single sentence. The rest are prose, or prose round a list, a table or code."""
    shape = style.choices(["short", "prose", "bullets", "steps", "table", "code"], [2, 5, 5, 3, 3, 2])[0]
    if shape == "short":
        return sentences[0]
    if shape == "prose":
        return "\n\n".join("".join(sentences[at : at + 7]) for at in range(0, 21, 7))
    items = list(enumerate(sentences[14:19], 1))
    block = {
        "bullets": [f"- **{text[:2]}**: {text}" for _, text in items],
        "steps": [f"{number}. {text}" for number, text in items],
        "table": ["| 番号 | 説明 |", "|---|---|", *(f"| {number} | {text} |" for number, text in items)],
        "code": ["```python", *(f"rate_{n} = measure(sample, depth={style.randrange(99)})" for n, _ in items), "```"],
    }[shape]
    parts = ["".join(sentences[:4]), f"## {sentences[20][:2]}の仕組み", "".join(sentences[4:9]), "\n".join(block)]
    return "\n\n".join([*parts, "### まとめ", "".join(sentences[10:14])])


def natural_fault(text, seed):
    """The fault, if any, of the first attempt at an answer: about one question in fifty has one."""
    number = zlib.crc32(f"{seed} {text}".encode())
    return NATURAL_FAULTS[number // 50 % len(NATURAL_FAULTS)] if number % 50 == 0 else None


def reply_to(body, seed, faulty=False):
    """The message, and the seconds that it takes at full scale."""
    system, text = body["messages"][0]["content"], body["messages"][-1]["content"]
    effort, answer, trace, dice = answer_to(text, seed)
    quick, slow = dice.lognormvariate(0, SPREAD), dice.lognormvariate(0, SPREAD)
    if '"is_knowledge_question"' in system:
        verdict = {"question": text, "effort": effort, "is_knowledge_question": True}
        return {"content": orjson.dumps(verdict).decode()}, STRUCTURED_S * quick
    if system.startswith(OPENINGS):
        reply = structured_reply(system, orjson.loads(text), faulty, is_retry=len(body["messages"]) > 2)
        return {"content": orjson.dumps(reply).decode()}, STRUCTURED_S * 5 * quick
    return {"content": answer, "reasoning": trace}, EFFORTS[effort][0] * slow


def spoil(message, fault, text):
    if not fault:
        return {}
    whole = message["content"]
    if fault in NATURAL_FAULTS and whole.startswith("{"):  # these are faults of prose, so break the JSON instead
        fault = "invalid_json"
    half = whole[: len(whole) // 2]
    return {
        "truncated": {"content": half},
        "partial": {"content": half},
        "empty": {"content": None},
        "no_trace": {"reasoning": None},
        "chinese": {"content": "这个问题的答案取决于温度和压力，因为水的沸点会随着海拔的升高而降低。"},
        "loop": {"content": half + "つまり、それは温度によって決まるのです。" * 40},
        "echo": {"content": text},
        "invalid_json": {"content": half} if half.startswith("{") else {"content": ""},
        "refusal": {"content": "申し訳ありませんが、そのご質問にはお答えできません。"},
        "self_identity": {"content": f"私はMoonshot AIが開発したKimiです。{whole}"},
        "template_token": {"content": f"{whole}<|im_end|>"},
        "cut_off": {"content": whole.removesuffix("ことが知られています。") + "ことが知られており、その理由は"},
        "mixed_script": {"content": whole.replace("が増えると", "が увеличивается と", 1)},
    }.get(fault, {})
