"""The Annotate screen, a bare tab and an empty rerun: medians in ms, taken inside the browser."""

import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median

import httpx

from midashi.systems import load_system
from tests.annotate.screen import Screen, dataset_of
from tests.datasets import write_gold
from tests.serving import free_port

PAGES = 6
MARKS = 30
READING_MS = 1500
VIEWPORT = {"width": 1366, "height": 768}

PRESS = "(key) => document.body.dispatchEvent(new KeyboardEvent('keydown', { key }))"
LOADED = """() => Math.max(
    performance.getEntriesByType("navigation")[0].loadEventEnd,
    ...performance.getEntriesByType("paint").map((paint) => paint.startTime))"""
TURN_PAGE = f"""async (canvas, page) => {{
    const start = performance.now();
    ({PRESS})("n");
    await new Promise((done) => new MutationObserver(
        () => canvas.dataset.page === page && setTimeout(done),
    ).observe(canvas, {{ attributes: true }}));
    return performance.now() - start;
}}"""
MARK = f"""async (canvas, isMarked) => {{
    const press = {PRESS};
    const page = canvas.querySelector("iframe").contentDocument;
    const root = page.querySelector("midashi-marks").shadowRoot;
    const count = () => root.querySelectorAll("#marks .fill").length;
    press("ArrowDown");
    if (isMarked) return null;
    await new Promise((done) => setTimeout(done, 200));
    const {{ outboxes }} = await import("/canvas/outbox.js");
    const [before, start] = [count(), performance.now()];
    const saved = new Promise((done) => outboxes.addEventListener(
        "change", () => done(performance.now() - start), {{ once: true }}));
    press("m");
    const painted = await new Promise(
        (done) => requestAnimationFrame(() => done(count() > before)));
    return [painted, await saved];
}}"""

EMPTY_APP = """
import sys, streamlit as st, uvicorn
from streamlit.web.bootstrap import load_config_options
from midashi_workbench.views.app import STREAMLIT_OPTIONS

def script():
    st.session_state.runs = st.session_state.get("runs", 0) + 1
    st.button(f"Run {st.session_state.runs}", key="again")

app = st.App(script)
load_config_options({**STREAMLIT_OPTIONS, "server.port": int(sys.argv[1])})
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
"""
RERUN = """async (main) => {
    const [before, start] = [main.textContent, performance.now()];
    main.querySelector("button").click();
    await new Promise((done) => new MutationObserver(() => main.textContent !== before && done())
        .observe(main, { subtree: true, characterData: true, childList: true }));
    return performance.now() - start;
}"""


def long_page(number):
    """5,000 lines, of which 500 are headings."""
    text = "A sentence of the kind that fills a manual, with <a href=x>a link</a> in it."
    sections = (f"<h2>Part {number}.{n}</h2>" + f"<p>{text}</p>" * 9 for n in range(500))
    return f"<!doctype html><title>Manual {number}</title>{''.join(sections)}"


def long_pages(workspace, folder):
    dataset = dataset_of(workspace, folder, **{f"p{n}": long_page(n) for n in range(2 * PAGES)})
    for entry in dataset.entries():
        write_gold(dataset, entry.id, load_system("tags")(dataset.page(entry.id)), "tags")
    return dataset


@contextmanager
def new_tab(browser):
    with browser.new_context(viewport=VIEWPORT) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


def bare_load(browser, server, dataset):
    with new_tab(browser) as tab:
        times = []
        for entry in dataset.entries():
            tab.goto(f"{server.url}/snapshot/{dataset.name}/{entry.id}")
            tab.wait_for_timeout(300)
            times.append(tab.evaluate(LOADED))
        return median(times[1:])


def annotating(browser, server, dataset):
    ids = [entry.id for entry in dataset.entries()]
    with new_tab(browser) as tab:
        screen = Screen(tab, server, dataset, ids[0]).ready()
        canvas, turns = tab.locator(".canvas"), {0: [], READING_MS: []}
        for index, page_id in enumerate(ids[1:]):
            pause = READING_MS if index < len(ids) // 2 else 0
            tab.wait_for_timeout(pause)
            turns[pause].append(canvas.evaluate(TURN_PAGE, page_id))
        screen.ready(ids[-1])
        marked = {heading.span for heading in screen.stored("gold").marks.headings}
        lines = dataset.page(ids[-1]).lines[:MARKS]
        tries = [canvas.evaluate(MARK, line.span in marked) for line in lines]
        new = list(filter(None, tries))
    painted = f"{sum(painted for painted, _ in new)}/{len(new)}"
    return median(turns[READING_MS]), median(turns[0]), painted, median(ms for _, ms in new)


def empty_rerun(browser, folder):
    port, script = free_port(), folder / "empty.py"
    script.write_text(EMPTY_APP)
    process = subprocess.Popen([sys.executable, script, str(port)])
    try:
        while process.poll() is None:
            try:
                httpx.get(f"http://127.0.0.1:{port}/_stcore/health", trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        with new_tab(browser) as tab:
            tab.goto(f"http://127.0.0.1:{port}")
            tab.get_by_text("Run 1").wait_for()
            times = []
            for _ in range(MARKS):
                tab.wait_for_timeout(200)
                times.append(tab.get_by_test_id("stMain").evaluate(RERUN))
            return median(times)
    finally:
        process.kill()
