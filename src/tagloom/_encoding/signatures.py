"""The first bytes that give an encoding away."""

_BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}
# An XML declaration gives UTF-16 away too, but unlike a byte-order mark it yields to `encoding=`.
_SIGNATURES = _BYTE_ORDER_MARKS | {b"<\0?\0x\0": "utf-16le", b"\0<\0?\0x": "utf-16be"}


def signed_encoding(opening: bytes, has_label: bool) -> str | None:
    """Its name; "" while more bytes could still make a signature; or None."""
    for signature, name in (_BYTE_ORDER_MARKS if has_label else _SIGNATURES).items():
        if opening.startswith(signature):
            return name
        if signature.startswith(opening):
            return ""
    return None
