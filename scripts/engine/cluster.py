"""Fill the call log from a Ray cluster. The ordinary pass then replays it, and asks for whatever is still missing."""

import asyncio
import importlib.util
import logging
import math
import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

import orjson
import pyarrow as pa
from datasets import Dataset
from tqdm import tqdm

from ..core import PENDING, Error, Pending, Step, UsageError
from ..llm.client import Client
from ..llm.log import LOG
from ..llm.shared_log import LogServer, Operation, RemoteLog
from ..steps import table
from ..steps.allowance import StepAllowance
from ..steps.session import Session
from ..steps.step_run import StepRun, step_inputs

BLOCK_ROWS = 1024
OPEN_BLOCKS = 4  # on one worker. Ray fills the nearest worker first, so there are always enough blocks for all


def fill_log(
    address: str, rows: Dataset, step: Step[Any], session: Session[Any], allowance: StepAllowance | None
) -> None:
    client = session.client
    if not importlib.util.find_spec("ray"):
        raise UsageError('--ray needs the `ray` extra: pip install ".[ray]" in a clone of rowsmith.')
    if address.startswith("ray://") or client.endpoints.kinds != {"http"}:
        raise UsageError("--ray runs on a node of the cluster (not through ray://), with an endpoint that all reach.")
    replayed = table.iter_rows(session.replaying().map(rows, step), ("row_id", "status"))
    unpaid = {row["row_id"] for row in replayed if row["status"] == PENDING}
    if allowance:  # workers cannot ask it row by row
        client.wait_for(client.submit(allowance.wait_for_costs()).result)
        named = table.iter_rows(rows, ("row_id", "source_index"))
        unpaid &= {row["row_id"] for row in named if allowance.covers(row["source_index"])}
    texts = [orjson.dumps(row) for row in table.iter_rows(step_inputs(rows, [step])) if row["row_id"] in unpaid]
    if not texts or session.stopped:
        return
    ray = _connect(address, session.scratch)
    workers = max(1, sum(node["Alive"] and node["Resources"].get("CPU", 0) >= 1 for node in ray.nodes()))
    here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), False)
    server = ray.remote(LogServer).options(num_cpus=0, scheduling_strategy=here).remote()
    job = step, session.settings, session.reviews, client.endpoints, workers
    left_usd = None if client.budget.cap_usd is None else max(0, client.budget.left_usd)
    size = min(BLOCK_ROWS, math.ceil(len(texts) / workers / OPEN_BLOCKS))
    client.stop.listeners.append(halt := server.halt.remote)
    try:
        # The job holds keys, so it goes by a call to an actor: Ray Data writes its operators' arguments to its logs.
        ray.get(server.open.remote((session.out / LOG).resolve(), left_usd, workers, job))
        blocks = ray.data.from_arrow([pa.table({"row": texts[at : at + size]}) for at in range(0, len(texts), size)])
        blocks.context.wait_for_min_actors_s = 120  # or the first worker up takes every block
        pool = ray.data.ActorPoolStrategy(
            size=workers,
            max_concurrent_calls_per_actor=OPEN_BLOCKS,
            max_tasks_in_flight_per_actor=OPEN_BLOCKS,
            enable_true_multi_threading=True,
        )
        options = {"compute": pool, "num_cpus": 0.5, "batch_format": "pyarrow", "batch_size": size}
        done = blocks.map_batches(_Worker, fn_constructor_args=(server,), **options).iter_batches(batch_size=None)
        with tqdm(desc=f"{step.name:<9} on Ray", total=len(texts), unit="row", disable=session.quiet) as bar:
            client.wait_for(lambda: [bar.update(int(block["rows"].sum())) for block in done])
    except ray.exceptions.RayError as error:
        raise Error(f"Ray failed in the step {step.name}: {str(error).strip().splitlines()[-1]}") from None
    finally:
        client.stop.listeners.remove(halt)
        ray.kill(server)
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


class _Worker:
    """Runs the step's own function, with a client of its own, only for the replies that it leaves in the log."""

    def __init__(self, server: Any) -> None:
        import ray

        self._server, self._name = server, ray.get_runtime_context().get_actor_id()
        (step, settings, reviews, endpoints, workers), share_usd, spend = ray.get(server.join.remote(self._name))
        for role in settings.roles().values():  # the endpoints hold these same objects
            role.rpm, role.tpm = role.rpm and role.rpm / workers, role.tpm and role.tpm / workers
            role.max_concurrency = max(1, role.max_concurrency // workers)
        self._client = Client(endpoints, share_usd, RemoteLog(self._send, spend), Path())
        self._run = StepRun([step], self._client, settings, reviews, may_ask=True)

    async def __call__(self, block: Any) -> dict[str, list[int]]:
        rows = [orjson.loads(text) for text in block["row"].to_pylist()]
        await asyncio.wrap_future(self._client.submit(self._run.ask_batch(rows.copy)))
        return {"rows": [len(block)]}

    async def _send(self, operations: list[Operation]) -> list[Any]:
        results, is_halted = await self._server.carry_out.remote(self._name, operations)
        if is_halted:
            self._client.stop.set(Pending("interrupted"))
        return list(results)
