"""Ask Chromium how each text node of a saved page looks, and compare the page model's answer."""

from contextlib import contextmanager

from midashi.page.document import TEXTLESS
from midashi.page.model import BOLD, SCREEN_HEIGHT, SCREEN_WIDTH

PROPERTIES = ("size", "bold", "colour", "hidden")

_READ_TEXT_NODES = r"""textless => {
  document.querySelectorAll("details").forEach(d => { d.removeAttribute("name"); d.open = true; });
  document.getAnimations().forEach(each => each instanceof CSSTransition && each.finish());
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const rgb = color => {
    if (color.startsWith("rgb")) return color.match(/[\d.]+/g).slice(0, 3).map(Number);
    canvas.fillStyle = `rgb(from ${color} r g b / 1)`;
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  const found = [], range = document.createRange(), stack = [document.body];
  while (stack.length) {
    const node = stack.pop();
    if (node.nodeType === Node.TEXT_NODE) {
      if (!/[^ \t\r\n]/.test(node.data)) continue;
      const style = getComputedStyle(node.parentElement);
      range.selectNode(node);
      const hidden = style.visibility !== "visible" || !range.getClientRects().length;
      const size = parseFloat(style.fontSize);
      found.push([node.data, size, +style.fontWeight, rgb(style.color), hidden]);
    } else if (node.localName === "img") found.push(["\ufffc"]);
    else if (!textless.includes(node.localName)) stack.push(...[...node.childNodes].reverse());
  }
  return found;
}"""


@contextmanager
def offline_tab(browser):
    options = {"java_script_enabled": False, "offline": True}
    screen = {"width": SCREEN_WIDTH, "height": SCREEN_HEIGHT}
    with browser.new_context(viewport=screen, **options) as context:
        yield context.new_page()


def ask_chromium(tab, path):
    """For each text node and image: its text, then a text's size, weight, colour and hiddenness."""
    page_url, folder_url = path.resolve().as_uri(), path.resolve().parent.as_uri() + "/"

    def only_own_files(route):
        url, navigates = route.request.url, route.request.is_navigation_request()
        if url == page_url or (url.startswith(folder_url) and not navigates):
            route.continue_()
        else:
            route.abort("aborted")

    tab.unroute_all()
    tab.route("**/*", only_own_files)
    tab.goto(page_url)
    return tab.evaluate(_READ_TEXT_NODES, sorted(TEXTLESS))


def compare(page, nodes):
    """Yield each text node's run, with Chromium's and our value of each property that differs."""
    pieces = ["".join(node[0].split()) for node in nodes]
    assert "".join(pieces) == page.text, "Chromium has another page text"
    run_at = {run.start: run for run in page.runs}
    opened = [page.boxes[index].span for index in page.collapsed]
    position = 0
    for piece, (_, *look) in zip(pieces, nodes, strict=True):
        if piece and look:
            size, weight, colour, hidden = look
            style = page.boxes[run_at[position].box].style
            pairs = {
                "size": (size, style.size, 0.1),
                "bold": (weight >= BOLD, style.weight >= BOLD, 0),
                "colour": (int.from_bytes(bytes(colour)), style.color, 0),
                "hidden": (hidden, style.hidden, 0),
            }
            if style.redundant or any(start <= position < end for start, end in opened):
                del pairs["hidden"]  # Here the model differs on purpose.
            differences = {
                name: (theirs, ours)
                for name, (theirs, ours, tolerance) in pairs.items()
                if not abs((theirs or 0) - ours) <= tolerance
            }
            yield run_at[position], differences
        position += len(piece)
