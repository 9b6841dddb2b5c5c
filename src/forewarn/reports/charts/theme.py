"""One look for every chart, and its way out as SVG, PNG or PDF."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import altair as alt
import polars as pl
import vl_convert
from markupsafe import Markup

INK, MUTED, RULE, FAINT = "#16202c", "#5d6978", "#c9cfd7", "#eceef1"
RISKIER, SAFER = "#b93a32", "#2a6f9e"
SERIES = ("#17497a", "#d1812b", "#3c917e", "#9b5f9f", "#8b95a1", "#b93a32", "#62a8d8", "#7d6a35")
"""The first is for the chart's subject."""
FONT = "Arial, 'Liberation Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"

_LABELS = {"labelColor": MUTED, "labelFontSize": 11, "titleColor": MUTED, "titleFontSize": 12}
CONFIG: dict[str, Any] = {
    "font": FONT,
    "background": "white",
    "padding": 6,
    "view": {"stroke": None, "continuousWidth": 400, "continuousHeight": 260},
    "axis": _LABELS
    | {"titleFontWeight": "normal", "titlePadding": 8, "labelPadding": 4, "labelLimit": 260}
    | {"gridColor": FAINT, "domainColor": RULE, "tickColor": RULE, "tickSize": 4},
    "axisQuantitative": {"tickCount": 5},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "axisXDiscrete": {"labelAngle": 0},
    "legend": _LABELS
    | {"orient": "top", "titleFontWeight": "normal", "labelLimit": 300, "labelFontSize": 12},
    "header": _LABELS | {"labelColor": INK, "labelFontSize": 12, "titleFontWeight": "normal"},
    "title": {"anchor": "start", "color": INK, "fontSize": 13, "subtitleColor": MUTED},
    "range": {"category": list(SERIES), "diverging": [SAFER, "#d9d4d6", RISKIER]},
    "mark": {"color": SERIES[0], "aria": False},
    "line": {"strokeWidth": 2},
    "text": {"color": INK, "fontSize": 11},
    "rule": {"color": MUTED},
}


def chart(table: pl.DataFrame) -> alt.Chart:
    """Start a chart. Name each field's type, as in `x="pd:Q"`."""
    numeric = table.with_columns(pl.selectors.float().cast(pl.Float64).round_sig_figs(5))
    # Altair validates a dict of values row by row, but takes text as it is.
    return alt.Chart(alt.InlineData(values=numeric.write_json(), format={"type": "json"}))


def series_colours(field: str, names: Sequence[str], title: str | None = None) -> alt.Color:
    """The same colour for the same name in every chart that is given the same `names`."""
    scale = alt.Scale(domain=list(names), range=list(SERIES))
    legend = alt.Legend(columns=4, symbolOpacity=1)
    return alt.Color(f"{field}:N", scale=scale, title=title, legend=legend)


def specification(drawn: alt.TopLevelMixin) -> dict[str, Any]:
    """Validating costs more than drawing, and Vega-Lite rejects a bad chart anyway."""
    return drawn.to_dict(validate=False) | {"config": CONFIG}


def svg(drawn: alt.TopLevelMixin) -> Markup:
    """To go inside a page."""
    spec = specification(drawn)
    image = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    # Every chart numbers its clips and gradients from 1, and a page has one space of ids.
    tag = hashlib.sha256(json.dumps(spec).encode()).hexdigest()[:8]
    return Markup(re.sub(r'(id="|url\(#)(clip|gradient_)', rf"\1c{tag}\2", image))


def save_chart(drawn: alt.TopLevelMixin, path: Path) -> None:
    """As `.svg`, `.png` or `.pdf`."""
    spec = specification(drawn)
    if path.suffix.lower() == ".svg":
        content = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
    elif path.suffix.lower() == ".pdf":
        content = vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])
    else:
        content = vl_convert.vegalite_to_png(spec, scale=3, allowed_base_urls=[])
    path.write_bytes(content)
