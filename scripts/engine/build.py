"""A build is a session, the recipe's steps and a release."""

import itertools
import sqlite3
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from datasets import Dataset

from ..core import KEPT, Error, Step
from ..release.files import REVIEWS
from ..sources.rows import Account, read_rows
from ..steps import table
from ..steps.finish import last_steps, reject_repeats
from ..steps.read import to_table
from ..steps.session import Session
from . import cluster, folder
from .plan import Plan
from .result import Result, write_release
from .withheld import Withheld
from .within_budget import run_within_budget

SAMPLE_ROWS = 20


def run_build(plan: Plan, quiet: bool = False, on_step: Callable[[str], None] = lambda name: None) -> Result:
    def run(rows: Dataset, steps: list[Any], session: Session[Any]) -> Dataset:
        while steps:
            step, *steps = steps
            along = list(itertools.takewhile(lambda later: isinstance(later, Step) and later.is_stateless, steps))
            on_step(step.name)
            before = len(rows)
            if isinstance(step, Step):
                rows, steps = session.map(rows, step, *along), steps[len(along) :]
            else:
                rows = step(rows, session)
            if len(rows) < before:
                raise Error(f"The step {step.name} dropped rows without a reason. Return Rejected for them instead.")
        return rows

    steps = plan.steps(plan.settings)
    free = next((at for at, step in enumerate(steps) if step.asks_model), len(steps))
    try:
        with _open_session(plan, quiet) as session, folder.scratch_in(plan.out), table.no_progress_bars():
            if session.may_ask and free < len(steps):
                session.client.endpoints.check()
            folder.check_owner(plan.out, plan.recipe.name)
            rows, limit = _read(plan, session)
            rows = run(rows, steps[:free], session)
            kept = np.flatnonzero(table.column(rows, "status") == KEPT)
            is_sample = session.is_sample and free < len(steps)
            if is_sample and len(kept):
                rows = table.take(rows, kept[:SAMPLE_ROWS], session.scratch)

            withheld = Withheld(plan.original)
            last = [] if plan.until else [*withheld.steps(), *last_steps(plan.recipe, session.reviews)]

            def run_paid(rows: Dataset, session: Session[Any]) -> Dataset:
                return run(rows, [*plan.steps(session.settings)[free:], *last], session)

            has_cap = isinstance(plan.budget, int | float) and session.may_ask and not session.client.batch
            rows = run_within_budget(rows, run_paid, session) if has_cap else run_paid(rows, session)
            rows = rows if plan.until else reject_repeats(rows, session)
            return write_release(plan, rows, session, withheld, limit, len(kept) if is_sample else None)
    except (OSError, sqlite3.Error) as error:
        raise Error(
            f"The build could not write to {plan.out}: {error}. Logged replies are safe; build again."
        ) from None


def _open_session(plan: Plan, quiet: bool) -> Session[Any]:
    return Session(
        plan.out,
        plan.settings,
        budget=plan.budget,
        key=plan.key,
        quiet=quiet,
        replies=plan.replies,
        reviews=plan.original and plan.original / REVIEWS,
        scratch=plan.out / folder.SCRATCH,
        fill_log=None if plan.ray is None else partial(cluster.fill_log, plan.ray),
    )


def _read(plan: Plan, session: Session[Any]) -> tuple[Dataset, int | None]:
    """The rows in the order of their ids, and the limit if it left any out."""
    account = Account()
    read = account.count(read_rows(plan.recipe, plan.source, plan.settings))
    rows = to_table(itertools.islice(read, plan.limit), plan.recipe, session.scratch)
    limit = None if next(read, None) is None else plan.limit
    if account.is_much_unread and not session.quiet:
        print(f"Much of the source was not read. {account} `rowsmith inspect` names each one.", file=sys.stderr)
    return table.take(rows, table.id_order(rows), session.scratch), limit
