"""Charts as inline SVG. The report's own style sheet colours them, and their text stays text."""

import math
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import pygal
from markupsafe import Markup
from pygal.etree import etree
from pygal.style import Style

from bayes.answers.measuring.curves import Band
from bayes.web.marks import COLOURS

Series = Sequence[tuple[int, Sequence[float | None]]]  # a colour, and a value for each step
Paths = Sequence[tuple[int, Sequence[tuple[float, float]]]]  # a colour, and points
_MOST_NAMES = 6
_PLAIN = {
    "width": 440,
    "height": 230,
    "margin": 8,
    "margin_right": 26,
    "show_legend": False,
    "js": [],
    "css": [],
    "no_prefix": True,
    "truncate_label": -1,
    "show_minor_x_labels": False,
    "max_scale": 5,
    "min_scale": 3,
    "style": Style(label_font_size=12, major_label_font_size=12, title_font_size=12),
}


def _over_steps(chart: Any, steps: Sequence[str], series: Series, title: str) -> Markup:
    chart.x_labels = steps
    chart.x_labels_major = steps[:: math.ceil(len(steps) / min(_MOST_NAMES, 44 // len(steps[0])))]
    for _, values in series:
        chart.add("", list(values))
    return _draw(chart, [colour for colour, _ in series], title)


def _draw(chart: Any, colours: Sequence[int], title: str) -> Markup:
    etree.to_etree()  # not lxml, where that is installed
    svg = chart.render_tree()
    for node in list(svg.iter()):
        # Comments, scripts and the data for pygal's tooltips
        node[:] = [child for child in node if child.tag in ("g", "path", "rect", "circle", "text")]
        for place, colour in enumerate(colours):
            if f"serie-{place}" in node.get("class", "").split():
                node.set("class", f"series s{place} c{colour}")
    svg.attrib = {"viewBox": svg.get("viewBox"), "role": "img", "aria-label": title}
    return Markup(ElementTree.tostring(svg, "unicode"))


def bars(steps: Sequence[str], series: Series, title: str) -> Markup:
    tallest = max(map(sum, zip(*(values for _, values in series), strict=True)))
    rough = max(tallest / 5, 1)
    power = 10 ** int(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    marks = list(range(0, tallest + step, step))
    chart = pygal.StackedBar(**_PLAIN, y_labels=marks, value_formatter="{:,.0f}".format)
    return _over_steps(chart, steps, series, title)


def lines(steps: Sequence[str], series: Series, title: str) -> Markup:
    """Shares from 0 to 1."""
    top = math.ceil(5 * max(value or 0.01 for _, values in series for value in values)) / 5
    marks = [top * quarter / 4 for quarter in range(5)]
    chart = pygal.Line(**_PLAIN, y_labels=marks, value_formatter="{:.0%}".format, dots_size=3)
    return _over_steps(chart, steps, series, title)


def _square(across: str, up: str) -> Any:
    """One share against another."""
    marks, share = [quarter / 4 for quarter in range(5)], "{:.0%}".format
    return pygal.XY(
        **_PLAIN | {"height": 300, "show_minor_x_labels": True},
        x_labels=marks, y_labels=marks, xrange=(0, 1), range=(0, 1), x_title=across, y_title=up,
        value_formatter=share, x_value_formatter=share,
    )  # fmt: skip


def curves(paths: Paths, title: str, across: str, up: str) -> Markup:
    chart = _square(across, up)
    for _, points in paths:
        chart.add("", list(points), show_dots=False)
    return _draw(chart, [colour for colour, _ in paths], title)


def calibration(bands: Sequence[Band], title: str, across: str, up: str) -> Markup:
    """Dots beside the diagonal. A dot grows with its rows, so that a stray one looks slight."""
    chart, most = _square(across, up), max(band.rows for band in bands)
    dots = [
        {"value": (b.confidence, b.accuracy), "node": {"r": f"{8 * (b.rows / most) ** 0.25:.1f}"}}
        for b in bands
    ]
    chart.add("", dots, stroke=False)
    chart.add("", [(0, 0), (1, 1)], show_dots=False)
    return _draw(chart, [0, COLOURS], title)
