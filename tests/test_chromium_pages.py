"""Real pages get the tree that Chromium gives them."""

import base64
import os

import tagloom
from support import each_page

# Chromium decodes the bytes too, so that its decoders check ours.
SERIALIZE = """([bytes, encoding]) => {
    const text = new TextDecoder(encoding).decode(Uint8Array.fromBase64(bytes));
    const page = new DOMParser().parseFromString(text, "text/html");
    return [page.documentElement.outerHTML, page.compatMode == "BackCompat"];
}"""


@each_page()
def test_page_serializes_as_in_chromium(page, tab):
    document = tagloom.parse(page)
    theirs, is_quirky = tab.evaluate(
        SERIALIZE, [base64.b64encode(page).decode(), document.encoding]
    )
    ours = document.root.html
    if ours != theirs:
        # pytest would take minutes to compare whole pages.
        start = max(0, len(os.path.commonprefix([ours, theirs])) - 100)  # noqa: RUF071
        assert ours[start : start + 300] == theirs[start : start + 300]
    assert (document.quirks_mode == "quirks") == is_quirky
