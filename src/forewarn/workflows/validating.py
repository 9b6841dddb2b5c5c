"""Testing a frozen model against later outcomes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from forewarn.evaluation.validation.battery import DEFAULT_CORRELATION, run_validation
from forewarn.evaluation.validation.lights import Limits
from forewarn.evaluation.validation.validation import Validation
from forewarn.forecasting.model import Model
from forewarn.forecasting.model_file import load
from forewarn.panel.panel import Panel


def validate(
    model: Model | str | Path,
    panel: Panel,
    *,
    limits: Mapping[str, str | Sequence[float]] | None = None,
    correlation: float = DEFAULT_CORRELATION,
    allow_mismatch: bool = False,
    seed: int = 0,
) -> Validation:
    """Discrimination, calibration and stability on the years that the model hasn't seen.

    `limits` replaces those of `Limits`, like `{"psi": (0.1, 0.2)}`. `correlation` is that of the
    firms' assets, for the binomial test that allows for a bad year.
    """
    model = model if isinstance(model, Model) else load(model)
    return run_validation(model, panel, Limits.of(limits or {}), correlation, seed, allow_mismatch)
