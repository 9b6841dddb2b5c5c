"""What was read, dropped and assumed, in a form that reports can translate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Note:
    """`template` is a literal English format string, and the key of its translations."""

    level: Literal["info", "warning"]
    template: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.template.format(**self.values)


def info(template: str, /, **values: str | float) -> Note:
    return Note("info", template, values)


def warning(template: str, /, **values: str | float) -> Note:
    return Note("warning", template, values)


def listed(names: Iterable[object], most: int = 8) -> str:
    shown = [" ".join(str(name).split()) for name in names]
    return ", ".join(shown[:most]) + (f", ... ({len(shown)})" if len(shown) > most else "")
