"""An element's attributes in a snapshot: all that shape the page, none that run or fetch."""

import re

from midashi.page import SCREEN_WIDTH
from midashi_workbench.importing.css import KEPT_ASIDE, NOTHING, freeze_css
from midashi_workbench.importing.embedding import Embedder

INERT_LINK = "#inert"
"""Keeps a link a link. No element has this id, so a click goes nowhere."""
ABSENT = "data-midashi-absent"
"""On an element whose content is missing or cannot be shown."""

_DROPPED = frozenset(
    "href xlink:href src srcset imagesrcset poster background data srcdoc action formaction ping "
    "attributionsrc codebase archive code lowsrc dynsrc manifest xml:base http-equiv charset "
    "target formtarget download attributename autofocus contenteditable crossorigin integrity "
    "nonce loading formmethod shadowrootmode".split()
)
_CSS = frozenset(
    "style fill stroke filter mask clip-path cursor marker-start marker-mid marker-end".split()
)
_NEVER_SHOWN = frozenset("iframe frame embed object applet video audio canvas".split())
_LANGUAGE = ("http-equiv", "content-language")
_PLAIN_NAME = re.compile(r"(?!on)[\w:.-]+")
_SRCSET = re.compile(r"[\s,]*+(\S+?)(?:,+(?:\s|$)|\s++(\d*+)[^,]*+|$)")
_CLEAR_PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw=="


def frozen_attributes(
    tag: str, authored: dict[str, str], base: str, embedder: Embedder
) -> dict[str, str]:
    frozen = {}
    for name, value in authored.items():
        if name in _CSS and ("(" in value or "\\" in value):
            frozen[name] = freeze_css(value, base, embedder)
        elif (name not in _DROPPED and _PLAIN_NAME.fullmatch(name)) or (
            name,
            value.lower(),
        ) == _LANGUAGE:
            frozen[name] = value
        # SingleFile marks the images that it left out with an empty `data:` URL, and hides those.
        elif name in KEPT_ASIDE and (
            not value.startswith("data:") or (value == NOTHING and ABSENT not in authored)
        ):
            aside = f"data-midashi-{name}"
            frozen[aside] = authored.get(aside, value)

    def embed(name: str, address: str, css_property: str = "content") -> bool:
        url, shared = embedder.attribute_image(address, base, css_property)
        frozen[name] = url or _CLEAR_PIXEL
        if shared:
            frozen[f"data-midashi-{css_property}"] = shared
        return url != NOTHING

    if tag == "img" or (tag in ("input", "image") and "src" in authored):
        addresses = _image_addresses(authored)
        if not any(embed("src", address) for address in addresses):
            frozen[ABSENT] = ""
    elif tag in _NEVER_SHOWN:
        frozen[ABSENT] = ""
        if "poster" in authored:
            embed("poster", authored["poster"])
    elif tag == "form":
        frozen["method"] = "dialog"  # Outside a dialog, sending it does nothing.
    elif tag == "details":
        frozen.pop("name", None)  # Of those that share a name, only one could be open.
        frozen["open"] = ""
    if authored.get("background"):
        embed("background", authored["background"], "background-image")
    for name in ("href", "xlink:href"):
        if name not in authored or tag in ("link", "base", "script"):
            continue
        if authored[name].startswith("#"):
            frozen[name] = authored[name]
        elif tag in ("image", "feimage"):
            frozen[name] = embedder.whole_file(authored[name], base)
        else:
            frozen[name] = INERT_LINK
    return frozen


def _image_addresses(authored: dict[str, str]) -> list[str]:
    """`src` first, as savers rewrite it; then `srcset`, nearest to the screen's width first."""
    candidates = _SRCSET.findall(authored.get("srcset", ""))
    candidates.sort(key=lambda candidate: abs(int(candidate[1][:6] or 1) - SCREEN_WIDTH))
    src = [authored["src"]] if "src" in authored else []
    return src + [address for address, _ in candidates]
