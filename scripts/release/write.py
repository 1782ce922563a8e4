"""Write a release, and the reports beside it, one source row at a time."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Self

import orjson

from ..llm.usage import share_usage, total_usage
from ..sources.source import sha256_of
from .card import write_card
from .layout import REPLIES, REVIEWS, WITHHELD, Layout, Row, data_path
from .manifest import MANIFEST, Counts, File, Loss, Manifest, ModelUse


class ReleaseWriter:
    def __init__(self, scratch: Path, layout: Layout, logged: Callable[[str], list[bytes]]) -> None:
        self.counts, self.decisions = Counts(), Counter[str]()
        self._scratch, self._release, self._layout, self._logged = scratch, scratch / "release", layout, logged
        self._open, self._files = ExitStack(), dict[str, BinaryIO]()
        self._lines: Counter[str] = Counter()
        self._losses: Counter[tuple[Any, str, str]] = Counter()
        self._uses: Counter[tuple[str, str, str | None, float | None, str | None]] = Counter()
        self._replayed: set[str] = set()
        self._withheld = bytearray()

    def __enter__(self) -> Self:
        for name in ("rejected.jsonl", "pending.jsonl", "unfinished.jsonl"):
            (self._scratch / name).touch()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def keep(self, row: Row, is_test: bool) -> None:
        self.counts.source += 1
        self.counts.kept += 1
        calls, layout = row["calls"], self._layout
        shares = share_usage(total_usage(calls), len(row["rows"]))
        host = row.get("host", calls[-1]["host"] if calls else None)
        for finished, review, usage in zip(row["rows"], row["reviews"], shares, strict=True):
            if not review:  # a reviewer rejected this one, and kept another made from the same source row
                continue
            split = layout.split(finished)
            split = "test" if is_test and split == "train" else split
            self._write(f"release/{data_path('default', split)}", finished)
            provenance = {"source_index": row["source_index"], **usage, "host": host, **review}
            provenance |= {name: row.get(name) for name in layout.provenance}
            self._write(f"release/{data_path('provenance', split)}", provenance)
            for config, view in layout.views.items() if split != "needs_review" else ():
                self._write(f"release/{data_path(config, split)}", view(finished))
        for decision in row.get("decisions", ()):
            self.decisions[decision["decision"]] += 1
            self._write(f"release/{REVIEWS}", decision)
        for call in calls:
            sent = call["sent"]
            self._uses[call["role"], call["model"], call["host"], sent.get("temperature"), sent.get("effort")] += 1
            if call["key"] not in self._replayed:
                self._replayed.add(call["key"])
                for entry in self._logged(call["key"]):
                    self._write(f"release/{REPLIES}", entry)

    def keep_unfinished(self, row: Row) -> None:
        self.counts.source += 1
        self.counts.kept += 1
        self._write("unfinished.jsonl", {name: value for name, value in row.items() if name != "calls"})

    def withhold(self, row: Row, is_pending: bool) -> None:
        """The report beside the release gets the row's text. The release gets its index and reason code only."""
        index, outcome, _ = row.pop("source_index"), row.pop("outcome"), row.pop("calls")
        state = "pending" if is_pending else "rejected"
        self.counts.source += 1
        self.counts.pending += is_pending
        self.counts.rejected += not is_pending
        self._losses[state, outcome["step"], outcome["reason"]] += 1
        self._write(f"{state}.jsonl", {"source_index": index, **outcome, "row": row})
        code = {"source_index": index, "state": state, "step": outcome["step"], "reason": outcome["reason"]}
        self._withheld += orjson.dumps(code, option=orjson.OPT_APPEND_NEWLINE)

    def funnel(self, steps: list[str]) -> list[Loss]:
        losses = [Loss(state=s, step=step, reason=reason, rows=n) for (s, step, reason), n in self._losses.items()]
        return sorted(losses, key=lambda loss: ((*steps, loss.step).index(loss.step), -loss.rows, loss.reason))

    def models(self) -> list[ModelUse]:
        by_role: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        for (role, *use), calls in self._uses.items():
            by_role[role].append((*use, calls))
        return [_model_use(role, uses) for role, uses in by_role.items()]

    def finish(self, manifest: Manifest) -> None:
        """Add the schema, the card and the manifest, once every row is written."""
        release = self._release
        (release / "replay").mkdir(exist_ok=True)
        (release / REPLIES).touch()
        (release / WITHHELD).write_bytes(self._withheld)
        self._lines[f"release/{WITHHELD}"] = self._withheld.count(b"\n")
        shutil.copyfile(self._layout.schema_path, release / "schema.json")

        def list_files() -> None:
            for path in sorted(release.rglob("*.*")):
                if (name := path.relative_to(release).as_posix()) not in manifest.files:
                    rows = self._lines[f"release/{name}"] if path.suffix == ".jsonl" else None
                    manifest.files[name] = File(sha256=sha256_of(path), rows=rows)

        list_files()
        write_card(release, manifest, self._layout)
        list_files()
        (release / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def _write(self, name: str, value: Row | bytes) -> None:
        if name not in self._files:
            path = self._scratch / name
            path.parent.mkdir(parents=True, exist_ok=True)
            self._files[name] = self._open.enter_context(path.open("wb", buffering=1 << 20))
        self._files[name].write((value if isinstance(value, bytes) else orjson.dumps(value)) + b"\n")
        self._lines[name] += 1


def _model_use(role: str, uses: list[tuple[Any, ...]]) -> ModelUse:
    models, hosts, temperatures, efforts = (sorted({use[at] for use in uses}, key=str) for at in range(4))
    hosts, calls = [host for host in hosts if host], sum(use[4] for use in uses)
    return ModelUse(role=role, models=models, hosts=hosts, temperatures=temperatures, efforts=efforts, calls=calls)
