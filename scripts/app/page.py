"""Lay out the app, and serve it."""

import queue
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ..core import Error
from ..recipes import BUILT_IN
from . import jobs, view
from .review import add_review_tab

KEPT_S = 3600  # how long uploads and downloads stay on the server


def launch(
    review: Path | None = None,
    recipe: str | None = None,
    port: int | None = None,
    providers: Mapping[str, str] = jobs.PROVIDERS,
    wait: bool = True,
) -> gr.Blocks:
    """With a folder to review, serve this machine only. Without one, serve wherever the Space says."""
    page = gr.Blocks(title="rowsmith", analytics_enabled=False, delete_cache=(600, KEPT_S))
    with page:
        gr.Markdown("# rowsmith")
        with gr.Tab("Reproduce"):
            _add_reproduce_tab()
        with gr.Tab("Try"):
            _add_try_tab(providers)
        if review:
            with gr.Tab("Review", render_children=True):
                add_review_tab(page, review, recipe)
    # Checking the Host header keeps out a web page that points its own name at 127.0.0.1.
    own_hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    page.launch(
        server_name="127.0.0.1" if review else None,
        app_kwargs={"middleware": [own_hosts]} if review else None,
        server_port=port,
        share=False,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        footer_links=[],
        max_file_size=jobs.MAX_UPLOAD_BYTES,
        theme=gr.themes.Base(primary_hue="emerald", font=["system-ui", "sans-serif"], font_mono=["monospace"]).set(
            body_text_color_subdued="*neutral_500"
        ),
        css_paths=Path(__file__).with_name("style.css"),
        prevent_thread_lock=not wait,
    )
    return page


def _add_reproduce_tab() -> None:
    gr.Markdown("Run a release's pipeline again from its source and recorded replies. No key is needed.")
    with gr.Row():
        label = "Hub dataset (owner/name) or bundled example"
        target = gr.Dropdown(list(BUILT_IN), label=label, allow_custom_value=True, scale=2)
        uploads = gr.File(label="Source files that are not on the Hub", file_count="multiple", height=130)
    _add_runner("Reproduce", jobs.reproduce, [target, uploads])


def _add_try_tab(providers: Mapping[str, str]) -> None:
    gr.Markdown(
        f"Build up to {jobs.MAX_ROWS} rows with your own key. It goes to that provider only, and is not stored."
    )
    with gr.Row():
        with gr.Column(scale=2):
            recipe = gr.Radio(list(BUILT_IN), value=next(iter(BUILT_IN)), label="Recipe")
            hint = "knowledge-qa: a Japanese question a line. medical-sba: numbered questions, options and answers."
            pasted = gr.Textbox(label="Questions", info=hint, lines=4)
            upload = gr.File(label="Or a file", height=130)
        with gr.Column():
            provider = gr.Dropdown(list(providers), label="Provider")
            model = gr.Textbox(label="Model", info="Leave it empty on OpenRouter, for the recipe's own.")
            key = gr.Textbox(label="API key", type="password")
            budget = gr.Number(1, label="Budget (USD)")
    inputs = [recipe, pasted, upload, provider, model, key, budget]
    _add_runner("Build", partial(jobs.try_out, providers), inputs)


def _add_runner(name: str, job: Callable[..., jobs.Report], inputs: list[Any]) -> None:
    button, verdict = gr.Button(name, variant="primary"), gr.HTML(elem_id=f"{name.lower()}-verdict")
    funnel, download = gr.HTML(), gr.File(label="Download", visible=False, interactive=False)
    with gr.Tabs():
        with gr.Tab("Rows"):
            rows = gr.HTML(elem_id=f"{name.lower()}-rows")
        with gr.Tab("Card"):
            card = gr.HTML(elem_id=f"{name.lower()}-card")

    def run(*values: Any) -> Iterator[list[Any]]:
        nothing, steps = ["", gr.update(value=None, visible=False), "", ""], queue.SimpleQueue[str]()
        with TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as thread:
            work, names = thread.submit(job, Path(scratch), steps.put, *values), dict[str, None]()
            work.add_done_callback(lambda _: steps.put(""))
            while step := steps.get():
                names[step] = None
                yield [view.note(" → ".join(names) + " …"), *nothing]
            try:
                said, is_good, result = work.result()
            except Error as error:
                yield [view.note(str(error).replace(scratch, ""), False), *nothing]
                return
            said = view.note(f"{said.replace(scratch, '')}\nSteps: {' → '.join(names)}", is_good)
            if not (release := result.release):
                yield [said, *nothing]
                return
            # Gradio serves a file to whoever knows its address, so the address is one that no one can guess.
            archive = shutil.make_archive(f"{scratch}/release-{secrets.token_hex(16)}", "zip", release)
            offer = gr.update(value=archive, visible=True)
            yield [
                said,
                view.chart(release),
                offer,
                view.first_rows(release, result.plan.recipe.layout),
                view.card(release),
            ]

    outputs = [verdict, funnel, download, rows, card]
    button.click(run, inputs, outputs, api_visibility="private", concurrency_limit=4, show_progress="hidden")
