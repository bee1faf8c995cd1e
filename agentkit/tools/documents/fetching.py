"""Fetching a web page, within limits and never from a private address."""

import ipaddress
import os
import socket

import httpx2

from agentkit.cancellation import Cancellation
from agentkit.errors import InputError, ToolError
from agentkit.tools.documents import reading
from agentkit.tools.documents.storage import Passage
from agentkit.tools.waiting import within

MAX_PAGE_BYTES = 10_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 5
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_MEDIA_TYPES = {kind: kind for kind in reading.FILE_TYPES.values()} | {
    "application/xhtml+xml": reading.HTML,
    "text/markdown": reading.TEXT,
}


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := inner or ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def read_page(url: str, cancellation: Cancellation) -> list[Passage]:
    try:
        address = httpx2.URL(url if "://" in url else f"https://{url}")
        if address.userinfo:
            raise InputError("An address with a user name or password cannot be indexed.")
        page = within(MAX_SECONDS, lambda own: _follow(address, own), cancellation)
    except (ToolError, httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        raise InputError(f"{url} could not be fetched. {error}") from None
    return reading.read_passages(url, *page)


def _follow(url: httpx2.URL, cancellation: Cancellation) -> tuple[bytes, str, str | None]:
    for _ in range(MAX_REDIRECTS + 1):
        # A transport of its own keeps proxies out: one would look the name up a second time.
        with httpx2.Client(transport=httpx2.HTTPTransport(), timeout=MAX_SECONDS) as client:
            response = _open(client, url)
            if not response.has_redirect_location:
                return _content(response, cancellation)
            url = url.join(response.headers["Location"])
    raise ToolError(f"It redirects more than {MAX_REDIRECTS} times.")


def _open(client: httpx2.Client, url: httpx2.URL) -> httpx2.Response:
    """Connects to the very address that was checked, whatever DNS would answer next."""

    def send(address: str) -> httpx2.Response:
        request = client.build_request(
            "GET",
            url.copy_with(host=address),
            headers={"Host": url.netloc.decode(), "User-Agent": "ReActPlayground"},
            extensions={"sni_hostname": url.raw_host.decode()},
        )
        return client.send(request, stream=True)

    *others, last = _checked_addresses(url)
    for address in others:
        try:
            return send(address)
        except httpx2.ConnectError:
            continue
    return send(last)


def _checked_addresses(url: httpx2.URL) -> list[str]:
    if url.scheme not in ("http", "https") or not url.host:
        raise ToolError("Only http and https addresses can be indexed.")
    answers = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    if os.environ.get("AGENTKIT_ALLOW_PRIVATE_URLS") != "1" and not all(map(is_public, addresses)):
        raise ToolError(
            f"{url.host} is a private address. "
            "The operator can allow those with AGENTKIT_ALLOW_PRIVATE_URLS=1."
        )
    return addresses


def _content(
    response: httpx2.Response, cancellation: Cancellation
) -> tuple[bytes, str, str | None]:
    if not response.is_success:
        raise ToolError(f"The server answered HTTP {response.status_code}.")
    stated = response.headers.get("Content-Type", reading.HTML).partition(";")[0].strip().lower()
    if stated not in _MEDIA_TYPES:
        raise ToolError(f"It is {stated}, and only HTML, PDF, Markdown and text can be indexed.")
    content = bytearray()
    for chunk in response.iter_bytes():
        cancellation.check()
        content += chunk
        if len(content) > MAX_PAGE_BYTES:
            raise ToolError(f"It is larger than {MAX_PAGE_BYTES // 10**6} MB.")
    return bytes(content), _MEDIA_TYPES[stated], response.charset_encoding
