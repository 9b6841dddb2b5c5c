"""JAX, set up for many small fits: one thread, compiled code kept on disk, parts as pytrees."""

import os
from dataclasses import fields
from functools import cache
from threading import Lock

import jax
from platformdirs import user_cache_path

from forewarn.learners.parts.network import (
    Array,
    Dense,
    FeedForward,
    LstmLayer,
    Recurrent,
    products,
)

_STRUCTURE = ("activation", "window")
# XLA reads these once, as it starts. Threads slow products this small, and would split their sums
# differently from a worker's. A GPU's memory is left for the workers to share.
_SETTINGS = {"NPROC": "1", "PJRT_NPROC": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
_STARTING = Lock()

for _part in (Dense, FeedForward, LstmLayer, Recurrent):
    _names = [field.name for field in fields(_part)]
    jax.tree_util.register_dataclass(
        _part,
        data_fields=[name for name in _names if name not in _STRUCTURE],
        meta_fields=[name for name in _names if name in _STRUCTURE],
    )


def _pull_back(given: tuple[Array, Array], slopes: Array) -> tuple[Array, Array]:
    """XLA's fast CPU kernel takes no transposed left side, so transpose once for all the slopes."""
    values, matrices = given
    transposed = jax.lax.optimization_barrier(values.T)
    by_values = sum(slope @ matrix.T for slope, matrix in zip(slopes, matrices, strict=True))
    return by_values, tuple(transposed @ slope for slope in slopes)


_multiply = products.dispatch(object)
_traced_products = jax.custom_vjp(_multiply)
_traced_products.defvjp(lambda *given: (_multiply(*given), given), _pull_back)
products.register(jax.core.Tracer, _traced_products)


@cache
def start() -> str:
    """Start JAX unless the user already has, and name its backend."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(user_cache_path("forewarn") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    with _STARTING:
        unset = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
        os.environ.update(unset)
        try:
            return jax.default_backend()
        finally:
            for name in unset:
                del os.environ[name]
