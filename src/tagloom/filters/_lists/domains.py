"""Hosts, and the lists of domains to which rules are confined."""

import functools
import re
from typing import Any, NamedTuple

import ada_url

from tagloom._extras import require

_HOST = re.compile(r"(?:https?|wss?)://(?:[^/?#]*@)?(\[[^\]/]*\]|[^/?#:]*)", re.IGNORECASE)
_DOMAIN = re.compile(r"[a-z0-9_.-]+(\.\*)?|\[[0-9a-f:.]+\]")
_LONGEST_HOST = 253  # RFC 1035
_HOSTS_KEPT = 1024


class RuleFault(Exception):
    """Why a rule cannot be applied."""


def host_of(url: str) -> str:
    """Empty unless the URL is one that a browser would fetch from a server."""
    match = _HOST.match(url)
    return match[1].lower().rstrip(".") if match else ""


@functools.lru_cache(maxsize=_HOSTS_KEPT)
def with_parents(host: str) -> tuple[str, ...]:
    labels = host[-_LONGEST_HOST:].split(".")
    return tuple(".".join(labels[first:]) for first in range(len(labels)))


def names_of(host: str) -> list[str]:
    """What rules can call a host, the most exact first: a.b.org, a.b.*, b.org, b.*, org."""
    ending = f".{public_suffixes().publicsuffix(host)}"
    names = []
    for name in with_parents(host):
        names += [name, f"{name.removesuffix(ending)}.*"] if name.endswith(ending) else [name]
    return names


@functools.lru_cache(maxsize=_HOSTS_KEPT)
def party_of(host: str) -> str:
    """The same for hosts that have one owner."""
    is_address = host.startswith("[") or host.rpartition(".")[2].isdigit()
    return host if is_address else public_suffixes().privatesuffix(host) or host


@functools.cache
def public_suffixes() -> Any:
    return require("publicsuffixlist", "lists").PublicSuffixList()


def in_ascii(host: str) -> str:
    return host.lower() if host.isascii() else str(ada_url.idna_to_ascii(host).decode())


class Domains(NamedTuple):
    """Each domain with whether it is included. A rule that includes none is generic."""

    listed: dict[str, bool]
    is_generic: bool

    def cover(self, names: list[str]) -> bool:
        for name in names if self.listed else ():
            if name in self.listed:
                return self.listed[name]
        return self.is_generic


EVERYWHERE = Domains({}, True)


def read_domains(text: str, separator: str) -> Domains:
    listed = {}
    for entry in filter(None, map(str.strip, text.split(separator))):
        if not _DOMAIN.fullmatch(name := in_ascii(entry.removeprefix("~")).rstrip(".")):
            raise RuleFault(f"{entry!r} is not a domain")
        listed[name] = not entry.startswith("~")
    return Domains(listed, not any(listed.values())) if listed else EVERYWHERE
