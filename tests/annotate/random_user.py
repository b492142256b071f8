"""A user who presses anything, in two tabs and across server stops, and checks after each step.

A long run: `python -m tests.annotate.random_user STEPS SEED`.
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from midashi.structure import LAYERS, heading_levels, spans_in
from midashi_workbench.editing.rules import is_tangled
from midashi_workbench.store.annotations import read_annotation
from midashi_workbench.store.workspace import Workspace
from tests.annotate.screen import Screen, dataset_of
from tests.chromium import launch
from tests.serving import Server

RESULT = "<div><h3>Result {0}</h3><p><a href=a>Map {0}</a> | <a href=b>Save {0}</a></p></div>"
PAGE = f"""<!doctype html><title>Results</title><style>* {{ margin: 4px 12px }}</style>
<nav><ul><li><a href=h>Home</a><li><a href=n>News</a></ul></nav>
<main><h1>Search</h1><p><b>Note:</b> three were found.</p><p hidden>Not shown.</p>
<h2>Nearby</h2>{RESULT.format(1)}{RESULT.format(2)}<h2>Further</h2>{RESULT.format(3)}</main>
<footer>All rights kept.</footer>"""

KEYS = """m m m a a i r x x e e f f l v g s j j k w c y u q z d 1 2 3 4 . , Enter Escape Delete
    Backspace ArrowDown ArrowDown ArrowUp ArrowLeft ArrowRight Shift+ArrowDown Shift+ArrowUp
    Shift+ArrowLeft Shift+ArrowRight Shift+I Shift+E Shift+X Shift+Y Shift+U Shift+Delete
    Shift+D Shift+S Control+z Control+z Control+Shift+z h n p"""

# Playwright's own way into a shadow root takes several round trips, at every step.
FIND_CANVAS = """window.findCanvas = () => [...document.querySelectorAll("div")]
    .map((div) => div.shadowRoot?.querySelector(".canvas")).find(Boolean)"""
SETTLED = """async () => {
    const canvas = findCanvas();
    const frame = () => new Promise(requestAnimationFrame);
    const all = (root, selector) => [...(root?.querySelectorAll(selector) ?? [])];
    do await frame();
    while (canvas.querySelector(".save").textContent === "Saving…" || !canvas.dataset.page);
    const paint = canvas.querySelector("iframe").contentDocument.querySelector("midashi-marks");
    const spans = (elements) => [...new Set(elements.map((each) => each.dataset.span))].sort();
    const rows = all(canvas, ".outline .row:not(.suggested)");
    return {
        status: canvas.querySelector(".save").textContent,
        layer: new URLSearchParams(location.search).get("layer"),
        tabs: all(canvas, ".tabs .dot").map((dot) => dot.ariaLabel),
        note: canvas.querySelector("textarea").value,
        outline: spans(rows),
        labels: rows.map((row) => row.querySelector(".badge").textContent),
        suggested: spans(all(canvas, ".outline .suggested")),
        painted: spans(all(paint.shadowRoot, "#marks .mark:not(.rail)")),
        paintedSuggestions: spans(all(paint.shadowRoot, "#suggestions .mark")),
        rails: spans(all(paint.shadowRoot, "#marks .rail")),
        selected: [".outline [aria-current=true]", ".selected"].map((s) => all(canvas, s).length),
        paintedSelected: spans(all(paint.shadowRoot, "#selection .current")).length,
        alerts: all(canvas, "[role=alert]").map((alert) => alert.textContent).join(" "),
        unexplained: all(canvas, "[aria-disabled=true]").filter((button) => !button.title).length,
        dialog: all(canvas, "dialog[open]").length,
    };
}"""
LINE_POINTS = """() => {
    const iframe = findCanvas().querySelector("iframe");
    const { x, y, width } = iframe.getBoundingClientRect();
    const scale = width / iframe.offsetWidth;
    return [...iframe.contentDocument.querySelectorAll("h1, h2, h3, a, b, footer")].map((line) => {
        const { left, top, height } = line.getBoundingClientRect();
        return [x + (left + 6) * scale, y + (top + height / 2) * scale];
    });
}"""


def written(spans):
    return sorted(f"{start},{end}" for start, end in spans)


def work(record):
    return record.marks, record.status, record.choices


class RandomUser:
    def __init__(self, browser, server, folder, seed):
        self.server, self.chance = server, random.Random(seed)
        self.dataset = dataset_of(server.workspace, folder, results=PAGE)
        self.context = browser.new_context(
            viewport={"width": 1100, "height": 1000}, device_scale_factor=0.5
        )
        self.context.add_init_script(FIND_CANVAS)
        self.context.set_default_timeout(60_000)
        self.errors, self.log, self.counts = [], [], Counter()
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        tabs = self.context.new_page(), self.context.new_page()
        self.screens = [Screen(tab, server, self.dataset, "results").ready() for tab in tabs]
        self.screen, self.running = self.screens[0], True
        self.check()
        self.trail = []
        """The disk before each of this tab's latest edits."""

    def run(self, steps, outage_every):
        try:
            for step in range(1, steps + 1):
                self.step()
                if step % outage_every == outage_every // 2:
                    self.outage()
        except Exception:
            print(*self.log[-25:], sep="\n")
            raise
        finally:
            self.context.close()

    def stored(self):
        return read_annotation(self.dataset, "results", "me")

    def step(self):
        if self.chance.random() < 0.08:
            self.switch_tab()
        before = self.stored()
        name = self.do_something()
        shown = self.check()
        after = self.stored()
        self.counts["steps"] += 1
        if "Control" in name or "Undo" in name or "Redo" in name or not self.running:
            self.trail = []
        elif work(after) != work(before):
            self.counts["edits"] += 1
            self.trail = [*self.trail, before] if after.revision == before.revision + 1 else []
            if self.trail and not shown["dialog"] and self.chance.random() < 0.3:
                self.undo_and_redo()
        elif after.revision != before.revision:
            self.trail = []

    def do_something(self):
        chance, screen = self.chance, self.screen
        ways = {self.key: 10, self.button: 5, self.click: 6, self.drag: 3, self.row: 1}
        ways |= {self.handle: 1, self.note: 0.3, self.suggestions: 0.4}
        if self.log and self.log[-1].split()[2:3] in (["click"], ["drag"], ["row"]):
            ways[self.tool] = 20
        way = self.answer if self.shown["dialog"] else chance.choices([*ways], [*ways.values()])[0]
        name = f"{way.__name__} {way()}"
        self.log.append(f"tab {self.screens.index(screen)}: {name}")
        return name

    def key(self):
        key = self.chance.choice(KEYS.split())
        self.screen.press(key)
        return key

    def tool(self):
        return self.button(".tools")

    def button(self, within=""):
        enabled = "button:enabled:not([aria-disabled=true], .page, [aria-pressed].quiet)"
        # A click by the page's own script cannot miss a button that has just been redrawn.
        return self.screen.tab.evaluate(
            """([enabled, chance]) => {
                const buttons = findCanvas().querySelectorAll(enabled);
                const button = buttons[Math.floor(chance * buttons.length)];
                button.click();
                return button.title || button.textContent;
            }""",
            [f"{within} {enabled}", self.chance.random()],
        )

    def answer(self):
        reason = self.screen.tab.get_by_label("Reason")
        if reason.count():
            reason.fill("broken")
        return self.button("dialog[open]")

    def point(self):
        x, y = self.chance.choice(self.screen.tab.evaluate(LINE_POINTS))
        return x + self.chance.choice([0, 0, 0, 15, 300]), y

    def click(self):
        tab, point = self.screen.tab, self.point()
        how = self.chance.choice(["left"] * 6 + ["right", "Shift", "Meta"])
        if how[0].isupper():
            tab.keyboard.down(how)
        tab.mouse.click(*point, button="right" if how == "right" else "left")
        if how[0].isupper():
            tab.keyboard.up(how)
        return how, point

    def drag(self):
        ends = self.point(), self.point()
        self.screen.drag(*ends)
        return ends

    def handle(self):
        if self.screen.page.locator(".handle").count():
            self.screen.drag_handle(self.point())

    def row(self):
        return self.screen.outline.evaluate_all(
            "(rows, chance) => rows[Math.floor(chance * rows.length)]?.click()",
            self.chance.random(),
        )

    def note(self):
        self.screen.tab.get_by_label("Note").fill(f"note {self.chance.randrange(100)}")
        self.screen.press("Escape")

    def suggestions(self):
        system = self.chance.choice(["", "", "tags", "repeats", "learned"])
        self.screen.tab.get_by_label("Suggestions").select_option(system)
        return system

    def switch_tab(self):
        self.screen, self.trail = self.screens[self.screen is self.screens[0]], []
        self.check(patience=100)

    def outage(self):
        """Both tabs go on while the server is down, and so find each other's edits afterwards."""
        self.server.stop()
        self.running = False
        self.log.append("server stopped")
        for _ in self.screens:
            self.switch_tab()
            for _ in range(self.chance.randrange(6, 14)):
                self.step()
        self.server.start()
        self.running = True
        self.log.append("server started")
        for screen in self.screens:
            if screen.tab.locator(".canvas dialog[open]").count():
                screen.press("Escape")
            troubles = screen.tab.locator(".troubles")
            expect(troubles).not_to_contain_text("cannot be reached")
            if "changed elsewhere" in troubles.inner_text():
                self.counts["conflicts"] += 1
                screen.button(
                    self.chance.choice(["Apply mine on top"] * 3 + ["Discard mine"])
                ).click()
            expect(screen.status).to_have_text("Saved")
        self.counts["outages"] += 1
        self.switch_tab()

    def undo_and_redo(self):
        states = [*self.trail[-3:], self.stored()]
        for key, expected in (("Control+z", states[-2::-1]), ("Control+Shift+z", states[1:])):
            for state in expected:
                self.log.append(f"checking {key}")
                self.screen.press(key)
                self.check()
                assert work(self.stored()) == work(state)
                self.counts["exact undos and redos"] += 1

    def check(self, patience=0):
        """A tab learns of the other's edits a moment after they are stored, hence `patience`."""
        shown = self.shown = self.screen.tab.evaluate(SETTLED)
        assert not self.errors
        assert "fault" not in shown["alerts"]
        assert "could not be applied" not in shown["alerts"]
        assert not shown["unexplained"]
        assert shown["painted"] == shown["outline"]
        assert shown["paintedSuggestions"] == shown["suggested"]
        assert shown["selected"] == [shown["paintedSelected"]] * 2 in ([0, 0], [1, 1])
        assert shown["status"] == "Saved" or not self.running
        if shown["status"] == "Saved":
            expected = self.expected(shown)
            if patience and expected != {key: shown[key] for key in expected}:
                self.screen.tab.wait_for_timeout(100)
                return self.check(patience - 1)
            assert expected == {key: shown[key] for key in expected}, (expected, shown)
        return shown

    def expected(self, shown):
        record, layer = self.stored(), shown["layer"]
        marks = record.marks.marks(layer)
        assert not is_tangled(record.marks, layer)
        expected = {
            "outline": written(span for mark in marks for span in spans_in(mark)),
            "tabs": [record.state(layer) for layer in LAYERS],
            "note": record.note,
        }
        if layer == "headings":
            expected["rails"] = written(h.scope for h in marks if h.scope != h.span)
            if not shown["suggested"]:
                levels = zip(marks, heading_levels(marks), strict=True)
                expected["labels"] = ["•" if h.kind == "item" else f"H{n}" for h, n in levels]
        return expected


def main(steps, seed):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        with Server(Workspace(Path(folder) / "workspace")) as server:
            user = RandomUser(launch(playwright), server, Path(folder), seed)
            user.run(steps, outage_every=200)
        print(dict(user.counts))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
