"""Where phones can reach this server, which is never where the server calls itself home."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

from cfviz.storage.room import Room

JOIN = "/join"

# Interfaces of containers, virtual machines and VPNs, which a phone in the room is seldom on.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vbox", "vmnet", "vmware", "tun", "utun")


@dataclass(frozen=True)
class Server:
    seen_at: str  # the app's address in the presenter's browser, without a page
    listens_on: str
    port: int
    names: Sequence[str] = ()  # those that it was told to answer to

    def addresses(self) -> list[str]:
        """The app's addresses for phones, the likeliest first, if they can reach it at all.

        >>> Server("https://cfviz.example.edu", "127.0.0.1", 8501).addresses()
        ['https://cfviz.example.edu']
        >>> Server("http://localhost:8501", "127.0.0.1", 8501).addresses()
        []
        """
        seen = urlsplit(self.seen_at)
        if not _is_local(seen.hostname or ""):
            return [f"{seen.scheme}://{seen.netloc.rpartition('@')[2]}{seen.path}"]
        hosts = _network_addresses() if self.listens_everywhere else [self.listens_on]
        direct = [
            f"{seen.scheme or 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"
            for host in hosts
            if not _is_local(host)
        ]
        proxied = [f"https://{n}" for n in self.names if "*" not in n and not _is_local(n)]
        return [origin + seen.path for origin in (*direct, *proxied)]

    @property
    def listens_everywhere(self) -> bool:
        return self.listens_on in ("", "0.0.0.0", "::")

    @property
    def opening_command(self) -> str:
        """It opens no new tab, which would be at another name and so not own the room."""
        return f"cfviz --host 0.0.0.0 --port {self.port} --no-browser"


def join_link(address: str, room: Room) -> str:
    return f"{address}{JOIN}/{room.written_code}"


def _is_local(host: str) -> bool:
    """Whether on a phone the name would mean the phone itself, or nothing."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower().rstrip(".").rpartition(".")[2] in ("", "localhost")
    return address.is_loopback or address.is_unspecified or address.is_link_local


def _network_addresses() -> list[str]:
    up = [name for name, state in psutil.net_if_stats().items() if state.isup]
    up.sort(key=lambda name: name.lower().startswith(_VIRTUAL))
    known = psutil.net_if_addrs()
    return [
        one.address for name in up for one in known.get(name, ()) if one.family == socket.AF_INET
    ]
