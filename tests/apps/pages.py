"""What the Django and the Starlette application both serve, and the filters in front of them."""

import os
from importlib.resources import files

import tagloom
from tagloom.filters import stock

HTMX = (files("django_htmx") / "static/django_htmx/htmx-2.min.js").read_bytes()
POLICY = {"Content-Security-Policy": "default-src 'none'; connect-src 'self'; frame-src 'self'"}
HOME = """<!doctype html><title>Shop</title>
<script data-ours src=/htmx.js></script>
<script data-ours>ran = ["own"]</script>
<script>ran.push("smuggled")</script>
<p class=ad>Buy<p>The colour chart
<button hx-get=/rows hx-target=tbody>More</button><table><tbody></tbody></table>"""
ROWS = "<tr class=ad><td>Buy<tr><td>colour one"
# Browsers draw nothing until they have had a kilobyte.
LOG_START = "<!doctype html><pre>" + " " * 2000 + "colour step 1\n"
LOG_END = "step 2\n"


def may_go_on():
    """The test says so with a file, once the browser has shown the log's first line."""
    return os.path.exists(os.environ["GO_ON"])


def filters():
    rewriter = tagloom.Rewriter()
    stock.drop_elements(rewriter, ".ad")
    stock.replace_text(rewriter, "colour", "color")
    stock.inject(rewriter, "<script>injected = (window.injected || 0) + 1</script>")
    stock.csp_nonce(rewriter, selector="script[data-ours]")
    return rewriter
