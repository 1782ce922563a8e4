import io
import os
import shutil
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import pytest

import rowsmith
from rowsmith.app import jobs
from rowsmith.core.errors import UsageError
from tests.conftest import read_lines
from tests.provider import ANSWERER
from tests.replies import question

KEY = "sk-visitor-0123456789"
MARKUP = '<img src="/planted.png" onerror="document.title=1"> ${document.title=1} {{7*7}} ![a](/planted.png)'


def try_out(provider, folder, /, **changes):
    values = {"recipe": "knowledge-qa", "pasted": question(1), "upload": None, "provider": "stand-in", "model": ""}
    values |= {"key": KEY, "budget": 1} | changes
    return jobs.try_out({"stand-in": provider.url}, folder, lambda step: None, **values)


@pytest.mark.parametrize(
    "changes",
    [{"key": " "}, {"provider": "local"}, {"recipe": "own.py"}, {"budget": 50}, {"budget": None}, {"pasted": ""}],
)
def test_try_refuses_what_the_page_does_not_offer(provider, tmp_path, monkeypatch, changes):
    monkeypatch.setenv("ROWSMITH_API_KEY", "the-owners-key")
    with pytest.raises(UsageError):
        try_out(provider, tmp_path, **changes)
    assert not provider.headers


def test_try_caps_the_rows(provider, tmp_path):
    said, _, result = try_out(provider, tmp_path, pasted="\n".join(map(question, range(50))))
    assert result.manifest.counts.source == jobs.MAX_ROWS and "Only the first 20" in said


def test_reproduce_takes_no_path_on_the_server(tmp_path):
    rowsmith.build("knowledge-qa", out="private/build", quiet=True)
    for target in ("private/build", str(tmp_path / "private/build")):
        with pytest.raises(UsageError, match="Give a Hub dataset"):
            jobs.reproduce(tmp_path, lambda step: None, target, None)


@pytest.mark.slow
def test_reproduce_try_and_review_in_a_browser(serve, capfd):
    from playwright.sync_api import expect, sync_playwright

    from rowsmith.app.page import launch

    answer = {"content": f"画像を表示するには、次のように書くのが一般的なやり方として知られています。\n{MARKUP}"}
    provider = serve(key=KEY, script=lambda body: answer if body["model"] == ANSWERER else None)
    rowsmith.build("medical-sba", quiet=True)
    app = launch(Path("build"), providers={"stand-in": provider.url}, wait=False)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    expect.set_options(timeout=60_000)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
            page.set_viewport_size({"width": 1200, "height": 900})
            asked = []
            page.on("request", lambda request: asked.append(request.url))
            page.route(lambda url: not url.startswith(app.local_url), lambda route: route.abort())
            page.goto(app.local_url)

            def photograph(name):
                if folder := os.environ.get("SCREENSHOTS"):
                    page.screenshot(path=f"{folder}/{name}.png", full_page=True)

            page.get_by_role("button", name="Reproduce").click()
            expect(page.locator("#reproduce-verdict")).to_contain_text("Byte-identical")
            expect(page.locator("#reproduce-rows")).to_contain_text("北岳")
            with page.expect_download() as download:
                page.locator("a[download]").first.click()
            assert "data/train.jsonl" in zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())).namelist()
            photograph("reproduce")
            page.get_by_role("tab", name="Card").first.click()
            expect(page.locator("#reproduce-card table").first).to_be_visible()
            photograph("card-ja")
            page.get_by_label("Hub dataset").click()
            page.get_by_role("option", name="medical-sba").click()
            page.get_by_role("button", name="Reproduce").click()
            expect(page.locator("#reproduce-card [dir=rtl]")).to_contain_text("هشدار")
            photograph("card-fa")

            page.get_by_role("tab", name="Try").click()
            page.get_by_label("Questions").fill(question(1))
            page.get_by_label("API key").fill(KEY)
            page.get_by_role("button", name="Build").click()
            expect(page.locator("#build-verdict")).to_contain_text("1 kept + 0 rejected + 0 pending")
            expect(page.locator("#build-verdict")).to_contain_text(f"${provider.bill:.4f}")
            expect(page.locator("#build-rows")).to_contain_text(MARKUP)
            photograph("try")

            page.get_by_role("tab", name="Review").click()
            status = page.locator("#review-status")
            page.get_by_role("button", name="Approve").click()
            expect(status).to_contain_text("Approved")
            photograph("review")
            page.get_by_role("button", name="Next").click()
            expect(status).to_contain_text("Row 2 of 8")
            page.get_by_text("Correct the text").click()
            box = page.get_by_label("prompt_fa")
            persian = box.input_value()
            for edited, outcome in (
                (persian.replace("7.4", "4.7"), "number_mismatch"),
                (persian.replace("7.4", "۷٫۴"), "Corrected"),
            ):
                box.fill(edited)
                page.get_by_role("button", name="Save correction").click()
                expect(status).to_contain_text(outcome)
            assert page.title() == "rowsmith" and not [url for url in asked if "planted" in url]
        with pytest.raises(urllib.error.HTTPError):
            urllib.request.urlopen(urllib.request.Request(app.local_url, headers={"Host": "rebound.invalid"}))
    finally:
        app.close()
    assert KEY not in "".join(capfd.readouterr())
    pairs = read_lines(rowsmith.build("medical-sba", quiet=True).release / "data/train.jsonl")
    assert [pair["review_status"] for pair in pairs[:3]] == ["human_approved", "human_corrected", "model_checked"]
