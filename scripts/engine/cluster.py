"""Fill the call log from a Ray cluster. The ordinary pass then replays it, and asks for whatever is still missing."""

import asyncio
import importlib.util
import logging
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import orjson
import pyarrow as pa
from datasets import Dataset
from tqdm import tqdm

from ..core import PENDING, Error, Pending, Settings, Step, UsageError
from ..llm.client import Client
from ..llm.endpoint import Endpoints
from ..llm.log import LOG, CallLog
from ..llm.shared_log import LogServer, Operation, RemoteLog
from ..steps import table
from ..steps.map import step_inputs
from ..steps.reviews import Reviews
from ..steps.session import Session
from ..steps.step_run import StepRun

BLOCK_ROWS = 1024
OPEN_BLOCKS = 4  # on one worker. Ray fills the nearest worker first, so there are always enough blocks for all


@dataclass
class Job:
    step: Step[Any]
    settings: Settings
    reviews: Reviews
    endpoints: Endpoints
    workers: int
    unbounded_calls: int


def fill_log(address: str, rows: Dataset, step: Step[Any], session: Session[Any]) -> None:
    client = session.client
    if not importlib.util.find_spec("ray"):
        raise UsageError('--ray needs the `ray` extra: pip install ".[ray]" in a clone of rowsmith.')
    if address.startswith("ray://") or client.endpoints.kinds != {"http"}:
        raise UsageError("--ray runs on a node of the cluster (not through ray://), with an endpoint that all reach.")
    replayed = table.iter_rows(session.replaying().map(rows, step), ("row_id", "status"))
    unpaid = {row["row_id"] for row in replayed if row["status"] == PENDING}
    texts = [orjson.dumps(row) for row in table.iter_rows(step_inputs(rows, step)) if row["row_id"] in unpaid]
    if not texts or session.stopped:
        return
    ray = _connect(address, session.scratch)
    workers = max(1, sum(node["Alive"] and node["Resources"].get("CPU", 0) >= 1 for node in ray.nodes()))
    here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), False)
    log_actor = ray.remote(_LogActor).options(num_cpus=0, scheduling_strategy=here).remote()
    job = Job(step, session.settings, session.reviews, client.endpoints, workers, client.log.spend().unbounded_calls)
    left_usd = None if client.budget.cap_usd is None else max(0, client.budget.left_usd)
    size = min(BLOCK_ROWS, math.ceil(len(texts) / workers / OPEN_BLOCKS))
    client.stop.listeners.append(halt := log_actor.halt.remote)
    try:
        # The job holds keys, so it goes by a call to an actor: Ray Data writes its operators' arguments to its logs.
        ray.get(log_actor.open.remote((session.out / LOG).resolve(), job, left_usd))
        blocks = ray.data.from_arrow([pa.table({"row": texts[at : at + size]}) for at in range(0, len(texts), size)])
        blocks.context.wait_for_min_actors_s = 120  # or the first worker up takes every block
        pool = ray.data.ActorPoolStrategy(
            size=workers,
            max_concurrent_calls_per_actor=OPEN_BLOCKS,
            max_tasks_in_flight_per_actor=OPEN_BLOCKS,
            enable_true_multi_threading=True,
        )
        done = blocks.map_batches(
            _Worker,
            fn_constructor_args=(log_actor,),
            compute=pool,
            num_cpus=0.5,
            batch_format="pyarrow",
            batch_size=size,
        )
        with tqdm(desc=f"{step.name:<9} on Ray", total=len(texts), unit="row", disable=session.quiet) as bar:
            client.wait_for(
                lambda: [bar.update(int(part["rows"].sum())) for part in done.iter_batches(batch_size=None)]
            )
    except ray.exceptions.RayError as error:
        raise Error(f"Ray failed in the step {step.name}: {str(error).strip().splitlines()[-1]}") from None
    finally:
        client.stop.listeners.remove(halt)
        ray.kill(log_actor)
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


class _LogActor:
    """An actor on the build's own node, and the only one to touch its disk."""

    def open(self, log_path: Path, job: Job, left_usd: float | None) -> None:
        self._job, self._server, self._is_halted = job, LogServer(CallLog(log_path), left_usd, job.workers), False

    def join(self, worker: str) -> tuple[Job, float | None]:
        return self._job, self._server.join(worker)

    def carry_out(self, worker: str, operations: list[Operation]) -> tuple[dict[str, list[bytes]], bool]:
        return self._server.carry_out(worker, operations), self._is_halted

    def halt(self) -> None:
        self._is_halted = True


class _Worker:
    """Runs the step's own function, with a client of its own, only for the replies that it leaves in the log."""

    def __init__(self, log_actor: Any) -> None:
        import ray

        self._log_actor, self._name = log_actor, ray.get_runtime_context().get_actor_id()
        job, share_usd = ray.get(log_actor.join.remote(self._name))
        for role in job.settings.roles().values():  # the endpoints hold these same objects
            role.rpm, role.tpm = role.rpm and role.rpm / job.workers, role.tpm and role.tpm / job.workers
            role.max_concurrency = max(1, role.max_concurrency // job.workers)
        log = RemoteLog(self._send, job.unbounded_calls)
        self._client = Client(job.endpoints, share_usd, log, Path())
        self._run = StepRun(job.step, self._client, job.settings, job.reviews, may_ask=True)

    async def __call__(self, block: Any) -> dict[str, list[int]]:
        rows = [orjson.loads(text) for text in block["row"].to_pylist()]
        await asyncio.wrap_future(self._client.submit(self._run.ask_batch(rows.copy)))
        return {"rows": [len(block)]}

    async def _send(self, operations: list[Operation]) -> dict[str, list[bytes]]:
        found, is_halted = await self._log_actor.carry_out.remote(self._name, operations)
        if is_halted:
            self._client.stop.set(Pending("interrupted"))
        return dict(found)
