"""A Session owns the endpoints, the call log and the budget of the steps that run in it."""

import atexit
import copy
import math
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Generic, Literal, Self

from datasets import Dataset
from filelock import FileLock, Timeout
from tqdm import tqdm

from ..core import KEPT, Error, Pending, Step, UsageError
from ..core.settings import S
from ..llm.client import Client
from ..llm.endpoint import Endpoints
from ..llm.log import LOG, CallLog
from . import table
from .allowance import Allowance, StepAllowance
from .map import map_step
from .read import with_bookkeeping
from .reviews import REVIEWS, Reviews
from .step_run import StepRun

SAMPLE_USD = 1.0
Budget = float | Literal["none"] | None


class Session(Generic[S]):
    """`budget` caps what the folder spends over all runs. Without one, a paid endpoint gets SAMPLE_USD more.

    The last four arguments are for `rowsmith.build`. `replies` is a file that stands in for the log: no model is asked.
    """

    def __init__(
        self,
        out: str | Path,
        settings: S,
        *,
        endpoint: str | None = None,
        budget: Budget = None,
        key: str | None = None,
        quiet: bool = False,
        replies: Path | None = None,
        reviews: Path | None = None,
        scratch: Path | None = None,
        fill_log: Callable[[Dataset, Step[Any], "Session[Any]", StepAllowance | None], None] | None = None,
    ) -> None:
        if not (budget in (None, "none") or (isinstance(budget, int | float) and 0 <= budget < math.inf)):
            raise UsageError('The budget is a number of dollars, or "none".')
        self.settings = settings.for_endpoint(endpoint)
        self.out, self.quiet, self.may_ask, self.fill_log = Path(out), quiet, not replies, fill_log
        self.allowance: Allowance | None = None
        self._is_view = False
        endpoints = Endpoints(self.settings, key, is_used=not replies)
        self.is_sample = budget is None and not endpoints.are_free
        with ExitStack() as stack:
            signals: list[int] = []
            stack.callback(lambda: list(map(signal.raise_signal, signals)))  # the program ends once all is saved
            stack.enter_context(locked(self.out))
            self.scratch = scratch or Path(tempfile.mkdtemp(prefix="rowsmith-"))
            if not scratch:  # the datasets that steps return are files in it, and outlive the session
                atexit.register(shutil.rmtree, self.scratch, ignore_errors=True)
            self.reviews = Reviews(reviews or self.out / REVIEWS)
            self.log = stack.enter_context(closing(CallLog.of_replies(replies) if replies else CallLog(self.out / LOG)))
            if self.settings.retry_refused and not replies:
                self.log.forget_refusals()
            cap_usd = self.log.spend().held_usd + SAMPLE_USD if self.is_sample else budget
            self._new_client = partial(Client, endpoints, None if cap_usd == "none" else cap_usd, self.log, self.out)
            self.client = self._new_client()
            stack.callback(lambda: self.client.close())
            stack.callback(lambda: signals.extend(self.client.signals))
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def stopped(self) -> Pending | None:
        """Why the session has stopped asking, such as a spent budget. Rows that need a call then stay pending."""
        return cause if isinstance(cause := self.client.stop.cause, Pending) else None

    def map(self, rows: Dataset, step: Step[Any], *stateless: Step[Any]) -> Dataset:
        """Run the step on the kept rows. Rejected and pending rows stay in the dataset, so none goes missing.

        The `stateless` steps run on each batch straight after it, while other rows are waiting for their replies.
        """
        was_stopped, pace = self.stopped, 0.2 if sys.stderr.isatty() else 30  # a log file needs no animation
        with table.no_progress_bars():
            rows = with_bookkeeping(rows, self.scratch)
            allowance = self._allowance_for(rows, step)
            if step.asks_model and self.may_ask and self.fill_log:
                self.fill_log(rows, step, self, allowance)
            run = StepRun([step, *stateless], self.client, self.settings, self.reviews, self.may_ask, allowance)
            total = int((table.column(rows, "status") == KEPT).sum())
            hidden = self.quiet or not total
            with tqdm(desc=f"{step.name:<9}", total=total, unit="row", disable=hidden, mininterval=pace) as run.bar:
                self.client.say = run.bar.set_postfix_str
                rows = map_step(rows, run, self.client, self.scratch)
        if isinstance(error := self.client.stop.cause, Error):
            if not self._is_view:  # so that a notebook can mend the cause and run the step again
                self.client.close()
                self.client = self._new_client()
            raise error
        if self.stopped and not was_stopped and not self.quiet:
            print(f"Stopped asking ({self.stopped.reason}). {self.stopped.detail}", file=sys.stderr)
        return rows

    def replaying(self) -> Self:
        """The same session, answering only from the log. Rows that come back pending are still to be paid for."""
        return self.view(may_ask=False, quiet=True, allowance=None)

    def view(self, **changes: Any) -> Self:
        """The same log, budget and connections, used in another way."""
        view = copy.copy(self)
        vars(view).update(changes, _is_view=True)
        return view

    def _allowance_for(self, rows: Dataset, step: Step[Any]) -> StepAllowance | None:
        if not (self.allowance and step.asks_model):
            return None
        order, is_kept = table.id_order(rows), table.column(rows, "status") == KEPT
        return StepAllowance(
            self.allowance, step.name, table.column(rows, "source_index")[order[is_kept[order]]].tolist()
        )


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """One session in a folder at a time, or each would spend the whole budget."""
    lock = FileLock(out / ".lock", timeout=0, thread_local=False)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise Error(
            f"Another build is running in {out}, or a Session is open there. Wait, or use another folder."
        ) from None
    except OSError as error:
        raise UsageError(f"{out} cannot be used as the output folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
