"""From a label to the name of an encoding."""

import codecs
import re

import webencodings

# A meta that could be read as ASCII cannot be telling the truth about these.
_INSTEAD_IN_META = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "windows-1252"}
# The standard's "get an XML encoding".
_XML_DECLARATION = re.compile(
    rb"""<\?xml(?>[^>]*?encoding)[\0- ]*=[\0- ]*(["'])(?P<label>[^\0- >]*?)\1[^>]*>"""
)


class UnknownEncodingError(LookupError, ValueError):
    """An `encoding=` that is not one of the web's."""


def name_in_meta(label: str) -> str | None:
    """The encoding that a meta with this label declares, if any."""
    encoding = webencodings.lookup(label)
    return _INSTEAD_IN_META.get(encoding.name, encoding.name) if encoding else None


def name_in_xml_declaration(opening: bytes) -> str | None:
    """The encoding that an XML declaration at the very start of a page names, if any."""
    match = _XML_DECLARATION.match(opening)
    encoding = webencodings.lookup(match["label"].decode("latin-1")) if match else None
    if encoding is None:
        return None
    return "utf-8" if encoding.name.startswith("utf-16") else str(encoding.name)


def name_given(label: str) -> str:
    """The encoding for a caller's label, which may also be Python's, such as latin-1 or cp932."""
    encoding = webencodings.lookup(label.encode("ascii", "replace").decode())
    if encoding is None:
        encoding = _by_python_name(label)
    if encoding is None:
        raise UnknownEncodingError(
            f"unknown encoding {label!r}; use a label of the WHATWG Encoding standard, "
            "such as 'utf-8', 'windows-1252' or 'shift_jis'"
        )
    return str(encoding.name)


def _by_python_name(label: str) -> webencodings.Encoding | None:
    try:
        name = codecs.lookup(label).name.removesuffix("-sig")
    except (LookupError, ValueError):
        return None
    known = (webencodings.lookup(each) for each in sorted(set(webencodings.LABELS.values())))
    return (
        webencodings.lookup(name.replace("_", "-"))
        or webencodings.lookup(name)
        or next(
            (encoding for encoding in known if encoding and encoding.codec_info.name == name), None
        )
    )
