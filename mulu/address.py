"""Where a server is, and the key to send it."""

import contextlib
import ipaddress
from dataclasses import dataclass, field

import httpx

from mulu.errors import InvalidInput


@dataclass(frozen=True, slots=True)
class Address:
    url: httpx.URL
    api_key: str = field(repr=False)  # empty for none
    socket: str | None = None  # a private server's, which is dialled in place of the URL's host

    @property
    def shown(self) -> str | None:
        """The URL without any password. A private server has none."""
        return None if self.socket else str(self.url.copy_with(userinfo=b""))

    @property
    def is_loopback(self) -> bool:
        with contextlib.suppress(ValueError):
            return ipaddress.ip_address(self.url.host).is_loopback
        return self.url.host == "localhost"


def parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL as error:
        raise InvalidInput(f"The server's URL is malformed: {error}") from error
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InvalidInput("The server's URL must look like http://127.0.0.1:8090.")
    return parsed


def parse_key(api_key: str | None) -> str:
    key = (api_key or "").strip()
    if not key.isprintable():  # the HTTP library's own complaint would quote the key
        raise InvalidInput("The API key holds a line break or another control character.")
    return key
