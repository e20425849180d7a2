"""Draw a report as an SVG: a panel for each metric, a bar and its interval for each strategy."""

from html import escape

from app.evaluation.report import Report

_COLUMNS = 3
_LABEL, _BAR, _VALUE = 80, 180, 50  # widths within a panel
_ROW, _TITLE, _MARGIN = 20, 40, 20


def draw_chart(report: Report) -> str:
    width, height = _LABEL + _BAR + _VALUE, _TITLE + _ROW * len(report.strategies)
    panels = []
    for n, (metric, title) in enumerate(report.labels.items()):
        x, y = _MARGIN + width * (n % _COLUMNS), _TITLE + height * (n // _COLUMNS)
        panels.append(f'<g transform="translate({x} {y})">{_panel(report, metric, title)}</g>')
    rows = -(-len(panels) // _COLUMNS)
    heading = f"{report.dataset}: {report.questions} questions; means with 95% intervals"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12" '
        f'width="{2 * _MARGIN + _COLUMNS * width}" height="{_TITLE + _MARGIN + rows * height}">\n'
        '<rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="{_MARGIN}" y="28" font-size="16">{escape(heading)}</text>\n'
        + "\n".join(panels)
        + "\n</svg>\n"
    )


def _panel(report: Report, metric: str, title: str) -> str:
    estimates = {name: result.metrics[metric] for name, result in report.strategies.items()}
    best = max(found.mean for found in estimates.values())
    parts = [f'<text y="22" font-weight="bold">{escape(title)}</text>']
    for row, (name, found) in enumerate(estimates.items()):
        y, colour = 32 + _ROW * row, "#2a7f62" if found.mean == best else "#9db4c0"
        low, high = (_LABEL + _BAR * edge for edge in (found.low, found.high))
        parts += [
            f'<text y="{y + 11}">{escape(name)}</text>',
            _bar(y, 1, "#f0f2f4"),
            _bar(y, found.mean, colour),
            f'<path d="M{low:.1f} {y + 7}H{high:.1f}" stroke="#222"/>',
            f'<text x="{_LABEL + _BAR + 6}" y="{y + 11}">{found.mean:.2f}</text>',
        ]
    return "".join(parts)


def _bar(y: int, share: float, colour: str) -> str:
    return f'<rect x="{_LABEL}" y="{y}" width="{_BAR * share:.1f}" height="14" fill="{colour}"/>'
