"""Render a release's card from its recipe's template."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import orjson
import yaml
from markupsafe import Markup

from ..core import Layout
from ..core.paths import CARDS
from .files import read_config
from .manifest import Manifest
from .metadata import front_matter, split_sizes

CHART = "funnel.svg"
LONGEST_SHOWN = 400  # characters of each text in the example row
_MARKDOWN = re.compile(r"[\\`*\[\]<>|!#~&${}]|(?<![^\W_])_|_(?![^\W_])")


def write_card(release: Path, manifest: Manifest, layout: Layout) -> None:
    folders = jinja2.FileSystemLoader([layout.card_path.parent, CARDS])
    options: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True, "keep_trailing_newline": True}
    markup = jinja2.Environment(loader=folders, undefined=jinja2.StrictUndefined, autoescape=True, **options)
    (release / CHART).write_text(markup.get_template(f"{CHART}.jinja").render(manifest=manifest), encoding="utf-8")

    markdown = jinja2.Environment(loader=folders, undefined=jinja2.StrictUndefined, finalize=_as_text, **options)
    markdown.filters |= {"dollars": dollars, "number": _number, "json_block": _json_block, "markdown": Markup}
    matter = front_matter(manifest, layout)
    body = markdown.get_template(layout.card_path.name).render(
        title=matter["pretty_name"],
        manifest=manifest,
        settings=manifest.settings,
        splits=split_sizes(manifest),
        schema=layout.schema.definition,
        row=next(read_config(release, "default")),
        figures=layout.figures(partial(read_config, release)),
    )
    head = yaml.safe_dump(matter, allow_unicode=True, sort_keys=False)
    (release / "README.md").write_text(f"---\n{head}---\n\n{body}", encoding="utf-8")


def dollars(usd: float | None) -> str:
    return "unknown" if usd is None else f"${usd:,.2f}" if usd >= 1 or not usd else f"${usd:.4f}"


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:,.1f}".removesuffix(".0")


def _as_text(value: Any) -> Any:
    """Every value that a template prints is escaped, so that no source or model can put markup in a card."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return _MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s+", " ", value))


def _json_block(value: Any) -> Markup:
    def shorten(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: shorten(member) for name, member in part.items()}
        if isinstance(part, list):
            return [shorten(member) for member in part]
        return f"{part[:LONGEST_SHOWN]}…" if isinstance(part, str) and len(part) > LONGEST_SHOWN else part

    text = orjson.dumps(shorten(value), option=orjson.OPT_INDENT_2).decode()
    # As JSON escapes, these can neither close the fence nor open a tag in a careless renderer.
    return Markup("```json\n" + text.replace("`", "\\u0060").replace("<", "\\u003c") + "\n```")
