"""An explanation as a page or a picture, and a what-if as part of a page."""

from pathlib import Path
from typing import Any

from forewarn.errors import InputError
from forewarn.reports.charts import shapley
from forewarn.reports.charts.theme import save_chart, svg
from forewarn.reports.pages import write_page
from forewarn.reports.translation import Translator
from forewarn.tasks.atomic import staged_file, staged_folder
lazy from forewarn.forecasting.explanations.explanation import Explanation
lazy from forewarn.forecasting.what_if import WhatIf

_PICTURES = (".svg", ".png", ".pdf")
_DEPENDENCE_PLOTS = 4


def write_explanation(
    explanation: Explanation, path: str | Path, lang: str = "en", what_if: WhatIf | None = None
) -> None:
    """`.html` is a page, and a path with no suffix a folder of that page and each plot as SVG.

    `.svg`, `.png` or `.pdf` is one plot: the waterfall of one firm, or the summary of many.
    """
    path, _ = Path(path), Translator(lang)
    suffix, plots = path.suffix.lower(), plots_of(explanation, _)
    if suffix in _PICTURES:
        with staged_file(path) as staged:
            save_chart(next(iter(plots.values())), staged)
        return
    if suffix not in (".html", ""):
        raise InputError(f"{path.name} should end in .html, .svg, .png or .pdf, or be a folder.")
    images = {name: svg(plot) for name, plot in plots.items()}
    context = {"explanation": explanation, "images": images, "what_if": what_if}
    with staged_folder(path.parent if suffix else path) as stage:
        page = stage / (path.name if suffix else "explanation.html")
        write_page(page, "explanation.html", lang, styles=["report.css"], **context)
        for name, image in ({} if suffix else images).items():
            (stage / f"{name}.svg").write_text(image, encoding="utf-8")


def plots_of(explanation: Explanation, _: Translator) -> dict[str, Any]:
    if len(explanation.base) == 1:
        return {
            "waterfall": shapley.waterfall(explanation, _),
            "force": shapley.force(explanation, _),
        }
    players = shapley.graded_players(explanation, _DEPENDENCE_PLOTS)
    return {"summary": shapley.summary(explanation, _)} | {
        f"dependence-{number}": shapley.dependence(explanation, player, _)
        for number, player in enumerate(players, 1)
    }
