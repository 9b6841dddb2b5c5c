"""The command that shows what was understood of the data."""

lazy import polars as pl

import forewarn
from forewarn.cli.options import Data, Language, Reading
lazy from forewarn.cli.terminal import say, show_notes, show_table
lazy from forewarn.reports.translation import Translator


def inspect(data: Data, reading: Reading, lang: Language = "en") -> None:
    """Show what was understood of the data, and what looks wrong."""
    found, _ = forewarn.inspect(forewarn.read(*data, **reading)), Translator(lang)
    worded = found.columns.with_columns(pl.col("reason").map_elements(_, pl.String))
    for (source,), columns in worded.group_by("source", maintain_order=True):
        show_table(columns.drop("source"), source)
    say(_("Indicators, with the share of rows where some lack them"), "bold")
    for (family,), indicators in found.indicators.group_by("family", maintain_order=True):
        named = indicators.select("indicator", "coverage").rows()
        shares = (f"{name} {share:.0%}".removesuffix(" 100%") for name, share in named)
        say(f"{family}: {', '.join(shares)}")
    say("")
    show_notes(found.notes, lang)
