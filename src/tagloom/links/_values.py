"""Patterns that the filters still use."""

import re

from tagloom._encoding.content_type import known_charset, media_type, media_types

__all__ = ["IMAGE_CANDIDATE", "REFRESH", "known_charset", "media_type", "media_types"]

_SPACE = r"\t\n\f\r "

# https://html.spec.whatwg.org/#shared-declarative-refresh-steps
REFRESH = re.compile(
    rf"[{_SPACE}]*+[0-9.]++(?=[;,{_SPACE}])[{_SPACE}]*+[;,]?[{_SPACE}]*+"
    rf"(?:[Uu][Rr][Ll][{_SPACE}]*+=[{_SPACE}]*+)?"
    r"""(?:"([^"]*)|'([^']*)|(.*))""",
    re.DOTALL,
)
# https://html.spec.whatwg.org/#parse-a-srcset-attribute
IMAGE_CANDIDATE = re.compile(
    rf"([^,{_SPACE}][^{_SPACE}]*+)(?:(?<=,)|(?:[^,(]++|\([^)]*+\)?)*+)",
)
