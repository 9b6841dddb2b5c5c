"""What all scoring parts share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields
from functools import cached_property, partial
from typing import Any
from uuid import uuid4

import numpy as np

from forewarn.learners.arrays import Floats
from forewarn.tasks.parallel import run_in_threads


class Part(ABC):
    """A frozen dataclass of arrays, plain values and other parts, called on `(rows, inputs)`.

    A preparation returns `(rows, columns)` and a scorer `(rows,)` log-odds. Each row's result
    depends on that row alone. Class and field names are the model file's format.
    """

    @abstractmethod
    def __call__(self, X: Floats) -> Floats: ...

    @cached_property
    def fingerprint(self) -> bytes:
        """The same for parts with the same contents, whether fitted apart, copied or loaded."""
        values = (getattr(self, field.name) for field in fields(self))  # type: ignore[arg-type]
        return _fingerprint((type(self).__name__, *values))


def in_blocks(function: Callable[[Floats], Floats], X: Floats, rows: int) -> Floats:
    """`function(X)`, with the working memory of only so many rows for each core."""
    starts = range(0, max(len(X), 1), rows)
    return np.concatenate(run_in_threads([partial(function, X[at : at + rows]) for at in starts]))


def _fingerprint(value: Any) -> bytes:
    match value:
        case Part():
            return value.fingerprint
        case np.ndarray():
            content = f"{value.dtype}{value.shape}".encode() + value.tobytes()
        case tuple():
            content = b"".join(map(_fingerprint, value))
        case None | str() | int() | float() | np.generic():
            content = repr(value).encode()
        case _:
            # Such as a user's estimator, which can't be compared with another.
            content = uuid4().bytes
    return hashlib.sha256(content).digest()
