"""An order and a grouping of rows that owe nothing to how the file was sorted."""

import numpy as np
import polars as pl
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from forewarn.panel.history import Rows
from forewarn.panel.panel import Panel

_FEWEST_TO_TELL_APART = 30
_MOST_CLASSES = 10


def canonical_order(panel: Panel) -> Rows:
    """A panel's rows are sorted already; a cross-section's are sorted by their values."""
    if not panel.is_cross_section:
        return np.arange(len(panel.rows))
    columns = sorted(panel.rows.columns)
    return panel.rows.select(pl.arg_sort_by(columns)).to_series().cast(pl.Int64).to_numpy()


def groups(panel: Panel) -> Rows:
    """Rows that must not be parted share a number: a firm's rows, and copies of one row."""
    if not panel.is_cross_section:
        return panel.history.firm
    copy = _copies(panel)
    if "firm" not in panel.rows.columns:
        return copy
    rows = len(copy)
    # Rows that name no firm are not all one firm.
    named = pl.DataFrame({"firm": panel.rows["firm"].fill_null(""), "copy": copy})
    named = named.with_columns(pl.col("copy") * (pl.col("firm") == ""))
    firm = _numbered(named.to_struct())
    links = coo_array((np.ones(rows), (firm, rows + copy)), shape=(2 * rows, 2 * rows))
    return connected_components(links, directed=False)[1][firm].astype(np.int64)


def _copies(panel: Panel) -> Rows:
    values = panel.rows.select(sorted((*panel.statements.items, *panel.statements.own)))
    copy = _numbered(values.to_struct())
    # On a few ratings or flags, different firms agree; held out together, a class is never taught.
    if copy.max(initial=0) < _FEWEST_TO_TELL_APART and len(copy) > 2 * _FEWEST_TO_TELL_APART:
        is_coarse = (x.dtype == pl.String or x.n_unique() <= _MOST_CLASSES for x in values)
        if all(is_coarse):
            return np.argsort(canonical_order(panel))
    return copy


def _numbered(values: pl.Series) -> Rows:
    return values.rank("dense").cast(pl.Int64).to_numpy() - 1
