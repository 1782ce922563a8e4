import re
import socket
from pathlib import Path

import pytest

from rowsmith.core.paths import EXAMPLES
from tests.conftest import read_lines, wait_until

pytestmark = pytest.mark.slow
BUILD = ("build", "knowledge-qa", "--endpoint", "local", "--config", EXAMPLES / "english-local.toml", "--out", "out")


def server_port():
    log = Path("out/local-server.log")
    found = log.exists() and re.search(r"http://127\.0\.0\.1:(\d+)", log.read_text())
    return found and int(found[1])


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_model_answers_and_its_server_stops(run):
    assert run(*BUILD, "--limit", 3)[0] == 0
    rows = read_lines(Path("out/release/data/train.jsonl"))
    assert {row["generator"] for row in rows} == {"HuggingFaceTB/SmolLM2-135M-Instruct"}
    assert not is_listening(server_port())


def test_the_server_stops_when_the_build_is_killed(start):
    process = start(*BUILD)
    wait_until(lambda: server_port() and is_listening(server_port()))
    process.kill()
    wait_until(lambda: not is_listening(server_port()))
