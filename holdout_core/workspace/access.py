"""Whether a browser is the user's own, or a visitor's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "x-original-", "cf-", "true-client-ip")


@dataclass(frozen=True)
class Server:
    """Streamlit's settings of the same names."""

    address: str | None
    base_url_path: str = ""
    enable_cors: bool = True
    cors_allowed_origins: Sequence[str] = ()
    allowed_hosts: Sequence[str] = ()
    browser_address: str = "localhost"


def is_private(server: Server, headers: Mapping[str, str]) -> bool:
    """True only when nothing in the server's settings or the request points beyond this machine.

    A visitor can forge headers, but not settings, nor the removal of what a proxy adds.
    """
    headers = {name.lower(): value for name, value in headers.items()}
    if server.base_url_path or not server.enable_cors or any(name.startswith(_PROXY_HEADERS) for name in headers):
        return False
    named = [server.browser_address, *server.cors_allowed_origins, *server.allowed_hosts]
    named += [headers[name] for name in ("host", "origin") if name in headers]
    return server.address in _LOOPBACK and all(map(_is_loopback, named))


def _is_loopback(address: str) -> bool:
    try:
        return address in _LOOPBACK or urlsplit(address if "//" in address else f"//{address}").hostname in _LOOPBACK
    except ValueError:
        return False
