"""HTTP requests that another thread can end at any moment, even while nothing arrives."""

import socket
import ssl
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any

import httpx2

from agentkit.cancellation import Cancellation, CancelledError

_CONNECT_SECONDS = 10
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _Line:
    """A client that carries one request at a time, so that its socket is known."""

    def __init__(self, host: str) -> None:
        # A proxy must never see the embedded server's key, or any other local one.
        self.client = httpx2.Client(verify=_tls(), trust_env=host not in _LOOPBACK)
        self._socket: socket.socket | None = None
        self._reused = self.hung_up = False

    def send(self, request: httpx2.Request) -> httpx2.Response:
        self._reused = True  # Until `trace` sees a new connection begin.
        try:
            return self.client.send(request, stream=True)
        except (httpx2.RemoteProtocolError, httpx2.ReadError):
            # A server may close an idle connection just as it is used again, which is no fault.
            if self.hung_up or not self._reused:
                raise
            return self.client.send(request, stream=True)

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self._reused = False
        elif event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self.hung_up:
                self.hang_up()

    def hang_up(self) -> None:
        self.hung_up = True
        if self._socket:
            _shut_down(self._socket)


def _shut_down(connection: socket.socket) -> None:
    """Unlike close, this wakes a thread that is blocked in recv."""
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


@contextmanager
def cut_off_after(seconds: float, response: httpx2.Response) -> Iterator[None]:
    """Ends the response's connection if the block is still reading from it by then."""
    connection = response.extensions["network_stream"].get_extra_info("socket")
    timer = threading.Timer(seconds, _shut_down, [connection])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()  # So that it cannot hit the connection's next request.


_idle: defaultdict[bytes, list[_Line]] = defaultdict(list)


@contextmanager
def exchange(
    url: httpx2.URL, key: str | None, body: str | None, timeout: float, cancellation: Cancellation
) -> Iterator[httpx2.Response]:
    """Posts `body`, or gets the address if there is none. Redirects are not followed."""
    idle = _idle[url.netloc]
    try:
        line = idle.pop()
    except IndexError:
        line = _Line(url.host)
    headers = {"Content-Type": "application/json", "User-Agent": "react-playground"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
    request = httpx2.Request(
        "GET" if body is None else "POST",
        url,
        headers=headers,
        content=body,
        extensions={"trace": line.trace, "timeout": limits.as_dict()},
    )
    try:
        with cancellation.interrupting(line.hang_up), closing(line.send(request)) as response:
            yield response
    finally:
        if line.hung_up:
            line.client.close()
            # Whatever the cut connection made of the reply, this is the cause.
            raise CancelledError from None
        idle.append(line)
