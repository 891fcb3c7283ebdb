"""The README's bar chart of ratios to the fastest peer."""

from collections.abc import Mapping
from html import escape

_WIDTH, _LABELS, _BARS = 820, 370, 390
_TOP, _BAR, _GAP = 64, 16, 12
_COLOURS = ("#1f6fb2", "#e08a1e")


def draw(ratios: Mapping[str, Mapping[str, float]]) -> str:
    """An SVG with a group of bars for each job, and in it a bar for each set of pages."""
    scale = _BARS / max(1.0, *(ratio for job in ratios.values() for ratio in job.values()))
    colours = dict(zip(next(iter(ratios.values())), _COLOURS, strict=False))
    parts = [_text(16, 26, "Times as fast as the fastest peer", 'font-weight="bold"')]
    for number, (pages, colour) in enumerate(colours.items()):
        x = _LABELS + 130 * number
        parts += _bar(x, 14, _BAR, colour), _text(x + _BAR + 6, 26, f"{pages} pages")
    y = _TOP
    for title, job in ratios.items():
        label = title[0].upper() + title[1:]
        parts.append(_text(_LABELS - 10, y + _BAR * len(job) / 2 + 4, label, 'text-anchor="end"'))
        for pages, ratio in job.items():
            parts.append(_bar(_LABELS, y, ratio * scale, colours[pages]))
            parts.append(_text(_LABELS + ratio * scale + 6, y + 12, f"{ratio:.1f}×"))
            y += _BAR
        y += _GAP
    peer = _LABELS + scale
    parts.append(f'<path d="M{peer:.1f} {_TOP - 6}V{y}" stroke="#222" stroke-dasharray="3"/>')
    parts.append(_text(peer, _TOP - 11, "peer", 'text-anchor="middle"'))
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + _GAP}" '
            'font-family="sans-serif" font-size="13" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        )
    )


def _bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{length:.1f}" height="{_BAR - 2}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'
