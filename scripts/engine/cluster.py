"""Fill the call log from a Ray cluster. The ordinary pass then replays it, and asks for whatever is still missing."""

import asyncio
import importlib.util
import logging
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import datasets
from tqdm import tqdm

from ..errors import Error, Pending, UsageError
from ..llm.client import Access, Client
from ..llm.endpoint import Endpoint
from ..llm.log import CallLog
from ..llm.shared_log import Keeper, Operation, RemoteLog
from ..recipe import Step
from ..settings import Settings
from .reviews import Reviews
from .runner import Runner
from .step_pass import StepPass

BLOCK_ROWS = 1024
OPEN_BLOCKS = 4  # on one worker. Ray fills the nearest worker first, so there are always enough blocks for all


@dataclass
class Job:
    step: Step[Any]
    settings: Settings
    reviews: Reviews
    endpoints: dict[str, Endpoint]
    workers: int
    unbounded_calls: int


def join_cluster(
    address: str, endpoints: dict[str, Endpoint], log_path: Path
) -> Callable[[datasets.Dataset, Step[Any], Runner], None]:
    if not importlib.util.find_spec("ray"):
        raise UsageError('--ray needs the `ray` extra: pip install ".[ray]" in a clone of rowsmith.')
    if address.startswith("ray://") or any(endpoint.url in ("local", "batch") for endpoint in endpoints.values()):
        raise UsageError(
            "--ray runs on one of the cluster's nodes (not through ray://), with an endpoint they all reach."
        )
    return partial(_fill_log, address, log_path.resolve())


def _fill_log(address: str, log_path: Path, rows: datasets.Dataset, step: Step[Any], runner: Runner) -> None:
    client = runner.client
    if not len(rows) or client.stop.cause:
        return
    ray = _connect(address, runner.scratch)
    workers = max(1, sum(node["Alive"] and node["Resources"].get("CPU", 0) >= 1 for node in ray.nodes()))
    here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), False)
    desk = ray.remote(_Desk).options(num_cpus=0, scheduling_strategy=here).remote()
    job = Job(step, runner.settings, runner.reviews, client.endpoints, workers, client.log.spend().unbounded_calls)
    left_usd = None if client.budget.cap_usd is None else max(0, client.budget.left_usd)
    size = min(BLOCK_ROWS, math.ceil(len(rows) / workers / OPEN_BLOCKS))
    client.stop.listeners.append(halt := desk.halt.remote)
    try:
        # The job holds keys, so it goes by a call to the desk. Ray Data writes its operators' arguments to its logs.
        ray.get(desk.open.remote(log_path, job, left_usd))
        blocks = ray.data.from_arrow([block.combine_chunks() for block in rows.with_format("arrow").iter(size)])
        blocks.context.wait_for_min_actors_s = 120  # or the first worker up takes every block
        pool = ray.data.ActorPoolStrategy(
            size=workers,
            max_concurrent_calls_per_actor=OPEN_BLOCKS,
            max_tasks_in_flight_per_actor=OPEN_BLOCKS,
            enable_true_multi_threading=True,
        )
        done = blocks.map_batches(
            _Worker, fn_constructor_args=(desk,), compute=pool, num_cpus=0.5, batch_format="pyarrow", batch_size=size
        )
        with tqdm(desc=f"{step.name:<9} on Ray", total=len(rows), unit="row", disable=runner.quiet) as bar:
            for block in done.iter_batches(batch_size=None):
                bar.update(int(block["rows"].sum()))
    except ray.exceptions.RayError as error:
        raise Error(f"Ray failed in the step {step.name}: {str(error).strip().splitlines()[-1]}") from None
    finally:
        client.stop.listeners.remove(halt)
        ray.kill(desk)
        client.budget.spent_usd = client.log.spend().held_usd


def private_cluster_environment(home: Path) -> dict[str, str]:
    """Variables under which a new Ray cluster keeps to loopback.

    Even with usage reports off, a head node probes cloud metadata addresses, unless its home holds a cluster config.
    """
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    return {"HOME": str(home), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def _connect(address: str, scratch: Path) -> Any:
    with patch.dict(os.environ, {} if address else private_cluster_environment(scratch.resolve())):
        import ray.data

        if not ray.is_initialized():
            try:
                ray.init(address or "local", include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError) as error:
                raise Error(f"No Ray cluster answers at {address}: {error}") from None
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            ray.data.DataContext.get_current().enable_progress_bars = False
    return ray


class _Desk:
    """An actor on the build's own node, and the only one to touch its disk."""

    def open(self, log_path: Path, job: Job, left_usd: float | None) -> None:
        self._job, self._keeper, self._is_halted = job, Keeper(CallLog(log_path), left_usd, job.workers), False

    def join(self, worker: str) -> tuple[Job, float | None]:
        return self._job, self._keeper.join(worker)

    def carry_out(self, worker: str, operations: list[Operation]) -> tuple[dict[str, list[bytes]], bool]:
        return self._keeper.carry_out(worker, operations), self._is_halted

    def halt(self) -> None:
        self._is_halted = True


class _Worker:
    """Runs the step's own function, with a client of its own, only for the replies that it leaves in the log."""

    def __init__(self, desk: Any) -> None:
        import ray

        self._desk, self._name = desk, ray.get_runtime_context().get_actor_id()
        job, share_usd = ray.get(desk.join.remote(self._name))
        roles = job.settings.roles()
        for role in roles.values():
            role.rpm, role.tpm = role.rpm and role.rpm / job.workers, role.tpm and role.tpm / job.workers
            role.max_concurrency = max(1, role.max_concurrency // job.workers)
        log = RemoteLog(self._send, job.unbounded_calls)
        self._client = Client(roles, Access(job.endpoints, share_usd), log, Path())
        self._pass = StepPass(job.step, self._client, job.settings, job.reviews, tqdm(disable=True))

    async def __call__(self, block: Any) -> dict[str, list[int]]:
        await asyncio.wrap_future(self._client.submit(self._pass.ask_batch(block.to_pydict())))
        return {"rows": [len(block)]}

    async def _send(self, operations: list[Operation]) -> dict[str, list[bytes]]:
        found, is_halted = await self._desk.carry_out.remote(self._name, operations)
        if is_halted:
            self._client.stop.set(Pending("interrupted"))
        return dict(found)
