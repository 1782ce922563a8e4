"""The ways in which a command or a row can fail."""

from typing import Any


class Error(Exception):
    """A failure whose message gives the cause and the remedy, so it is shown without a traceback."""

    status = 1


class UsageError(Error):
    """Bad usage or unreadable input."""

    status = 2


class Rejected(Exception):
    """A row's content failed. `fields` is what the step would have returned, where a reviewer may overrule it."""

    def __init__(self, reason: str, detail: str = "", fields: dict[str, Any] | None = None) -> None:
        super().__init__(reason, detail, fields)
        self.reason, self.detail, self.fields = reason, detail, fields


class Pending(Exception):
    """The provider or the budget failed a row. The next build asks again."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail
