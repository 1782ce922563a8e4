"""The rows that a release left out. Their replies are not published, so a reproduction takes them as given."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import orjson

from ..core import Error, Rejected, Row, Step
from ..release.files import WITHHELD


class Withheld:
    def __init__(self, release: Path | None) -> None:
        self.unchecked, self._given = 0, defaultdict[int, list[Row]](list)
        try:
            for line in map(orjson.loads, (release / WITHHELD).read_bytes().splitlines() if release else ()):
                outcome = {"status": "pending" if line["state"] == "pending" else "rejected"}
                outcome |= {name: str(line[name]) for name in ("step", "reason", "row_id") if name in line}
                self._given[line["source_index"]].append(outcome)
        except (ValueError, LookupError, TypeError) as error:
            raise Error(f"{WITHHELD} is damaged: {error!r}") from None
        self.has_siblings = any(len(outcomes) > 1 for outcomes in self._given.values())

    def steps(self) -> list[Step[Any]]:
        """A row whose sibling was kept has its replies, but not the review decision that rejected it."""
        ids = {given["row_id"] for outcomes in self._given.values() for given in outcomes if "row_id" in given}

        def reject(row: Row, _: Any) -> Rejected | None:
            return Rejected("reviewer") if row["row_id"] in ids else None

        return [Step("review", reject, input_columns=(), is_stateless=True)] if ids else []

    def as_published(self, row: Row) -> list[Row]:
        """What the release says of this row, or of the rows that it became."""
        outcomes, own = self._given[row["source_index"]], f"{row['row_id']}."
        found = [given for given in outcomes if f"{given.get('row_id', row['row_id'])}.".startswith(own)]
        outcomes[:] = [given for given in outcomes if given not in found]
        self.unchecked += sum((given["step"], given["reason"]) != (row["step"], row["reason"]) for given in found)
        return [row | given for given in found] or [row]
