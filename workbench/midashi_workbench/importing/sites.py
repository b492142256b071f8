"""Where a page came from. Its site decides its split, so that one design is never in both."""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList
from turbohtml import Document

from midashi.page.assets import is_url

_SAVED_FROM = re.compile(
    r"saved from url=\(\d+\)(https?://\S+)"
    r"|saved with SingleFile\s+url: (https?://\S+)"
    r"|Mirrored from (\S+) by HTTrack"
)
_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?!(?:html?|zip|files|gz)\b)[a-z]{2,}", re.IGNORECASE)


def without_password(url: str) -> str:
    """What may be stored and shown of an address: datasets are made to be shared."""
    return re.sub(r"^(?i:(https?://))[^/?#]*@", r"\1", url)


def site_of(url: str) -> str:
    """The registrable domain: `news.example.co.jp` and `www.example.co.jp` are one site."""
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname
    except ValueError:
        return ""
    return (_public_suffixes().privatesuffix(host) or host) if host else ""


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False)


def saved_from(markup: str) -> str:
    """The address that a browser, SingleFile or HTTrack noted at the top of a saved page."""
    note = _SAVED_FROM.search(markup, 0, 4000)
    if not note:
        return ""
    return note[1] or note[2] or f"http://{note[3]}"


def declared_site(document: Document) -> str:
    """The site that the page says it belongs to."""
    for element in document.select('link[rel="canonical" i], meta[property="og:url"], base'):
        address = element.attr("data-midashi-href") or element.attr("href")
        if is_url(address := address or element.attr("content") or ""):
            return site_of(address)
    return ""


def mirrored_site(folders: Iterable[str]) -> str:
    """The site of a file in a mirror, whose folders are named after hosts."""
    hosts = filter(_HOST.fullmatch, folders)
    return site_of(next(hosts, ""))
