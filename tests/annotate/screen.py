"""Small pages to mark, and the Annotate screen as a user sees it."""

import secrets
from urllib.parse import urlencode

from playwright.sync_api import expect

from midashi_workbench.importing import import_paths
from midashi_workbench.store.annotations import read_annotation
from midashi_workbench.store.datasets import Dataset

PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
SHOP = f"""<!doctype html><meta charset="utf-8"><title>Tea shop</title>
<style>.big {{ font-size: 30px }} .part {{ font-size: 22px; font-weight: bold }}</style>
<img src="{PIXEL}" width="200" height="40" alt="Logo">
<div class="big">𠮷野 tea house</div><p>We have sold tea since long ago.</p>
<div class="part">Green teas</div>
<ul><li><a href="/a">Sencha</a><p>Steamed and rolled.</p></li>
<li><a href="/b">Gyokuro</a><p>Grown in shade.</p></li>
<li><a href="/c">Matcha</a><p>Ground to powder.</p></li></ul>
<div class="part">Brewing</div><p>Caution: water that boils spoils the leaves.</p>
<p hidden>Not shown.</p>
<div class="part">Delivery</div><p>Within three days.</p><p>All rights kept.</p>"""


def numbered_lines(count, name="Line"):
    return f"<title>{name}</title>" + "".join(f"<p>{name} {n}</p>" for n in range(count))


def dataset_of(workspace, folder, **pages):
    """A new dataset of the pages, each given as `id=html`."""
    paths = [folder / f"{page_id}.html" for page_id in pages]
    for path, html in zip(paths, pages.values(), strict=True):
        path.write_text(html, encoding="utf-8")
    dataset = Dataset(workspace, f"d{secrets.token_hex(4)}")
    assert len(import_paths(dataset, paths).added) == len(pages)
    return dataset


class Screen:
    def __init__(self, tab, server, dataset, page_id, **query):
        self.tab, self.dataset, self.page_id = tab, dataset, page_id
        query = urlencode({"dataset": dataset.name, "page": page_id, **query})
        tab.goto(f"{server.url}/annotate?{query}")
        self.page = tab.frame_locator(".frame iframe")
        self.status = tab.locator(".canvas").get_by_role("status")
        self.alert = tab.locator(".canvas").get_by_role("alert")
        self.outline = tab.locator(".outline .row")

    def ready(self, page_id=None):
        self.page_id = page_id or self.page_id
        self.tab.locator(f".canvas[data-page='{self.page_id}']").wait_for()
        return self

    def click(self, text, **options):
        self.page.get_by_text(text).click(**options)

    def mark(self, text, key="m"):
        self.click(text)
        self.press(key)

    def drag(self, *ends):
        """From one text or point to another."""
        points = [self._middle(end) if isinstance(end, str) else end for end in ends]
        # Playwright's own drag waits on a timer in every frame, and none runs in a snapshot.
        session = self.tab.context.new_cdp_session(self.tab)
        steps = [("mousePressed", 0, 1), ("mouseMoved", 1, 1), ("mouseReleased", 1, 0)]
        self.tab.mouse.move(*points[0])
        for kind, end, buttons in steps:
            event = {"type": kind, "x": points[end][0], "y": points[end][1], "buttons": buttons}
            session.send("Input.dispatchMouseEvent", {**event, "button": "left", "clickCount": 1})
        session.detach()

    def drag_handle(self, to):
        handle = self.page.locator(".handle").bounding_box()
        self.drag((handle["x"] + handle["width"] / 2, handle["y"] + handle["height"]), to)

    def _middle(self, text):
        box = self.page.get_by_text(text).bounding_box()
        return box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def button(self, name):
        return self.tab.locator(".canvas").get_by_role("button", name=name, exact=True)

    def saved(self, author="me"):
        """The record on disk, once the screen says that all is saved."""
        self.tab.evaluate("() => new Promise(requestAnimationFrame)")
        expect(self.status).to_have_text("Saved")
        return self.stored(author)

    def stored(self, author="me"):
        return read_annotation(self.dataset, self.page_id, author)
