"""Small pages and files for the import tests, and ways to compare them."""

import struct
import zlib
from random import Random

from midashi_workbench.importing import Options, import_paths
from midashi_workbench.store.datasets import Dataset

# Written from the definition of the page text, apart from the canvas's own.
_TEXT = r"""() => {
  const skipped = new Set(
    "script style noscript template iframe noembed noframes title select textarea svg".split(" "));
  const space = /[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/g;
  const read = (node) => node.nodeType === Node.TEXT_NODE ? node.data.replace(space, "")
    : node.localName === "img" ? "\ufffc"
    : skipped.has(node.localName) ? "" : [...node.childNodes].map(read).join("");
  return read(document.querySelector("body"));
}"""


def text_in_browser(frame):
    return frame.evaluate(_TEXT)


def tree_of(page):
    """A linked stylesheet becomes a `<style>`, and `<xmp>` a `<pre>`; all else must stay."""
    renamed = {"link": "style", "xmp": "pre", "plaintext": "pre"}
    return [(renamed.get(b.tag, b.tag), b.parent, b.start, b.end, b.classes) for b in page.boxes]


def png(width=4, height=3, seed=0):
    """Noise, so that its size follows its area."""

    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    noise = Random(seed)
    rows = b"".join(b"\0" + noise.randbytes(3 * width) for _ in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def run_import(workspace, *paths, **options):
    dataset = Dataset(workspace, "pages")
    return dataset, import_paths(dataset, paths, Options(**{"delay": 0, **options}))


def import_files(workspace, files, **options):
    """Write files to a folder beside the workspace, and import that folder."""
    return run_import(workspace, write_files(workspace.root.parent / "in", files), **options)


def texts(dataset):
    return {entry.id: dataset.page(entry.id).text for entry in dataset.entries()}


def failures(report):
    return {outcome.source: outcome.message for outcome in report.failed}
