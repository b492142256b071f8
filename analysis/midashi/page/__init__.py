"""Bytes to a `Page`: tree, then styles, then lines. No browser, and no connection."""

from midashi.page.assets import Assets, FolderAssets
from midashi.page.images import image_size
from midashi.page.model import IMAGE, SCREEN_HEIGHT, SCREEN_WIDTH, Box, Line, Page, Run, Style
from midashi.page.reading import parse_page, read_page, require_text

__all__ = [
    "IMAGE",
    "SCREEN_HEIGHT",
    "SCREEN_WIDTH",
    "Assets",
    "Box",
    "FolderAssets",
    "Line",
    "Page",
    "Run",
    "Style",
    "image_size",
    "parse_page",
    "read_page",
    "require_text",
]
