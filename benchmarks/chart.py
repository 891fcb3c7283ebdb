"""The README's bar chart of ratios to the fastest peer."""

import math
from collections.abc import Mapping
from html import escape

# The jobs that it shows, in groups, with their labels.
SHOWN = {
    "Parsing": {
        "tree.parse": "Bytes to a browser's tree",
        "grammar.parse": "Bytes to a grammar's tree",
        "tree.serialize": "Parse and serialize",
        "events.tokens": "Tokens",
        "tree.undeclared": "Legacy pages with no label",
    },
    "Scraping": {
        "tree.select": "Select and read every link",
        "queries.classes": "20 classes and ids",
        "queries.extractor": "20 fields, by an Extractor",
        "queries.title": "Only the title",
        "queries.listing": "Three fields in each row of a shop",
        "xpath.paths": "Ten XPath expressions",
        "xpath.parsel": "The same, as a parsel Selector",
        "adapters.soup": "A Beautiful Soup tree",
        "adapters.lxml": "An lxml tree",
    },
    "Templates": {
        "templates.fmt": "fmt, against djangofmt",
        "templates.check": "check, against djangofmt",
    },
    "Filters": {
        "rewriting.images": "Set an attribute on every image",
        "traffic.drop_scripts": "Drop scripts",
        "traffic.adverts100": "Remove adverts by 100 selectors",
        "links.absolute_urls": "Make every URL absolute",
    },
    "Links": {
        "links.absolute": "Absolute links",
        "links.data": "Links with their text and rel",
        "batch.parquet": "WARC.gz to Parquet",
        "dead_links.lychee": "Dead links, against lychee",
    },
}

_WIDTH, _LABELS, _BARS = 820, 330, 390
_TOP, _BAR, _ROW, _MARGIN = 62, 11, 27, 44
_COLOURS = {"news": "#1f6fb2", "dense": "#e08a1e"}
_OTHER = "#777"


def draw(ratios: Mapping[str, Mapping[str, float]]) -> str:
    """An SVG with a row for each job, and in it a bar for each set of inputs.

    The scale is logarithmic, so that half a peer's speed is as long a bar as twice its speed.
    """
    rows = [
        (group, label, ratios[name])
        for group, jobs in SHOWN.items()
        for name, label in jobs.items()
        if name in ratios
    ]
    logs = [math.log(ratio) for *_, job in rows for ratio in job.values()]
    least, most = min(0, *logs), max(1, *logs)
    scale = _BARS / (most - least)
    peer = _LABELS + _MARGIN - least * scale

    parts = [_text(16, 26, "Times as fast as the fastest peer (log scale)", 'font-weight="bold"')]
    legend = {f"{pages} pages": colour for pages, colour in _COLOURS.items()}
    for number, (inputs, colour) in enumerate({**legend, "other input": _OTHER}.items()):
        x = _LABELS + 100 + 125 * number
        parts += _bar(x, 16, _BAR, colour), _text(x + _BAR + 6, 26, inputs)
    y, last_group = _TOP, None
    for group, label, job in rows:
        if group != last_group:
            parts.append(f'<path d="M16 {y - 3}H{_WIDTH - 16}" stroke="#ddd"/>')
            parts.append(_text(16, y + _BAR + 4, group, 'font-weight="bold"'))
        parts.append(_text(_LABELS - 10, y + _BAR + 4, label, 'text-anchor="end"'))
        for number, (inputs, ratio) in enumerate(job.items()):
            top = y + _BAR * (number + 1 - len(job) / 2)
            parts += _ratio(peer, top, ratio, scale, _COLOURS.get(inputs, _OTHER))
        y, last_group = y + _ROW, group
    parts.append(f'<path d="M{peer:.1f} {_TOP - 6}V{y}" stroke="#222"/>')
    parts.append(_text(peer, _TOP - 11, "peer", 'text-anchor="middle"'))
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + 8}" '
            'font-family="sans-serif" font-size="13" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        )
    )


def _ratio(peer: float, y: float, ratio: float, scale: float, colour: str) -> tuple[str, str]:
    """A bar from the peer's line, which points left for a loss, and its figure."""
    end = peer + math.log(ratio) * scale
    if ratio < 1:
        figure = _text(end - 4, y + 9, f"{ratio:.2f}×", 'font-size="11" text-anchor="end"')
    else:
        figure = _text(end + 4, y + 9, f"{ratio:.1f}×", 'font-size="11"')
    return _bar(min(peer, end), y, abs(end - peer), colour), figure


def _bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{length:.1f}" height="{_BAR - 1}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'
