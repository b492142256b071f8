"""How often each way to choose an encoding gives a page's true text.

python -m tests.benchmarks.charsets corpora [STEP]
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import charset_normalizer
import turbohtml
from turbohtml.detect import detect

from midashi.page.document import parse_document
from midashi.page.encoding import decode

DECLARATION = re.compile(r"<meta[^>]*charset[^>]*>|<\?xml[^>]*>", re.IGNORECASE)
CODECS = {"utf-8": "utf-8", "shift_jis": "cp932", "euc-jp": "euc_jp", "windows-1252": "cp1252"}
LABELS = {codec.replace("-", "_"): label for label, codec in CODECS.items()} | {
    "shift_jis_2004": "shift_jis",
    "euc_jis_2004": "euc-jp",
}


def normalizer_text(data):
    best = charset_normalizer.from_bytes(data).best()
    return decode(data, LABELS[best.encoding]) if best and best.encoding in LABELS else str(best)


READERS = {
    "midashi": lambda data: decode(data, parse_document(data).encoding),
    "declaration": lambda data: decode(data, turbohtml.parse(data, detect_encoding=True).encoding),
    "detector alone": lambda data: decode(data, detect(b" " * 1024 + data).encoding),
    "charset-normalizer": normalizer_text,
}


def saved_forms(markup, number):
    """The page in UTF-8 and in a legacy encoding of its language, each saved in three ways."""
    is_japanese = len(re.findall("[ぁ-ん]", markup)) > 20
    legacy = ("shift_jis", "euc-jp")[number % 2] if is_japanese else "windows-1252"
    markup = DECLARATION.sub("", markup)
    for true, wrong in (("utf-8", legacy), (legacy, "utf-8")):
        body = markup.encode(CODECS[true], "xmlcharrefreplace")
        # Text that was garbled at its source is UTF-8 again once it is saved as Latin-1.
        if not body.isascii() and (true == "utf-8" or "\ufffd" in decode(body, "utf-8")):
            yield "right declaration", f"<meta charset={true}>".encode() + body, true
            yield "right, one stray byte", f"<meta charset={true}>".encode() + body + b"\xff", true
            kind = "Latin-1" if true == "windows-1252" else "UTF-8 or Japanese"
            yield f"wrong, on {kind}", f"<meta charset={wrong}>".encode() + body, true


def main():
    counts = defaultdict(Counter)
    step = int(sys.argv[2]) if sys.argv[2:] else 1
    for number, path in enumerate(sorted(Path(sys.argv[1]).glob("*/*/page.html"))[::step]):
        for form, data, true in saved_forms(path.read_text("utf-8-sig"), number):
            text = decode(data, true)
            counts[form].update(["all", *(name for name in READERS if READERS[name](data) == text)])
    for form, right in counts.items():
        shares = ", ".join(f"{name} {right[name] / right['all']:.1%}" for name in READERS)
        print(f"{form} ({right['all']:,} files): {shares}")


if __name__ == "__main__":
    main()
