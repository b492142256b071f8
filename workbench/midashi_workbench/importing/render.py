"""Run a page's scripts in Chromium and take the markup they build.

The browser opens no connection of its own. Every request is answered from where the page came
from: the web, under the same rules as any fetch, or its archive or folder.
"""

import mimetypes
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from midashi.archives.capture import Capture, Response
from midashi.errors import MidashiError, PageError
from midashi.page import SCREEN_HEIGHT, SCREEN_WIDTH, FolderAssets
from midashi.page.assets import is_url
from midashi.page.document import parse_document
from midashi.page.encoding import decode
from midashi_workbench.importing.embedding import is_asset
from midashi_workbench.importing.freezing import Fetched, Renderer
from midashi_workbench.importing.web import PageRequests

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Route

_SAVED_ORIGIN = "http://saved.invalid"
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_SCRIPTS_AND_DATA = (".js", ".mjs", ".json")
_QUIET_SECONDS = 5
"""How long to wait for a page that never stops asking for more."""

_MARKUP = """() => {
  const rules = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\\n");
  // Rules that scripts insert stand in no markup.
  for (const style of document.querySelectorAll("style"))
    if (style.sheet && !style.textContent.trim()) style.textContent = rules(style.sheet);
  for (const sheet of document.adoptedStyleSheets)
    document.head.appendChild(document.createElement("style")).textContent = rules(sheet);
  for (const fallback of document.querySelectorAll("noscript")) fallback.replaceChildren();
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return doctype + document.documentElement.outerHTML;
}"""


def find_chromium() -> str | None:
    """Its path, or None for the one that Playwright manages."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser")))
    return os.environ.get("MIDASHI_CHROMIUM") or next(found, None)


@contextmanager
def rendering(timeout: float) -> Iterator[Renderer]:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise MidashiError(
            "--render needs the browser extra: pip install 'midashi[browser]'."
        ) from None
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=find_chromium(),
                args=_NO_NETWORK,
                # Chromium's sandbox does not start as root.
                chromium_sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0,
            )
        except Error as error:
            raise MidashiError(
                f"Chromium did not start ({error.message.splitlines()[0]}). "
                "Install it with `playwright install chromium`, or set MIDASHI_CHROMIUM."
            ) from None
        with browser:
            yield partial(_render, browser, timeout)


def _render(browser: "Browser", timeout: float, page: Fetched) -> bytes:
    from playwright.sync_api import Error, TimeoutError

    document = parse_document(page.data, encoding=page.encoding, declared=page.declared)
    markup = decode(page.data, document.encoding or "utf-8").encode()
    address = (
        page.url if is_url(page.url) else _SAVED_ORIGIN + "/" + urlsplit(page.url).path.lstrip("/")
    )
    opened = False

    def answer(route: "Route") -> None:
        nonlocal opened
        request = route.request
        with suppress(Error):  # The page may be closed by now.
            if not opened:
                opened = True
                route.fulfill(body=markup, content_type="text/html; charset=utf-8")
            elif request.is_navigation_request():
                route.fulfill(status=204)  # Stays on this page.
            elif response := _response(page, route):
                route.fulfill(body=response.body, content_type=response.content_type or None)
            else:
                route.abort()

    try:
        with browser.new_context(
            viewport={"width": SCREEN_WIDTH, "height": SCREEN_HEIGHT},
            service_workers="block",
            accept_downloads=False,
        ) as context:
            context.set_default_timeout(timeout * 1000)
            context.route("**/*", answer)
            tab = context.new_page()
            tab.goto(address, wait_until="domcontentloaded")
            with suppress(TimeoutError):
                tab.wait_for_load_state("networkidle", timeout=min(timeout, _QUIET_SECONDS) * 1000)
            # Unlike `evaluate`, this gives up on a page whose scripts never end.
            built = tab.wait_for_function(_MARKUP).json_value()
            return str(built).encode(errors="replace")
    except TimeoutError:
        raise PageError(f"its scripts did not finish within {timeout:g} s") from None
    except Error as error:
        raise PageError(f"Chromium could not render it ({error.message.splitlines()[0]})") from None


def _response(page: Fetched, route: "Route") -> Response | None:
    request, assets = route.request, page.assets
    with suppress(PageError):
        if isinstance(assets, PageRequests) and request.method == "POST":
            kind = request.headers.get("content-type", "")
            return assets.send(request.url, Response("", request.post_data_buffer or b"", kind))
        if isinstance(assets, Capture) and request.method == "GET":
            return assets.get(request.url)
        if isinstance(assets, FolderAssets):
            url = request.url.replace(_SAVED_ORIGIN, "file://", 1)
            # Chromium saves `app.js` as `app.js.download`.
            path = urlsplit(url).path.removesuffix(".download")
            data = assets(url)
            if data is not None and (path.endswith(_SCRIPTS_AND_DATA) or is_asset(url, data)):
                return Response(url, data, mimetypes.guess_type(path)[0] or "")
    return None
