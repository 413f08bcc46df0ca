"""Which workspace a browser may open."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from holdout_core.workspace.home import (
    VISITOR_DAYS,
    Workspace,
    find_visitor,
    owner_key,
    shared_workspace,
    visitor_workspace,
)

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "x-original-", "cf-", "true-client-ip")


@dataclass(frozen=True)
class Keys:
    """What a browser remembers, or a link carries: the owner's key, and a visitor's token."""

    owner: str = ""
    visitor: str = ""


@dataclass(frozen=True)
class Admission:
    workspace: Workspace
    token: str  # empty in the owner's workspace
    keys: Keys  # for the browser to remember
    notice: str = ""

    @property
    def needs_link(self) -> bool:
        """Whether the browser's own keys would lead somewhere else."""
        return bool(self.token) and (self.token != self.keys.visitor or _is_owner(self.keys))


def admit(remembered: Keys, linked: Keys, local: bool) -> Admission:
    """A link's workspace comes first, then the owner's, then the browser's own, which is made if need be.

    A `local` browser may be a lone user who was never given the key, so its workspace does not expire.
    """
    keys, notice = remembered, ""
    if _is_owner(linked):
        keys = replace(keys, owner=linked.owner)
    elif linked.owner:
        notice = "That link's key is not this server's. Use the link in the terminal that started it."

    if find_visitor(linked.visitor):
        workspace, token = visitor_workspace(linked.visitor, keep=local)
        # To forget a workspace that holds studies would be to lose them.
        if token != keys.visitor and not has_own_studies(keys):
            keys = replace(keys, visitor=token)
            notice = "This browser now remembers that link's workspace. Whoever else has the link can open it too."
        return Admission(workspace, token, keys, notice)

    expiry = f"A visitor's work is deleted after {VISITOR_DAYS} days without use."
    if linked.visitor:
        notice = f"That link's workspace is not here. {expiry}"
    if _is_owner(keys):
        return Admission(shared_workspace(), "", keys, notice)
    workspace, token = visitor_workspace(keys.visitor, keep=local)
    if keys.visitor and token != keys.visitor:
        notice = f"This browser's earlier workspace is gone. {expiry}"
    return Admission(workspace, token, replace(keys, visitor=token), notice)


def _is_owner(keys: Keys) -> bool:
    return secrets.compare_digest(keys.owner.encode(errors="replace"), owner_key().encode())


def has_own_studies(keys: Keys) -> bool:
    """Whether a browser has studies in its visitor's workspace."""
    workspace = find_visitor(keys.visitor)
    return workspace is not None and any(workspace.studies.glob("*/study.json"))


@dataclass(frozen=True)
class Server:
    """Streamlit's settings of the same names."""

    address: str | None
    base_url_path: str = ""
    enable_cors: bool = True
    cors_allowed_origins: Sequence[str] = ()
    allowed_hosts: Sequence[str] = ()
    browser_address: str = "localhost"


def is_local(server: Server, headers: Mapping[str, str]) -> bool:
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
