"""What every other package shares: rows, errors, schemas, roles, settings and recipes."""

from .errors import Error, Pending, Rejected, UsageError
from .layout import Layout
from .recipe import AnyStep, DatasetStep, Recipe, Step
from .role import Role
from .row import KEPT, PENDING, REJECTED, Outcome, Row
from .schema import Schema
from .settings import Settings

__all__ = ["KEPT", "PENDING", "REJECTED", "AnyStep", "DatasetStep", "Error", "Layout", "Outcome", "Pending", "Recipe"]
__all__ += ["Rejected", "Role", "Row", "Schema", "Settings", "Step", "UsageError"]
