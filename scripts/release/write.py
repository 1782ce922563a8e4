"""Write a release, and the reports beside it, one row at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Self

import orjson

from ..core import Layout, Row
from ..core.layout import review_status
from ..core.usage import row_usage
from ..sources.source import sha256_of
from .card import write_card
from .files import REPLIES, REVIEWS, WITHHELD, data_path
from .manifest import MANIFEST, Counts, File, Loss, Manifest, ModelUse

ModelSettings = tuple[str, str | None, float | None, str | None]  # model, host, temperature, effort


class ReleaseWriter:
    """Takes rows in source order: `row` with its bookkeeping columns, and `fields` as a step would see it."""

    def __init__(self, scratch: Path, layout: Layout, logged: Callable[[str], list[bytes]], has_siblings: bool) -> None:
        self.counts, self.decisions = Counts(), Counter[str]()
        self._scratch, self._release, self._layout, self._logged = scratch, scratch / "release", layout, logged
        self._open, self._files = ExitStack(), dict[str, BinaryIO]()
        self._lines: Counter[str] = Counter()
        self._losses: Counter[tuple[Any, str, str]] = Counter()
        self._calls_by_role = defaultdict[str, Counter[ModelSettings]](Counter)
        self._replayed: set[str] = set()
        self._has_siblings = has_siblings  # some source row became several, so its index no longer names one row
        self._source_index, self._counted = -1, set[str]()  # the calls and decisions already counted for that row

    def __enter__(self) -> Self:
        reports = ("rejected.jsonl", "pending.jsonl", "unfinished.jsonl")
        for name in (*reports, f"release/{REPLIES}", f"release/{WITHHELD}"):  # these exist even when empty
            self._create(name)
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def keep(self, row: Row, fields: Row, is_test: bool) -> str:
        """Return the split that the row went to."""
        self._count(row, "kept")
        calls, layout, finished = row["calls"], self._layout, self._layout.finished(fields)
        split = "test" if (split := layout.split(finished)) == "train" and is_test else split
        self._write(f"release/{data_path('default', split)}", finished)
        for config, view in layout.views.items() if split != "needs_review" else ():
            self._write(f"release/{data_path(config, split)}", view(finished))
        review = next((each for each in row["decisions"] if each["text_hash"] == row["text_hash"]), None)
        provenance = {"source_index": row["source_index"], **({"row_id": row["row_id"]} if self._has_siblings else {})}
        provenance |= row_usage(calls) | {"host": fields.get("host", calls[-1]["host"] if calls else None)}
        provenance["text_hash"] = row["text_hash"] or layout.text_hash(finished)
        provenance["review_status"] = review_status(review["texts"]) if review else "unreviewed"
        provenance |= {name: fields.get(name) for name in layout.provenance}
        self._write(f"release/{data_path('provenance', split)}", provenance)
        for decision in row["decisions"]:
            if decision["text_hash"] not in self._counted:
                self.decisions[decision["decision"]] += 1
                self._write(f"release/{REVIEWS}", {name: decision[name] for name in decision if name != "reason"})
        for call in calls:
            use = call["model"], call["host"], call["sent"].get("temperature"), call["sent"].get("effort")
            self._calls_by_role[call["role"]][use] += call["key"] not in self._counted
            for entry in self._logged(call["key"]) if call["key"] not in self._replayed else ():
                self._write(f"release/{REPLIES}", entry)
            self._replayed.add(call["key"])
        self._counted.update((call["key"] for call in calls), (each["text_hash"] for each in row["decisions"]))
        return split

    def keep_unfinished(self, row: Row, fields: Row) -> str:
        self._count(row, "kept")
        self._write("unfinished.jsonl", {name: fields[name] for name in fields if name not in ("calls", "decisions")})
        return "train"

    def withhold(self, row: Row, fields: Row) -> None:
        """The report beside the release gets the row's text. The release gets its index and reason code only."""
        self._count(row, state := row["status"])
        self._losses[state, row["step"], row["reason"]] += 1
        if row["step"] == "review" and not self._layout.schema.faults(finished := self._layout.finished(fields)):
            fields = finished | {"text_hash": self._layout.text_hash(finished)}
        shown = {name: fields[name] for name in fields if name not in ("source_index", "row_id", "calls", "decisions")}
        report = {name: row[name] for name in ("source_index", "row_id", "step", "reason", "detail")}
        self._write(f"{state}.jsonl", report | {"row": shown})
        code = {"source_index": row["source_index"], "state": state, "step": row["step"], "reason": row["reason"]}
        self._write(f"release/{WITHHELD}", code | ({"row_id": row["row_id"]} if "." in row["row_id"] else {}))

    def funnel(self, steps: list[str]) -> list[Loss]:
        losses = [Loss(state=s, step=step, reason=reason, rows=n) for (s, step, reason), n in self._losses.items()]
        return sorted(losses, key=lambda loss: ((*steps, loss.step).index(loss.step), -loss.rows, loss.reason))

    def models(self) -> list[ModelUse]:
        return [_model_use(role, uses) for role, uses in self._calls_by_role.items()]

    def finish(self, manifest: Manifest) -> None:
        """Add the schema, the card and the manifest, once every row is written."""
        release = self._release
        (release / "schema.json").write_bytes(self._layout.schema_json())

        def list_files() -> None:
            for path in sorted(release.rglob("*.*")):
                if (name := path.relative_to(release).as_posix()) not in manifest.files:
                    rows = self._lines[f"release/{name}"] if path.suffix == ".jsonl" else None
                    manifest.files[name] = File(sha256=sha256_of(path), rows=rows)

        list_files()
        write_card(release, manifest, self._layout)
        list_files()
        (release / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def _count(self, row: Row, status: str) -> None:
        setattr(self.counts, status, getattr(self.counts, status) + 1)
        if row["source_index"] != self._source_index:
            self.counts.source += 1
            self._source_index, self._counted = row["source_index"], set()

    def _create(self, name: str) -> None:
        path = self._scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self._files[name] = self._open.enter_context(path.open("wb", buffering=1 << 20))

    def _write(self, name: str, value: Row | bytes) -> None:
        if name not in self._files:
            self._create(name)
        self._files[name].write((value if isinstance(value, bytes) else orjson.dumps(value)) + b"\n")
        self._lines[name] += 1


def _model_use(role: str, uses: Counter[ModelSettings]) -> ModelUse:
    models, hosts, temperatures, efforts = (sorted(set(column), key=str) for column in zip(*uses, strict=True))
    hosts, calls = [host for host in hosts if host], uses.total()
    return ModelUse(role=role, models=models, hosts=hosts, temperatures=temperatures, efforts=efforts, calls=calls)
