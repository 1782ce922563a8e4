"""Run the cards' own training code with TRL, on the first layers of a real small model."""

import math
import re
from functools import partial
from pathlib import Path

import pytest

import rowsmith
from tests.conftest import read_lines

pytestmark = pytest.mark.slow
BRIEFLY = {"max_steps": 2, "per_device_train_batch_size": 1, "use_cpu": True, "bf16": False, "save_strategy": "no"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    import trl
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name, folder = "HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path_factory.mktemp("model")
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates/qwen3.jinja").read_text()
    tokenizer.save_pretrained(folder)
    AutoModelForCausalLM.from_pretrained(name, num_hidden_layers=2).save_pretrained(folder)
    return str(folder)


def train_as_the_card_says(release, model, monkeypatch):
    import trl

    for config in ("SFTConfig", "DPOConfig"):
        monkeypatch.setattr(trl, config, partial(getattr(trl, config), **BRIEFLY))
    code = re.search(r"```python\n(.*?)```", (release / "README.md").read_text(), re.DOTALL)[1]
    names = {}
    exec(code.replace("OWNER/NAME", str(release)).replace("Qwen/Qwen3-1.7B", model), names)
    assert_trained(names["trainer"])
    return names


def assert_trained(trainer):
    assert trainer.state.global_step == 2 and 0 < trainer.state.log_history[-1]["train_loss"] < math.inf


def test_sft_trains_on_the_trace_and_the_answer(model, monkeypatch):
    release = rowsmith.build("knowledge-qa", quiet=True).release
    trainer = train_as_the_card_says(release, model, monkeypatch)["trainer"]
    said, tokenizer = read_lines(release / "data/train.jsonl")[0]["messages"][2], trainer.processing_class
    wanted = f"<think>\n{said['reasoning']}\n</think>\n\n{said['content']}"
    assert wanted in tokenizer.decode(trainer.train_dataset[0]["input_ids"])
    for layout in ("reasoning-content", "think-tags"):
        rowsmith.export(release, layout, "rows.jsonl")
        assert wanted in tokenizer.apply_chat_template(read_lines(Path("rows.jsonl"))[0]["messages"], tokenize=False)


def test_dpo_and_orpo_train_on_the_pairs(model, monkeypatch):
    from trl.experimental.orpo import ORPOConfig, ORPOTrainer

    names = train_as_the_card_says(rowsmith.build("medical-sba", quiet=True).release, model, monkeypatch)
    args, tokenizer = ORPOConfig("orpo", max_length=4096, **BRIEFLY), names["trainer"].processing_class
    trainer = ORPOTrainer(model, args=args, train_dataset=names["rows"], processing_class=tokenizer)
    trainer.train()
    assert_trained(trainer)
