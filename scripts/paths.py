"""Where the bundled schemas, cards and examples are: inside an installed package, or beside `scripts/` in a clone."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE if (PACKAGE / "schemas").is_dir() else PACKAGE.parent
SCHEMAS, CARDS, EXAMPLES = _ROOT / "schemas", _ROOT / "cards", _ROOT / "examples"
