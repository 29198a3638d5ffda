"""Between what an attribute stores and NumPy arrays.

Numbers are stored as they are. Text is stored as places in a list of the distinct texts, and so
is an array attribute, whose texts are the bytes of its arrays.
"""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._core import Storage
from ._errors import InvalidArgumentError, TypeMismatchError
from ._types import Array, real_numbers, whole_numbers


class ValueType(NamedTuple):
    storage: Storage
    size: int
    item_storage: Storage = Storage.float32
    item_size: int = 0  # Above 0 for an array attribute.


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def objects(items: list[Any]) -> Array:
    """One entry for each item, even if the items are lists."""
    array = np.empty(len(items), object)
    for i, item in enumerate(items):
        array[i] = item
    return array


def decoded(stored: bytes, kind: ValueType) -> object:
    if kind.item_size == 0:
        return stored.decode(errors="surrogateescape")
    if kind.item_storage is Storage.string:
        return tuple(_core.Mesh.split_texts(stored))
    numbers = np.frombuffer(stored, kind.item_storage.name)
    return numbers if kind.item_size == 1 else numbers.reshape(-1, kind.item_size)


def encoded(value: Any, kind: ValueType, name: str) -> bytes:
    if kind.item_size == 0:
        if not isinstance(value, str):
            raise TypeMismatchError(f"'{name}' holds text, not {type(value).__name__}")
        return value.encode(errors="surrogateescape")
    if kind.item_storage is Storage.string:
        return _core.Mesh.join_texts([str(item) for item in value])
    numbers = as_stored(value, kind.item_storage, name)
    if numbers.size % kind.item_size != 0:
        raise InvalidArgumentError(f"each item of '{name}' must have {kind.item_size} numbers")
    return numbers.tobytes()


def as_stored(values: Any, storage: Storage, name: str) -> Array:
    """Reals may be rounded, but no whole number is changed."""
    dtype = np.dtype(storage.name)
    if dtype.kind == "f":
        return real_numbers(values, f"the values of '{name}'").astype(dtype, copy=False)
    array = whole_numbers(values, f"the values of '{name}'")
    if array.size > 0 and not np.can_cast(array.dtype, dtype):
        if int(array.min()) < np.iinfo(dtype).min or int(array.max()) > np.iinfo(dtype).max:
            raise InvalidArgumentError(f"the values of '{name}' do not fit its {dtype}")
    return array.astype(dtype, copy=False)


def storage_for(array: Array, name: str) -> Storage:
    """The narrowest that loses nothing."""
    if array.dtype.kind in "UO":
        return Storage.string
    if real_numbers(array, f"the values of '{name}'").dtype.kind == "f":
        return Storage.float32 if array.itemsize <= 4 else Storage.float64
    return Storage.int32 if np.can_cast(array.dtype, np.int32) else Storage.int64


def as_array(values: Any) -> Array:
    """Lists of different lengths become an array of objects."""
    if not isinstance(values, (list, tuple)):
        return np.asarray(values, object if isinstance(values, str) else None)
    if values and isinstance(values[0], str):
        return objects(list(values))
    is_ragged = len({len(each) for each in values if np.ndim(each) > 0}) > 1
    return objects(list(values)) if is_ragged else np.asarray(values)


def type_for(array: Array, name: str, is_tuple: bool) -> ValueType:
    """That of a new attribute. A name that means something to Kiln has its usual type, if the
    values are of that kind."""
    if array.dtype == object and array.size > 0 and not isinstance(array.flat[0], str):
        items = np.asarray(max(array.flat, key=np.size))
        if items.ndim == 0:
            raise TypeMismatchError(f"the values of '{name}' must be all numbers or all text")
        storages = {storage_for(np.asarray(each), name) for each in array.flat if len(each) > 0}
        storage = Storage.float64 if len(storages) > 1 else storage_for(items, name)
        return ValueType(Storage.string, 1, storage, items.shape[1] if items.ndim > 1 else 1)

    storage = storage_for(array, name)
    usual_storage, usual_size = _core.Mesh.standard_type(name) or (storage, 1)
    are_reals = array.dtype.kind == "f"
    if Storage.string not in (storage, usual_storage):
        if usual_storage is Storage.float32 or not are_reals:
            storage = usual_storage
        elif _core.Mesh.standard_type(name):
            storage = Storage.float32
    if array.ndim > 2:
        raise InvalidArgumentError(f"'{name}' needs a row for each element, not the shape "
                                   f"{array.shape}; a matrix is one row, column by column")
    if array.ndim == 1 and (is_tuple or len(array) == usual_size):
        return ValueType(storage, len(array))  # One value, for every element.
    return ValueType(storage, array.shape[1] if array.ndim > 1 else 1)


def spread(array: Array, kind: ValueType, name: str, rows: int) -> Array:
    """To a value for each row, from that or from one value."""
    shape = (rows,) if kind.size == 1 else (rows, kind.size)
    if kind.size == 1 and array.shape == (rows, 1):
        return array[:, 0]
    if array.shape not in (shape, shape[1:], ()):
        raise InvalidArgumentError(f"'{name}' needs values of the shape {shape}, not {array.shape}")
    return np.broadcast_to(array, shape)
