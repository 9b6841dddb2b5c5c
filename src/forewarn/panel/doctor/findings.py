"""What looks wrong with a panel. `inspect` prints these findings and `run` repeats them."""

from forewarn.notes import Note
from forewarn.panel.doctor import accounts, sample, shortcuts
from forewarn.panel.panel import Panel

_CHECKS = (
    shortcuts.columns_that_tell,
    shortcuts.missing_values_that_tell,
    shortcuts.row_order_that_tells,
    sample.unrecognised_years,
    sample.misread_label,
    sample.unmatched_events,
    sample.no_firm_leaves,
    sample.matched_sample,
    sample.financial_firms,
    sample.copied_rows,
    accounts.mismatched_scales,
    accounts.broken_identities,
    accounts.unit_jumps,
)


def examine(panel: Panel) -> tuple[Note, ...]:
    """Warnings first: they could change the conclusions. The rest is worth knowing."""
    found = [*check(panel) for check in _CHECKS]
    return tuple(sorted(found, key=lambda note: note.level != "warning"))
