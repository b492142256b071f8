"""What a page says about its images. Image files are never opened."""

import re

from midashi.page.model import Box

_PIXELS = re.compile(r"\s*+(\d{1,9}+(?:\.\d++)?+)(?![%\d])", re.ASCII)


def image_size(box: Box) -> tuple[float | None, float | None]:
    """The declared width and height in px, from CSS or else attributes; None where unknown."""
    style = box.style
    return (
        _attribute(box, "width") if style.width is None else style.width,
        _attribute(box, "height") if style.height is None else style.height,
    )


def image_source(box: Box) -> str:
    """The address of the picture that is drawn: in a snapshot, a `data:` URL."""
    return box.style.content_url or box.element.attr("src") or ""


def is_icon(box: Box) -> bool:
    """Declared smaller than 40×20 (§5.2)."""
    width, height = image_size(box)
    return (width is not None and width < 40) or (height is not None and height < 20)


def _attribute(box: Box, name: str) -> float | None:
    pixels = _PIXELS.match(box.element.attr(name) or "")
    return float(pixels[1]) if pixels else None
