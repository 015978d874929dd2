"""A student's first ten minutes, in real JupyterLab opened by `ensemble-lab start`."""

import json
import os
import shutil
import subprocess
import sysconfig
import time
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

WRONG = "def average_miss(actual, predicted): return np.abs(actual - predicted).sum()"
RIGHT = "def average_miss(actual, predicted): return np.mean(np.abs(predicted - actual))"
PATIENCE_MS = 120_000  # Run All may have to compile the engine.

SERVER_CONFIG = {
    "ServerApp": {"open_browser": False},
    # Keep JupyterLab off the internet, and let the test run commands and see the kernel's state.
    "LabApp": {
        "open_browser": False,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
        "expose_app_in_browser": True,
    },
}
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None or find_spec("playwright") is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("JupyterLab was not tested: that needs chromium on PATH, and playwright.")
    return path


@pytest.fixture(scope="module")
def server(chromium, tmp_path_factory):
    """Start the course with none of the user's Jupyter settings; yield what the server says."""
    home = tmp_path_factory.mktemp("jupyterlab")
    (home / "jupyter_lab_config.json").write_text(json.dumps(SERVER_CONFIG))
    # Lab draws only the cells on screen unless told otherwise.
    settings = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"windowingMode": "none"}))
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    command = [shutil.which("ensemble-lab", path=sysconfig.get_path("scripts")), "start"]
    environment = os.environ | dict.fromkeys(folders, str(home))
    with subprocess.Popen(command, cwd=home, env=environment, stdin=subprocess.DEVNULL) as process:
        try:
            yield wait_for_server(process, home)
        finally:
            process.terminate()


def wait_for_server(process, home):
    for _ in range(600):
        assert process.poll() is None, "ensemble-lab start ended early."
        # The page that opens the browser is written after the server's description.
        if any(home.glob("jpserver-*-open.html")):
            return json.loads(next(home.glob("jpserver-*.json")).read_text())
        time.sleep(0.2)
    pytest.fail("JupyterLab did not start.")


@pytest.fixture(scope="module")
def page(chromium, server):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server['url']}?token={server['token']}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        yield page
        browser.close()


def cell(page, text):
    return page.locator(".jp-CodeCell").filter(has_text=text).first


def output(page, text):
    return cell(page, text).locator(".jp-OutputArea")


def run_all(page):
    """Return when the last cell has finished."""
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


def answer_with(page, source):
    cell(page, "def average_miss(").locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)
    run_all(page)


def test_the_server_is_local_and_asks_for_a_token(server):
    assert urlsplit(server["url"]).hostname in {"localhost", "127.0.0.1"}
    assert len(server["token"]) >= 32


def test_a_student_works_through_the_first_notebook(page):
    from playwright.sync_api import expect

    expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
    folded_solution = page.locator(".jp-InputPlaceholder", has_text="Solution: click to reveal")
    solution_code = page.locator(".cm-content", has_text="def average_miss_solution")
    hint = page.locator("details", has_text="Hint 1")
    check, use = output(page, "ex.average_miss.check("), output(page, "ex.average_miss.use(")
    errors = page.locator('[data-mime-type$="stderr"], [data-mime-type$="error"]')

    # Untouched, the notebook runs without an error and gives nothing away.
    expect(folded_solution).to_be_visible()
    run_all(page)
    expect(check).to_contain_text("not finished yet")
    expect(use).to_contain_text("stands in for yours")
    expect(errors).to_have_count(0)
    expect(solution_code).to_be_hidden()
    expect(hint.locator("p").first).to_be_hidden()

    # A wrong answer is named, and the solution cell that ran after it has not replaced it.
    answer_with(page, WRONG)
    expect(check).to_contain_text("That is the total of the misses")
    expect(use).to_contain_text("stands in for yours")

    answer_with(page, RIGHT)
    expect(check).to_contain_text("is right on all")
    expect(use).to_contain_text("runs on your")

    # The slider redraws the picture and the sentence under it.
    explorer = output(page, "explore(draw")
    opening_picture = explorer.locator("img").get_attribute("src")
    explorer.locator(".noUi-handle").press("End")
    expect(explorer.locator("img")).not_to_have_attribute("src", opening_picture)
    expect(explorer).to_contain_text("ahead of the deep tree")
    expect(errors).to_have_count(0)

    hint.locator("summary").click()
    expect(hint.locator("p").first).to_be_visible()
    folded_solution.locator(".jp-Placeholder-content").click()
    expect(solution_code).to_be_visible()
