"""Where the bundled schemas, cards, examples and Space are: in the package, or beside `scripts/` in a clone."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_ROOT = PACKAGE if (PACKAGE / "schemas").is_dir() else PACKAGE.parent
SCHEMAS, CARDS, EXAMPLES, SPACE = (_ROOT / name for name in ("schemas", "cards", "examples", "space"))
