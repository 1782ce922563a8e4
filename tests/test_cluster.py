import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

import rowsmith
from rowsmith.core.paths import EXAMPLES
from rowsmith.engine.cluster import private_cluster_environment
from tests.conftest import data_of, unsettled_calls
from tests.provider import ANSWERER
from tests.replies import write_questions

pytestmark = pytest.mark.slow
KEY = "sk-cluster-0123456789"


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as logs, pytest.MonkeyPatch.context() as patch:
        for name, value in (private_cluster_environment(Path(logs)) | {"RAY_TMPDIR": logs}).items():
            patch.setenv(name, value)
        import ray
        from ray.cluster_utils import Cluster

        nodes, size = Cluster(), {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
        nodes.add_node(include_dashboard=False, **size)
        nodes.add_node(**size)
        yield nodes.address
        ray.shutdown()
        nodes.shutdown()
        assert not [path for path in Path(logs).rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def asking_processes(provider):
    """The processes with a connection open to the provider."""
    port = f":{int(provider.url.split(':')[2].removesuffix('/v1')):04X}"
    lines = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
    sockets = {f"socket:[{line[9]}]" for line in lines if line[2].endswith(port)}
    found = set()
    for process in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if sockets & {str(link.readlink()) for link in Path(f"/proc/{process}/fd").iterdir()}:
                found.add(int(process))
    return found


def test_two_nodes_build_the_same_release_though_a_worker_is_killed(build, serve, cluster):
    workers = set()

    def kill_one(body):
        if body["model"] == ANSWERER and len(workers) < 2 and len(provider.asked(ANSWERER)) % 20 == 0:
            workers.update(asking_processes(provider) - {os.getpid()})
            if len(workers) >= 2:
                os.kill(max(asking_processes(provider) - {os.getpid()}), signal.SIGKILL)

    provider = serve(scale=0.3, key=KEY, script=kill_one)
    settings = {"answerer.max_concurrency": 16}
    result = build(provider, 300, settings, ray=cluster, key=KEY, budget="none")
    lost = unsettled_calls("out")
    assert len(workers) >= 2 and provider.repeats <= lost <= 16 / 2 and lost
    provider.scale = 0
    assert data_of(result.release) == data_of(build(provider, 300, out="alone", key=KEY, budget="none").release)


def test_the_medical_recipe_builds_on_the_cluster(provider, cluster):
    options = {"source": EXAMPLES / "medical-sba/book.md", "endpoint": provider.url}
    result = rowsmith.build("medical-sba", out="out", ray=cluster, **options)
    assert result.manifest.cost_usd == pytest.approx(provider.bill) and len(provider.requests) == 40
    assert data_of(result.release) == data_of(rowsmith.build("medical-sba", out="alone", **options).release)


def test_the_budget_holds_across_workers(build, provider, cluster):
    result = build(provider, 300, {"format": False}, ray=cluster, budget=0.3)
    assert result.stopped.reason == "budget" and 0.2 < provider.bill <= 0.3


def test_without_an_address_it_starts_a_cluster_of_its_own(start, provider):
    source = write_questions(Path("q.jsonl"), 40)
    process = start("build", "knowledge-qa", "--source", source, "--endpoint", provider.url, "--ray")
    printed = process.communicate()[0]
    assert b"on Ray: 100%" in printed and b"40 kept" in printed and len(provider.requests) == 80
