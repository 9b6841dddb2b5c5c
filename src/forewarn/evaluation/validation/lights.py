"""Traffic lights, and the limits at which they change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from forewarn.errors import InputError

LIGHTS = ("green", "amber", "red")
_LOWER_IS_WORSE = ("p_value", "auc")


@dataclass(frozen=True)
class Result:
    test: str
    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    light: str | None = None


@dataclass(frozen=True)
class Limits:
    """Each is the limit for amber, then for red."""

    p_value: tuple[float, float] = (0.05, 0.01)
    auc: tuple[float, float] = (0.7, 0.6)
    psi: tuple[float, float] = (0.10, 0.25)
    concentration: tuple[float, float] = (0.5, 0.7)

    @classmethod
    def of(cls, given: Mapping[str, str | Sequence[float]]) -> Self:
        """From pairs such as `{"psi": "0.1,0.2"}` or `{"auc": (0.8, 0.7)}`."""
        known = [field.name for field in fields(cls)]
        pairs = {name.replace("-", "_"): pair for name, pair in given.items()}
        if unknown := sorted(set(pairs) - set(known)):
            raise InputError(f"There is no limit {unknown[0]!r}. Known: {', '.join(known)}.")
        return cls(**{name: _pair(name, pair) for name, pair in pairs.items()})

    def __post_init__(self) -> None:
        for name, (amber, red) in vars(self).items():
            ordered = (0, red, amber, 1) if name in _LOWER_IS_WORSE else (0, amber, red)
            if not np.all(np.diff(ordered) >= 0):
                usual = ",".join(map(str, getattr(type(self), name)))
                raise InputError(
                    f"The limits of {name} are amber then red, like {name}={usual}, "
                    f"not {amber:g},{red:g}."
                )

    def light(self, name: str, value: float | None) -> str | None:
        if value is None or np.isnan(value):
            return None
        sign = -1 if name in _LOWER_IS_WORSE else 1
        return LIGHTS[sum(bool(sign * value > sign * limit) for limit in getattr(self, name))]


def _pair(name: str, given: str | Sequence[float]) -> tuple[float, float]:
    try:
        amber, red = map(float, given.split(",") if isinstance(given, str) else given)
    except ValueError, TypeError:
        raise InputError(f"The limit {name} is two numbers, amber,red, not {given!r}.") from None
    return amber, red
