"""Fetch pages and their assets: politely, within limits, and only from where they may come."""

import socket
import time
from dataclasses import dataclass, field
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import ClassVar, Self

import httpx

from midashi import __version__
from midashi.archives.capture import Capture, Response, is_url
from midashi.errors import PageError
from midashi.page.document import MAX_PAGE_BYTES

MAX_REQUESTS_A_PAGE = 2000
TIMEOUTS_A_PAGE = 10
"""A page with all its assets may take this many times what one response may."""
LONGEST_RETRY_WAIT = 30

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """An IP address on the internet, not of this machine or a private network."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = ip_address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner:
            return is_public(str(inner))
        if ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


class Web:
    """One import's connections, and the responses that its pages share."""

    def __init__(self, folder: Path, public_only: bool, delay: float, timeout: float) -> None:
        self.folder, self.public_only, self.delay, self.timeout = (
            folder,
            public_only,
            delay,
            timeout,
        )
        self._last_page: dict[str, float] = {}
        self._client = httpx.Client(
            headers={"User-Agent": f"Mozilla/5.0 (compatible; Midashi/{__version__})"},
            timeout=timeout,
            # A proxy would look the name up again. And a connection opened for one name must not
            # serve another at the same address, whose certificate was never checked.
            trust_env=not public_only,
            limits=httpx.Limits(max_keepalive_connections=0 if public_only else 20),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def visit(self, url: str) -> "PageRequests":
        """A page on the internet never leads into the user's own network."""
        try:
            private = not self.public_only and not all(map(is_public, _addresses(httpx.URL(url))))
        except (httpx.InvalidURL, ValueError):
            private = False
        return PageRequests(
            self.folder / ("private" if private else "public"), web=self, private=private
        )

    def wait_turn(self, url: str) -> None:
        host = url.split("/")[2] if is_url(url) else ""
        if host in self._last_page:
            time.sleep(max(0, self._last_page[host] + self.delay - time.monotonic()))
        self._last_page[host] = time.monotonic()

    def send(self, url: str, *, private: bool, posted: Response | None = None) -> Response:
        """One exchange, repeated once if the server asks for a pause. It follows no redirect."""
        if not is_url(url):
            raise PageError(f"{url[:80]} is not an http(s) address")
        try:
            reply = self._client.send(self._request(url, private, posted), stream=True)
            pause = reply.headers.get("retry-after", "")
            if (
                reply.status_code in (429, 503)
                and pause.isdecimal()
                and int(pause) <= LONGEST_RETRY_WAIT
            ):
                reply.close()
                time.sleep(int(pause))
                reply = self._client.send(self._request(url, private, posted), stream=True)
            try:
                return self._read(url, reply)
            finally:
                reply.close()
        except httpx.TimeoutException:
            raise _UnreachableError(f"no answer within {self.timeout:g} s") from None
        except httpx.ConnectError as error:
            raise _UnreachableError(f"cannot connect ({error})") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise PageError(f"cannot be fetched ({error})") from None

    def _request(self, url: str, private: bool, posted: Response | None) -> httpx.Request:
        target = httpx.URL(url)
        request = self._client.build_request(
            "POST" if posted else "GET",
            target,
            content=posted.body if posted else None,
            headers={"Content-Type": posted.content_type} if posted else None,
        )
        addresses = [] if private else _addresses(target)
        if not all(map(is_public, addresses)):
            raise _UnreachableError(f"{target.host} is not a public address, so it is not fetched")
        if self.public_only:
            if not addresses:
                raise _UnreachableError(f"there is no host {target.host}")
            # To the address just checked: the name may lead elsewhere the next time it is asked.
            request.url = target.copy_with(host=addresses[0])
            request.extensions["sni_hostname"] = target.raw_host.decode()
            request.headers.pop("cookie", None)
        return request

    def _read(self, url: str, reply: httpx.Response) -> Response:
        if reply.has_redirect_location:
            return Response(url, location=reply.headers["location"])
        if not reply.is_success:
            raise PageError(
                f"the server answered {reply.status_code} {reply.reason_phrase}".strip()
            )
        if "," in reply.headers.get("content-encoding", ""):
            raise PageError("the answer is compressed more than once")
        deadline = time.monotonic() + self.timeout
        body = bytearray()
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > MAX_PAGE_BYTES:
                raise PageError(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
            if time.monotonic() > deadline:
                raise PageError(f"it did not arrive within {self.timeout:g} s")
        return Response(url, bytes(body), reply.headers.get("content-type", ""))


class _UnreachableError(PageError):
    """Nothing else on this host is worth trying for this page."""


@dataclass
class _Spent:
    requests: int = 0
    since: float = field(default_factory=time.monotonic)
    unreachable: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PageRequests(Capture):
    """The requests of one page."""

    live: ClassVar[bool] = True
    web: Web
    private: bool
    spent: _Spent = field(default_factory=_Spent)

    def page(self, url: str) -> Response:
        self.web.wait_turn(url)
        self.spent.since = time.monotonic()
        return self.get(url)

    def request(self, url: str) -> Response:
        response = self.stored(url)
        if response is None:
            self.add(response := self.send(url))
        return response

    def send(self, url: str, posted: Response | None = None) -> Response:
        spent, host = self.spent, "/".join(url.split("/")[:3])
        spent.requests += 1
        late = time.monotonic() - spent.since > TIMEOUTS_A_PAGE * self.web.timeout
        if late or spent.requests > MAX_REQUESTS_A_PAGE:
            raise PageError("the page takes too long or asks for too many files")
        if host in spent.unreachable:
            raise PageError(spent.unreachable[host])
        try:
            return self.web.send(url, private=self.private, posted=posted)
        except _UnreachableError as error:
            spent.unreachable[host] = str(error)
            raise


def _addresses(url: httpx.URL) -> list[str]:
    """IPv4 first. None if the name is unknown here, as it may be behind a proxy."""
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except OSError:
        return []
    return [str(address[0]) for *_, address in sorted(found, key=lambda entry: entry[0])]
