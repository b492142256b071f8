"""Servers on loopback that stand in for the web."""

import socket
import ssl
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread


class Site:
    """`routes` maps a path to a body, to (status, headers, body), or to a function giving one.

    `tls` is a certificate of trustme's. `cookie` is that of the latest request.
    """

    def __init__(self, routes, host="127.0.0.1", tls=None):
        self.routes, self.requests = routes, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append((self.path, self.headers["Host"], time.monotonic()))
                site.cookie = self.headers["Cookie"]
                self.rfile.read(int(self.headers["Content-Length"] or 0))
                answer = site.routes.get(self.path, (404, {}, ""))
                answer = answer() if callable(answer) else answer
                if not isinstance(answer, tuple):
                    kind = "text/css" if self.path.endswith(".css") else "text/html"
                    answer = 200, {"Content-Type": kind} if isinstance(answer, str) else {}, answer
                status, headers, body = answer
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for piece in [body] if isinstance(body, str | bytes) else body:
                        self.wfile.write(piece.encode() if isinstance(piece, str) else piece)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer((host, 0), Handler)
        self.url = f"http://{host}:{self.server.server_port}"
        if tls:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            tls.configure_cert(context)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
            self.url = f"https://localhost:{self.server.server_port}"

    @property
    def paths(self):
        return [path for path, *_ in self.requests]

    def __enter__(self):
        Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()


class Listener:
    """Counts TCP connections, including those on which nothing is ever sent."""

    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.socket.setblocking(False)
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}"
        self._accepted = 0

    @property
    def accepted(self):
        with suppress(BlockingIOError):
            while True:
                self.socket.accept()[0].close()
                self._accepted += 1
        return self._accepted

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()


@contextmanager
def socks_proxy(page):
    """Speaks SOCKS 5, connects nowhere, and answers every request with the page itself."""

    class Handler(StreamRequestHandler):
        def handle(self):
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.0 200 OK\r\n\r\n" + page):
                self.request.recv(4096)
                if page:
                    self.wfile.write(answer)
                else:
                    break

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()
