"""Arrays of vectors, of shape (..., runs, dimension)."""

from math import prod

import numpy as np

from ..numeric.floats import Array, aligned

__all__ = ["Array", "clipped", "empty", "inner"]


def empty(*shape: int) -> Array:
    """Runs are adjacent in memory, so that NumPy's inner loops are long even in dimension 2."""
    return aligned(prod(shape)).reshape(*shape[:-2], shape[-1], shape[-2]).swapaxes(-1, -2)


def inner(u: Array, v: Array) -> Array:
    return np.einsum("...i,...i->...", u, v)


def clipped(vector: Array, length: float) -> Array:
    return vector * (length / np.maximum(length, np.sqrt(inner(vector, vector))))[..., None]
