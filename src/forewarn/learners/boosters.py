"""LightGBM and XGBoost, loaded when first used."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Literal

from forewarn.errors import InputError


def load_booster(name: Literal["lightgbm", "xgboost"]) -> ModuleType:
    """Neither wheel brings its OpenMP runtime everywhere, and their own errors bury that."""
    try:
        return import_module(name)
    except (OSError, ValueError) as error:
        remedy = {
            "darwin": "Run `brew install libomp`.",
            "win32": "Install Microsoft's Visual C++ Redistributable.",
        }.get(sys.platform, "Install your system's package libgomp.")
        raise InputError(
            f"{name} could not be loaded, most often for lack of OpenMP. {remedy}"
        ) from error
