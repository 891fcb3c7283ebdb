"""A nonce for each response, in its tags and in its Content-Security-Policy."""

import functools
import re
import secrets
from dataclasses import dataclass
from typing import Any

from tagloom.filters._facts import facts_of
from tagloom.rewrite import Element, Rewriter

STRICT_POLICY = "script-src 'strict-dynamic'; object-src 'none'; base-uri 'self'"

_TAKERS = "script, style, link:is([rel~=modulepreload], [rel~=preload][as=script])"
_ENFORCED = "content-security-policy"
_HEADERS = (_ENFORCED, "content-security-policy-report-only")
_NONCE = re.compile(r"[A-Za-z0-9+/_-]+={0,2}")


def csp_nonce(rewriter: Rewriter, *, selector: str = _TAKERS, policy: str | None = None) -> None:
    """Gives scripts and styles a fresh nonce, which the middleware or the proxy also puts in the
    response's Content-Security-Policy. `policy` is one more to send; without it, a strict one is
    sent if the response has none for scripts.

    Every script that `selector` matches will run, one that an attacker got into the page too. So
    use it on pages whose scripts you all trust, or narrow it to a mark that only you can write.
    """
    if policy is not None and not re.fullmatch(r"[\t\n\r -+\--~]+", policy):
        raise ValueError(f"policy: {policy!r} is not one policy, in ASCII")

    @rewriter.on(selector, templates=True)
    def stamp(element: Element) -> None:
        _stamp(element)

    @rewriter.on(f'meta[http-equiv="{_ENFORCED}" i][content]')
    def admit(meta: Element) -> None:
        meta.attrs["content"] = _admitting(meta.attrs["content"], nonce_in(meta.state))

    facts_of(rewriter).content_securities.append(ContentSecurity(policy))


@dataclass(frozen=True)
class ContentSecurity:
    """The part of `csp_nonce` that is for the headers."""

    policy: str | None

    def applied_to(self, fields: list[tuple[str, str]], state: Any) -> list[tuple[str, str]]:
        nonce = nonce_in(state)
        enforced = ",".join(value for name, value in fields if name.lower() == _ENFORCED)
        if self.policy or not re.search(
            r"(?i)(^|[;,])\s*(script|default)-src\b(?!-attr)", enforced
        ):
            added = " ".join((self.policy or STRICT_POLICY).split())
            fields = [*fields, ("Content-Security-Policy", added)]
        return [
            (name, ",".join(_admitting(policy, nonce) for policy in value.split(",")))
            if name.lower() in _HEADERS
            else (name, value)
            for name, value in fields
        ]


def nonce_in(state: dict[Any, Any]) -> str:
    if "nonce" not in state:
        state["nonce"] = secrets.token_urlsafe(18)
    if not (isinstance(nonce := state["nonce"], str) and _NONCE.fullmatch(nonce)):
        raise ValueError(f"a nonce must be a str of Base64, not {nonce!r}")
    return nonce


def with_nonces(markup: str, rewriter: Rewriter, state: object) -> str:
    """Markup that a stock filter inserts, which `csp_nonce` would not see."""
    if isinstance(state, dict) and ("nonce" in state or facts_of(rewriter).content_securities):
        return _stamper().rewrite(markup, state={"nonce": nonce_in(state)})
    return markup


@functools.cache
def _stamper() -> Rewriter:
    rewriter = Rewriter()
    rewriter.on(_TAKERS, _stamp, templates=True)
    return rewriter


def _stamp(element: Element) -> None:
    element.attrs["nonce"] = nonce_in(element.state)


def _admitting(policy: str, nonce: str) -> str:
    """The policy, with the nonce wherever a script or a style element is judged."""
    directives: dict[str, list[str]] = {}
    for name, *sources in filter(None, map(str.split, policy.split(";"))):
        directives.setdefault(name.lower(), sources)
    source, is_changed = f"'nonce-{nonce}'", False
    for kind in ("script", "style"):
        judges = [name for name in (f"{kind}-src", f"{kind}-src-elem") if name in directives]
        if f"{kind}-src" not in judges and "default-src" in directives:
            judges.append(f"{kind}-src")
        for name in judges:
            sources = directives.get(name, directives.get("default-src", []))
            # A nonce would end 'unsafe-inline', which style attributes need.
            if source not in sources and not (kind == "style" and _allows_inline(sources)):
                directives[name] = [*(each for each in sources if each.lower() != "'none'"), source]
                is_changed = True
    if not is_changed:
        return policy
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())


def _allows_inline(sources: list[str]) -> bool:
    words = " ".join(sources).lower()
    return "'unsafe-inline'" in words and not re.search("'(nonce|sha[0-9]+)-", words)
