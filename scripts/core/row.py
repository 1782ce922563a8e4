"""A row, and what a step can make of it."""

from collections.abc import Sequence
from typing import Any

from .errors import Rejected

Row = dict[str, Any]
# Fields to add to the row, the reason to reject it, a list of those (it becomes several rows), or no change.
Outcome = Row | Rejected | Sequence[Row | Rejected] | None
KEPT, REJECTED, PENDING = "kept", "rejected", "pending"  # the values of the `status` column
OTHER_COLUMNS = "other_columns"  # the key under which a reader passes on the source's own columns
