"""Whether a file is what a model was fitted on: the same inputs, scale and population."""

import numpy as np

from forewarn.errors import InputError
from forewarn.forecasting.model import Model
from forewarn.indicators.formulas import Calculator, mentioned_names, needed_formulas
from forewarn.indicators.inputs import Input, level_of
from forewarn.indicators.peers import SHARES
from forewarn.learners.arrays import Floats
from forewarn.notes import Note, warning
from forewarn.panel.history import Rows
from forewarn.panel.panel import Panel

_FEWEST_TO_COMPARE = 20
_LOGS_OF_AMOUNTS = ("size", "revenue_size", "market_size")
_SMALLEST_UNIT_ERROR = np.log(300)
_SMALLEST_PERCENT_ERROR = 30
_UNLIKE_SHARE = 0.25
_QUARTILES = np.searchsorted(SHARES, [0.25, 0.5, 0.75])


def check_match(model: Model, calculator: Calculator, allow: bool = False) -> list[Note]:
    """Warnings. Missing or rescaled inputs change the PDs, so they are errors unless allowed."""
    panel, samples = calculator.panel, _latest_samples(model, calculator)
    faults = [*_missing(model, calculator), *_rescaled(samples), *_other_periods(model, panel)]
    if faults and not allow:
        raise InputError(" ".join([*map(str, faults), "--allow-mismatch scores it all the same."]))
    doubts = [] if faults else [*_blank(model, calculator), *_unlike(samples)]
    return [*faults, *_without_history(model, calculator), *doubts]


def _lacking(model: Model, calculator: Calculator, columns: set[str], rows: Rows) -> str:
    """What is not among `columns` and leaves one of the model's inputs blank in all `rows`."""
    absent, lacking = set(model.provenance.items) - columns, set()
    for one in model.inputs.levels:
        if one.own and one.indicator not in columns:
            lacking.add(one.indicator)
        elif absent and not one.own and np.isnan(level_of(one, calculator)[rows]).all():
            formulas = needed_formulas([one.indicator], model.inputs.formulas)
            lacking |= absent & mentioned_names(formulas)
    return ", ".join(sorted(lacking))


def _missing(model: Model, calculator: Calculator) -> list[Note]:
    statements = calculator.panel.statements
    columns = {*statements.items, *statements.own}
    names = _lacking(model, calculator, columns, np.arange(len(statements.rows)))
    note = warning(
        "The model needs inputs that this data lacks: {names}. Add them (market signals come "
        "from --prices and --index), or name their columns with --map THEIRS=ITEM.",
        names=names,
    )
    return [note] if names else []


def _blank(model: Model, calculator: Calculator) -> list[Note]:
    """No error, since a year without prices, say, is still to be scored."""
    panel = calculator.panel
    rows = panel.history.latest()
    if not panel.is_cross_section:
        rows = rows[panel.years[rows] >= panel.latest_year]
    if len(rows) < _FEWEST_TO_COMPARE:
        return []
    latest = panel.rows[rows]
    filled = {x for x in (*panel.statements.items, *panel.statements.own) if latest[x].count()}
    names = _lacking(model, calculator, filled, rows)
    note = warning(
        "The model uses inputs that are blank in all the latest statements: {names}. "
        "The PDs were made without them, and may be off.",
        names=names,
    )
    return [note] if names else []


def _other_periods(model: Model, panel: Panel) -> list[Note]:
    if model.inputs.window == 1 or model.provenance.quarterly == panel.is_quarterly:
        return []
    if panel.is_quarterly:
        return [warning("The model reads a firm's last few years. Leave out --quarterly.")]
    return [warning("The model reads a firm's last few quarters. Give them, with --quarterly.")]


def _latest_samples(model: Model, calculator: Calculator) -> dict[Input, tuple[Floats, Floats]]:
    """For each indicator, the firms' latest values and the model's last table of quantiles."""
    peers, rows = model.inputs.peers, calculator.panel.history.latest()
    samples: dict[Input, tuple[Floats, Floats]] = {}
    for one in model.inputs.inputs:
        if one.view == "level":
            values = level_of(one, calculator)[rows]
            values, table = (
                values[~np.isnan(values)],
                peers.quantiles[peers.names.index(one.key), -1],
            )
            if len(values) and table[0] < table[-1]:
                samples[one] = values, table
    return samples


def _rescaled(samples: dict[Input, tuple[Floats, Floats]]) -> list[Note]:
    names = [one.indicator for one, sample in samples.items() if _is_rescaled(one, *sample)]
    if not names:
        return []
    note = warning(
        "These inputs are on another scale than the model's: {names}. State the file's units "
        "with --unit, such as --unit thousands or --unit COLUMN=%.",
        names=", ".join(names),
    )
    return [note]


def _is_rescaled(one: Input, values: Floats, table: Floats) -> bool:
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    their_low, their_middle, their_high = table[_QUARTILES]
    if not one.own and one.indicator in _LOGS_OF_AMOUNTS:
        # A handful of firms may really be very large or very small.
        limit = _SMALLEST_UNIT_ERROR * (1 if len(values) >= _FEWEST_TO_COMPARE else 2)
        return one.indicator == "size" and abs(middle - their_middle) > limit
    if len(values) < _FEWEST_TO_COMPARE or low == high or their_low == their_high:
        return False
    with np.errstate(divide="ignore", invalid="ignore"):
        stretch = np.log([(high - low) / (their_high - their_low), abs(middle / their_middle)])
    return bool(np.all(np.abs(stretch) > np.log(_SMALLEST_PERCENT_ERROR)))


def _unlike(samples: dict[Input, tuple[Floats, Floats]]) -> list[Note]:
    """The typical firm here would be in the outer fifths of the model's population."""
    compared = {x: sample for x, sample in samples.items() if len(sample[0]) >= _FEWEST_TO_COMPARE}
    shifted = [
        one.indicator
        for one, (values, table) in compared.items()
        if not np.interp(0.2, SHARES, table) <= np.median(values) <= np.interp(0.8, SHARES, table)
    ]
    if len(shifted) <= _UNLIKE_SHARE * len(compared):
        return []
    note = warning(
        "These firms are unlike those that the model learned from, on {count} of {total} "
        "indicators, such as {names}. Their PDs may be off; `forewarn validate` says more.",
        count=len(shifted),
        total=len(compared),
        names=", ".join(shifted[:5]),
    )
    return [note]


def _without_history(model: Model, calculator: Calculator) -> list[Note]:
    notes, panel, inputs = [], calculator.panel, model.inputs
    looks_back = inputs.window > 1 or any("change" in one.view for one in inputs.inputs)
    if looks_back and not panel.history.position().any():
        notes.append(
            warning(
                "The model uses trends, and this data has one period a firm. Add earlier years."
            )
        )
    from_list = model.provenance.outcome_source != "rule" and panel.outcomes.events is None
    if from_list and Input("past_events") in inputs.inputs:
        notes.append(warning("The model counts a firm's earlier events. Give them with --events."))
    elif from_list and model.provenance.outcome_source == "events" and _some_are_late(panel):
        notes.append(
            warning(
                "Some firms have no statement for {year}. Any that has already failed is ranked "
                "as if it hadn't, unless you give --events.",
                year=panel.last_reported_year,
            )
        )
    return notes


def _some_are_late(panel: Panel) -> bool:
    if panel.is_cross_section:
        return False
    years = panel.years[panel.history.latest()]
    return len(years) > 1 and bool(np.any(years == panel.last_reported_year - 1))
