"""What stock filters and rule files tell the middleware and the proxy about a Rewriter."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagloom.filters._lists import FilterList
    from tagloom.filters._nonces import ContentSecurity
    from tagloom.rewrite import Rewriter


@dataclass
class Facts:
    # Whether a rule file made it of stock filters alone, so that the files say all that it does.
    is_declared: bool = False
    digests: list[str] = field(default_factory=list)  # of the files that its filters have read
    content_securities: list[ContentSecurity] = field(default_factory=list)
    filter_lists: list[FilterList] = field(default_factory=list)


def facts_of(rewriter: Rewriter) -> Facts:
    facts: Facts = rewriter._notes.get("facts") or rewriter._notes.setdefault("facts", Facts())
    return facts


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
