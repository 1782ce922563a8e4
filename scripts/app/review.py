"""The Review tab. It reads and writes this machine's files, so it exists only on loopback."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import gradio as gr

from ..core import Error
from ..llm.log import LOG
from ..release.manifest import MANIFEST
from . import view
from .folder import ReviewFolder

EDITORS = 8
_SAID = {"approve": "Approved", "reject": "Rejected", "correct": "Corrected"}


def add_review_tab(page: gr.Blocks, root: Path, recipe: str | None) -> None:
    root = root.parent if (root / MANIFEST).is_file() else root
    found = sorted(
        root.glob(f"**/release/{MANIFEST}"), key=lambda path: ("example" in path.parts, len(path.parts), path)
    )
    # Reproductions and side builds take no decisions of their own.
    homes = [path.parents[1] for path in found if not (path.parents[1] / "differences.txt").exists()]
    folders = [str(home) for home in homes if not (home.name in ("sample", "partial") and (home.parent / LOG).exists())]
    if not folders:
        gr.HTML(view.note(f"There is no release under {root}. Build one, then start the app again.", False))
        return
    with gr.Row():
        folder = gr.Dropdown(folders, value=folders[0], label="Build", scale=2)
        part = gr.Radio(["train", "test", "needs_review", "rejected"], value="train", label="Rows", scale=3)
        number = gr.Number(1, label="Row", precision=0, scale=1)
    with gr.Row():
        back, on = gr.Button("Previous"), gr.Button("Next")
        approve, reject = gr.Button("Approve", variant="primary"), gr.Button("Reject", variant="stop")
        undo = gr.Button("Undo decision")
    status, shown = gr.HTML(elem_id="review-status"), gr.HTML(elem_id="review-row")
    with gr.Accordion("Correct the text", open=False):
        editors = [gr.Textbox(visible=False, lines=2, max_lines=16, interactive=True) for _ in range(EDITORS)]
        correct = gr.Button("Save correction", variant="primary")
    place = gr.State()  # the row on screen, which is what a decision is about, whatever the controls say by then

    def show(out: str, name: str, row: int | None, step: int = 0) -> list[Any]:
        build = _open(out, recipe)
        size = build.sizes.get(name, 0)
        if not size:
            return [None, 1, view.note(f"This build has no {name} rows."), "", *[gr.update(visible=False)] * EDITORS]
        row = min(max((row or 1) + step, 1), size)
        sheet = build.page(name, row - 1)
        said = f"{_SAID[sheet.decision.decision]}, and saved. The next build applies it." if sheet.decision else ""
        layout = build.recipe.layout
        texts = layout.texts(sheet.fields) if sheet.finished else {}
        boxes = [
            gr.update(visible=True, label=path, value=text, rtl=path in layout.right_to_left)
            for path, text in texts.items()
        ]
        boxes += [gr.update(visible=False, value="")] * EDITORS
        line = view.note(f"Row {row:,} of {size:,}. {sheet.rejection} {said}", not sheet.rejection)
        return [
            (out, name, row, sheet.text_hash),
            row,
            line,
            view.row(sheet.fields, layout),
            *boxes[:EDITORS],
        ]

    def decide(choice: str, at: tuple[str, str, int, str] | None, *texts: str) -> list[Any] | dict[Any, str]:
        try:
            build = _open(at[0], recipe) if at else None
            sheet = build.page(at[1], at[2] - 1) if at and build and at[2] <= build.sizes.get(at[1], 0) else None
            if not (at and build and sheet) or sheet.text_hash != at[3]:
                raise Error("The build has changed, or no row is shown. Turn to the row again.")
            build.decide(sheet, choice, [text or "" for text in texts])
        except Error as error:
            return {status: view.note(str(error), False)}
        return show(*at[:3])

    outputs = [place, number, status, shown, *editors]
    wiring: dict[str, Any] = {"outputs": outputs, "api_visibility": "private", "show_progress": "hidden"}
    gr.on([page.load, folder.change, part.change], lambda out, name: show(out, name, 1), [folder, part], **wiring)
    for event, step in ((number.submit, 0), (back.click, -1), (on.click, 1)):
        event(partial(show, step=step), [folder, part, number], **wiring)
    for button, choice in ((approve, "approve"), (reject, "reject"), (undo, "undo"), (correct, "correct")):
        button.click(partial(decide, choice), [place, *editors], **wiring)


def _open(out: str, recipe: str | None) -> ReviewFolder:
    return _open_as_of(out, recipe, Path(out, "release", MANIFEST).stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _open_as_of(out: str, recipe: str | None, built_at: int) -> ReviewFolder:
    return ReviewFolder(Path(out), recipe)
