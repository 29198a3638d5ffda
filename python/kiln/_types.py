"""Types that several modules name, and arrays as the extension wants them."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidArgumentError, TypeMismatchError

Array = NDArray[Any]
StrPath = str | os.PathLike[str]
Progress = Callable[[float], object]
"""Hears the finished fraction of a long call. If it returns False, the call is cancelled."""


def path_text(path: StrPath) -> str:
    text = os.fsdecode(path)
    if "\0" in text:
        raise InvalidArgumentError("a path cannot have a null character")
    return text


def real_numbers(values: ArrayLike, what: str) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        raise TypeMismatchError(f"{what} must be numbers, not {array.dtype}")
    return array


def whole_numbers(values: ArrayLike, what: str) -> Array:
    """Reals will do if they are whole."""
    array = real_numbers(values, what)
    if array.dtype.kind == "f":
        if not np.all((array == np.floor(array)) & (np.abs(array, dtype=float) < 2.0**63)):
            raise TypeMismatchError(f"{what} must be whole numbers")
        return array.astype(np.int64)
    return array


def vectors(values: ArrayLike, what: str) -> NDArray[np.float32]:
    """One vector or a list of them, as a list."""
    array = real_numbers(values, what)
    if array.size > 0 and (array.ndim not in (1, 2) or array.shape[-1] != 3):
        raise InvalidArgumentError(f"{what} must have the shape (n, 3) or (3,), not {array.shape}")
    return np.require(array, np.float32, "A").reshape(-1, 3)


def matrix(values: ArrayLike) -> NDArray[np.float32]:
    array = real_numbers(values, "a transform")
    if array.shape != (4, 4) or not np.array_equal(array[3], (0, 0, 0, 1)):
        raise InvalidArgumentError(
            "a transform must be a 4 × 4 matrix, with its move in the last column")
    return array.astype(np.float32)
