"""Early warning of corporate financial distress.

    panel = forewarn.read("statements.csv", events="events.csv")
    forewarn.fit(panel).score(panel)

Names load on first use, so that importing the package costs nothing.
"""

from forewarn.errors import InputError
from forewarn.version import __version__
lazy from forewarn import datasets
lazy from forewarn.forecasting.model import Model
lazy from forewarn.forecasting.model_file import load
lazy from forewarn.panel.panel import Panel
lazy from forewarn.panel.simulation import simulate_market
lazy from forewarn.workflows.inspection import inspect
lazy from forewarn.workflows.modelling import backtest, fit
lazy from forewarn.workflows.panels import read
lazy from forewarn.workflows.running import demo, run
lazy from forewarn.workflows.scoring import score
lazy from forewarn.workflows.studying import study
lazy from forewarn.workflows.validating import validate

__all__ = [
    "InputError",
    "Model",
    "Panel",
    "__version__",
    "backtest",
    "datasets",
    "demo",
    "fit",
    "inspect",
    "load",
    "read",
    "run",
    "score",
    "simulate_market",
    "study",
    "validate",
]
