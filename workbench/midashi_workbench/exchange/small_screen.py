"""A page's small-screen rebuild as files."""

import io
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from midashi.errors import MidashiError
from midashi.output.small_screen import SmallPage


def zipped(pages: Sequence[SmallPage]) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for page in pages:
            archive.writestr(page.file, page.html)
    return file.getvalue()


def write_small_pages(pages: Sequence[SmallPage], output: Path) -> None:
    """Into a new ZIP file, or a new or empty folder: an `index.html` is easily someone's work."""
    try:
        if output.is_file() or (output.is_dir() and any(output.iterdir())):
            raise MidashiError(f"{output} is there already. Name a new folder or ZIP file.")
        if output.suffix.lower() == ".zip":
            output.write_bytes(zipped(pages))
            return
        output.mkdir(parents=True, exist_ok=True)
        for page in pages:
            (output / page.file).write_text(page.html, "utf-8")
    except OSError as error:
        raise MidashiError(f"Could not write {output}: {error.strerror}.") from None
