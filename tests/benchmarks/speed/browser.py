"""Wall time in Chromium."""

import time
from statistics import fmean

from playwright.sync_api import sync_playwright

from midashi import analyze
from midashi_workbench.store.datasets import Dataset
from tests.benchmarks.speed import annotate
from tests.benchmarks.speed.library import per_page
from tests.benchmarks.speed.timing import Row
from tests.chromium import launch
from tests.serving import Server

IDLE = "[data-test-script-state=notRunning]"


def wall_ms(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def loading(bench):
    """Snapshots, which need no network, in a browser that is already running."""
    dataset = bench.dataset("segments")
    paths = [dataset.snapshot_path(entry.id) for entry in dataset.entries()]
    with sync_playwright() as playwright, annotate.new_tab(launch(playwright)) as tab:
        loads = [wall_ms(tab.goto, path.as_uri()) for path in paths]
    (ours,) = per_page(paths, analyze)
    work = "`analyze`, a snapshot of `segments`"
    yield Row(work, ours, "loading it in Chromium", fmean(loads[1:]))


def canvas(bench):
    datasets = {
        "a usual page": Dataset(bench.workspace, "demo"),
        "5,000 lines": annotate.long_pages(bench.workspace, bench.scratch),
    }
    with sync_playwright() as playwright, Server(bench.workspace) as server:
        browser = launch(playwright)
        rerun = annotate.empty_rerun(browser, bench.scratch)
        for name, dataset in datasets.items():
            bare = annotate.bare_load(browser, server, dataset)
            ahead, cold, painted, saved = annotate.annotating(browser, server, dataset)
            yield Row(f"Annotate, on to {name}", ahead, "a bare tab", bare)
            yield Row("The same with no time to read ahead", cold, "a bare tab", bare)
            work = f"A mark stored, {name} ({painted} painted by the next frame)"
            yield Row(work, saved, "an empty rerun", rerun)


def screens(bench):
    """From a click in the menu to the finished screen, after its first visit."""
    dataset = bench.dataset("headings-2007")
    shown = {
        "Datasets": "th:text-is('Site')",
        "Evaluate": "th:text-is('Hit')",
        "Diff": ".detail > *",
    }
    with (
        sync_playwright() as playwright,
        Server(bench.workspace) as server,
        annotate.new_tab(launch(playwright)) as tab,
    ):
        tab.goto(f"{server.url}/tune?dataset={dataset.name}")
        tab.get_by_role("button", name="Search", exact=True).wait_for()

        def visit(screen):
            tab.get_by_role("link", name=screen, exact=True).click()
            tab.locator(shown[screen]).first.wait_for()
            tab.locator(IDLE).wait_for()

        rounds = [{screen: wall_ms(visit, screen) for screen in shown} for _ in range(4)]
    for screen in shown:
        ours = min(times[screen] for times in rounds[1:])
        yield Row(f"The {screen} screen, {len(dataset.entries())} pages", ours)
