"""The work on one source, which any process can do: read it, freeze it, stage its files."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from msgspec.structs import replace as changed

from midashi.batch import Failure
from midashi.errors import MidashiError, PageError
from midashi.page import Assets, FolderAssets, Page, parse_page, require_text
from midashi.page.assets import base_url, is_url, join_url
from midashi.page.document import gunzip, read_markup
from midashi.page.encoding import decode, is_garbled
from midashi_workbench.exchange.portable import PortableGold, read_portable_gold
from midashi_workbench.importing.embedding import is_asset
from midashi_workbench.importing.outcomes import joined_notes
from midashi_workbench.importing.sites import (
    declared_site,
    saved_from,
    site_of,
    without_password,
)
from midashi_workbench.importing.snapshot import freeze
from midashi_workbench.importing.sources import Source
from midashi_workbench.store.datasets import PageEntry, PageOrigin, default_split, write_page_files

MISSING_IN_MANIFEST = 5


@dataclass(frozen=True)
class Fetched:
    data: bytes
    url: str
    """What its references are joined to."""
    assets: Assets
    encoding: str | None = None
    """The one that the user names."""
    declared: str | None = None
    """The one in its header."""
    warning: str = ""


Renderer = Callable[[Fetched], bytes]
"""Gives the page's markup in UTF-8, after its scripts have run."""


@dataclass(frozen=True)
class FrozenPage:
    """Its files wait in a scratch folder."""

    folder: Path
    entry: PageEntry
    """Its id is not chosen yet, and its split is only the default."""
    gold: PortableGold | None
    warning: str
    files_used: frozenset[Path]


@dataclass(frozen=True)
class Frameset:
    """It has no text of its own."""

    frames: list[Source]
    unsaved: list[str]


def freeze_source(
    source: Source, folder: Path, encoding: str | None, render: Renderer | None = None
) -> FrozenPage | Frameset | Failure:
    try:
        return _freeze(source, folder, encoding, render)
    except MidashiError as error:
        return Failure(str(error))
    except (RecursionError, MemoryError):
        return Failure("the page is too large or too deeply nested")


def _freeze(
    source: Source, folder: Path, encoding: str | None, render: Renderer | None
) -> FrozenPage | Frameset:
    fetched = replace(_fetch(source), encoding=encoding)
    if render:
        fetched = replace(fetched, data=b"\xef\xbb\xbf" + render(fetched), encoding=None)
    loaded: dict[str, bytes | None] = {}

    def assets(url: str) -> bytes | None:
        if url not in loaded:
            data = fetched.assets(url)
            loaded[url] = data if data is not None and is_asset(url, data) else None
        return loaded[url]

    page = parse_page(
        fetched.data,
        url=fetched.url,
        assets=assets,
        encoding=fetched.encoding,
        declared=fetched.declared,
    )
    used_encoding = page.document.encoding or "utf-8"
    gold = read_portable_gold(source.gold) if source.gold else None
    url = (
        fetched.url
        if is_url(fetched.url)
        else saved_from(decode(fetched.data[:8000], used_encoding))
    )
    url = without_password((gold and gold.url) or url)
    site = (gold and gold.site) or site_of(url) or source.site or declared_site(page.document)
    if page.boxes[0].tag == "frameset" and not gold:
        return _frameset(page, replace(source, site=site), fetched.url)
    if gold:
        gold = gold.completed(page)
    else:
        require_text(page, rendered=bool(render))

    snapshot = freeze(page, fetched.url, assets)
    used = {url: data for url, data in loaded.items() if data is not None}
    paths = (
        {u: source.assets.find(u) for u in used} if isinstance(source.assets, FolderAssets) else {}
    )
    beside = _files_beside(source, used, paths)
    provenance = PageOrigin(
        encoding=used_encoding,
        portable=beside is not None,
        missing_assets=snapshot.missing_assets,
        extra=gold.extra if gold else {},
    )
    write_page_files(
        folder, snapshot.data, fetched.data, zipped(beside) if beside else None, provenance
    )
    entry = PageEntry(
        id="",
        title=page.title[:200],
        site=site or source.guessed_site,
        site_guessed=not site,
        split=default_split(site or source.guessed_site),
        text_sha256=page.text_sha256,
        text_length=len(page.text),
        snapshot_sha256=sha256(snapshot.data).hexdigest(),
        source=source.name,
        url=url,
        size=len(fetched.data),
        missing_count=len(snapshot.missing_assets),
        missing_sheets=snapshot.missing_sheets,
        missing_assets=snapshot.missing_assets[:MISSING_IN_MANIFEST],
    )
    if gold:
        entry = changed(
            entry, category=gold.category, query=gold.query, split=gold.split or entry.split
        )
    garbled = (
        f"its text is garbled as {used_encoding}: import it again with --encoding and --update"
    )
    warning = joined_notes(fetched.warning, garbled * is_garbled(page.text))
    return FrozenPage(folder, entry, gold, warning, frozenset(filter(None, paths.values())))


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _fetch(source: Source) -> Fetched:
    assets = source.assets
    if isinstance(assets, FolderAssets):
        if assets.page.exists() and not assets.page.is_file():
            raise PageError("not a web page: it is no ordinary file")
        return Fetched(read_markup(assets.page), assets.url, assets)
    assert assets
    page = assets.page(source.url)
    return Fetched(gunzip(page.body), page.url, assets, None, page.charset, page.warning)


def _frameset(page: Page, source: Source, url: str) -> Frameset:
    base, assets, frameset = base_url(page.document, url), source.assets, Frameset([], [])
    for frame in page.document.select("frame[src]"):
        address = (frame.attr("src") or "").partition("#")[0].strip()
        if not address or address.lower().startswith(("about:", "javascript:")):
            continue
        url = join_url(base, address)
        name = str(PurePosixPath(source.name).parent / unquote(address))
        if not isinstance(assets, FolderAssets):
            frameset.frames.append(replace(source, name=url, url=url))
        elif path := assets.find(url):
            inner = FolderAssets(path, root=assets.root, strict=assets.strict)
            frameset.frames.append(replace(source, name=name, url=inner.url, assets=inner))
        else:
            frameset.unsaved.append(name)
    return frameset


def _files_beside(
    source: Source, used: dict[str, bytes], paths: dict[str, Path | None]
) -> dict[str, bytes] | None:
    """The assets by their path from the page, or None if some are found only in other ways."""
    assets = source.assets
    if not isinstance(assets, FolderAssets):
        return None if used else {}
    folder = assets.page.parent
    prefix = folder.as_uri() + "/"
    files = {}
    for url, data in used.items():
        name = unquote(url.partition("#")[0].partition("?")[0].removeprefix(prefix))
        if not url.startswith(prefix) or ".." in name or paths[url] != (folder / name).resolve():
            return None
        files[name] = data
    if source.gold:  # A portable page's assets are all its own, used or not.
        for path in (folder / "assets").rglob("*"):
            name = path.relative_to(folder).as_posix()
            if name not in files and (unused := assets(path.as_uri())) is not None:
                files[name] = unused
    return files
