import os
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import orjson
import pytest
from hypothesis import settings

import rowsmith
from rowsmith import cli
from tests.hub import TOKEN, Hub
from tests.provider import Provider
from tests.replies import write_questions

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
COMMAND = [sys.executable, "-m", "rowsmith"]


@pytest.fixture(autouse=True)
def _own_folder_and_no_keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.endswith("_API_KEY") or name == "HF_TOKEN"]:
        monkeypatch.delenv(name)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The real Hub client and `datasets`, pointed at a stand-in. Both read their address when they are imported."""
    import datasets.config
    from huggingface_hub import constants

    stand_in = Hub()
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", stand_in.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    for name, value in {
        "ENDPOINT": stand_in.url,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_TOKEN_PATH": str(tmp_path / "token"),
    }.items():
        monkeypatch.setattr(constants, name, value)
    for name, value in {
        "HF_ENDPOINT": stand_in.url,
        "HF_UPDATE_DOWNLOAD_COUNTS": False,
        "USE_PARQUET_EXPORT": False,
        "HF_DATASETS_CACHE": tmp_path / "datasets",
    }.items():
        monkeypatch.setattr(datasets.config, name, value)
    yield stand_in
    stand_in.close()


@pytest.fixture
def serve():
    """Start a provider that makes no faults but those of its script, so that calls can be counted exactly."""
    with ExitStack() as stack:
        yield lambda *args, faulty=False, **options: stack.enter_context(Provider(*args, faulty=faulty, **options))


@pytest.fixture
def provider(serve):
    return serve()


@pytest.fixture
def build(tmp_path):
    """Build knowledge-qa into `out` from generated questions."""

    def run(provider, questions=10, settings=None, **options):
        source = write_questions(tmp_path / "questions.jsonl", questions)
        dialects = {f"{role}.dialect": provider.dialect for role in ("formatter", "answerer")}
        options = {"source": source, "out": "out", "endpoint": provider.url, "quiet": True} | options
        return rowsmith.build("knowledge-qa", settings=dialects | (settings or {}), **options)

    return run


@pytest.fixture
def run(capfd):
    """Run the command in this process; give back its status and everything that it printed."""

    def run(*words):
        capfd.readouterr()
        status = cli.run([str(word) for word in words])
        return status, "".join(capfd.readouterr())

    return run


@pytest.fixture
def start():
    """Start the command as a process of its own."""
    processes = []

    def start(*words, **options):
        command = [*COMMAND, *map(str, words)]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def read_lines(path):
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def data_of(release):
    return {path.relative_to(release).as_posix(): path.read_bytes() for path in release.glob("*/*.jsonl")}


def reasons(result):
    return {loss.reason: loss.rows for loss in result.manifest.funnel}


def unsettled_calls(out):
    with closing(sqlite3.connect(f"{out}/calls.sqlite")) as log:
        return log.execute("SELECT count(*) FROM spend WHERE NOT settled").fetchone()[0]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("the condition never came true")
