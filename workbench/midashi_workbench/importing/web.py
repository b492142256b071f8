"""Fetch pages and their assets: politely, within limits, and only from where they may come."""

import re
import socket
import time
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import ClassVar

import httpx
from socksio import SOCKSError

from midashi import __version__
from midashi.archives.bodies import check_size
from midashi.archives.capture import Capture, Response
from midashi.errors import PageError
from midashi.page.assets import is_url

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


@dataclass
class Web:
    """One import's connections, and the responses that its pages share."""

    folder: Path
    resources: ExitStack
    public_only: bool
    delay: float
    timeout: float
    _last_page: dict[str, float] = field(default_factory=dict)

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {
            "User-Agent": f"Mozilla/5.0 (compatible; Midashi/{__version__})",
            "Accept-Encoding": "gzip, deflate, br, zstd",
        }
        try:  # With a transport of its own, a client uses no proxy.
            transport = _PublicTransport() if self.public_only else None
            client = httpx.Client(headers=headers, timeout=self.timeout, transport=transport)
        except (ValueError, ImportError, OSError, httpx.InvalidURL) as error:
            raise PageError(
                f"the environment's proxy or certificate settings cannot be used ({error}). "
                "A proxy's address starts with http://, https:// or socks5://"
            ) from None
        return self.resources.enter_context(client)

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
            with self._exchange(url, private, posted) as reply:
                pause = _asked_pause(reply)
                if pause is None or pause > LONGEST_RETRY_WAIT:
                    return self._read(url, reply)
            time.sleep(pause)
            with self._exchange(url, private, posted) as reply:
                return self._read(url, reply)
        except httpx.TimeoutException:
            raise _UnreachableError(f"no answer within {self.timeout:g} s") from None
        except (httpx.ConnectError, httpx.ProxyError, SOCKSError) as error:
            raise _UnreachableError(f"cannot connect ({error})") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise PageError(f"cannot be fetched ({error})") from None

    def _exchange(
        self, url: str, private: bool, posted: Response | None
    ) -> AbstractContextManager[httpx.Response]:
        if not private:
            _public_addresses(httpx.URL(url))
        if not posted:
            return self._client.stream("GET", url)
        headers = {"Content-Type": posted.content_type}
        return self._client.stream("POST", url, content=posted.body, headers=headers)

    def _read(self, url: str, reply: httpx.Response) -> Response:
        if reply.has_redirect_location:
            return Response(url, location=reply.headers["location"])
        if not reply.is_success:
            answer = f"the server answered {reply.status_code} {reply.reason_phrase}".strip()
            pause = _asked_pause(reply)
            raise PageError(f"{answer}, and asks to wait {pause:,.0f} s" if pause else answer)
        deadline = time.monotonic() + self.timeout
        body = bytearray()
        for chunk in reply.iter_raw():
            body += chunk
            check_size(len(body))
            if time.monotonic() > deadline:
                raise PageError(f"it did not arrive within {self.timeout:g} s")
        response = Response(url, content_type=reply.headers.get("content-type", ""))
        return response.with_body(bytes(body), reply.headers.get("content-encoding", ""))


class _PublicTransport(httpx.HTTPTransport):
    """Connects to the very address that it has checked: a name may lead elsewhere the next time."""

    def __init__(self) -> None:
        # A connection opened for one name must not serve another, whose certificate is unchecked.
        super().__init__(limits=httpx.Limits(max_keepalive_connections=0))

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        addresses = _public_addresses(request.url)
        if not addresses:
            raise _UnreachableError(f"there is no host {request.url.host}")
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=addresses[0]),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
        )
        return super().handle_request(pinned)


class _UnreachableError(PageError):
    """Nothing else on this host is worth trying for this page."""


def _asked_pause(reply: httpx.Response) -> float | None:
    """In seconds. A date is counted from the server's own clock."""
    if reply.status_code not in (429, 503):
        return None
    asked = reply.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", asked):
        return float(asked)
    until, now = parsedate_tz(asked), parsedate_tz(reply.headers.get("date", ""))
    return until and max(0, mktime_tz(until) - (mktime_tz(now) if now else time.time()))


@dataclass
class _PageBudget:
    requests: int = 0
    since: float = field(default_factory=time.monotonic)
    unreachable: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PageRequests(Capture):
    """The requests of one page."""

    live: ClassVar[bool] = True
    web: Web
    private: bool
    spent: _PageBudget = field(default_factory=_PageBudget)

    def page(self, url: str) -> Response:
        self.web.wait_turn(url)
        self.spent.since = time.monotonic()
        return self.get(url)

    def request(self, url: str) -> Response:
        """A redirect is asked for each time: it may set a cookie, and then lead back."""
        if stored := self.stored(url):
            return stored
        if not (response := self.send(url)).location:
            self.add(response)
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


def _public_addresses(url: httpx.URL) -> list[str]:
    addresses = _addresses(url)
    if not all(map(is_public, addresses)):
        raise _UnreachableError(f"{url.host} is not a public address, so it is not fetched")
    return addresses


def _addresses(url: httpx.URL) -> list[str]:
    """IPv4 first. None if the name is unknown here, as it may be behind a proxy."""
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except OSError:
        return []
    return [str(address[0]) for *_, address in sorted(found, key=lambda entry: entry[0])]
