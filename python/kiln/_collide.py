"""Meshes and simple shapes against one another. Touching counts."""

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _types
from ._detail import Detail
from ._errors import InvalidArgumentError
from ._rays import snapshot_of
from ._snapshot import Snapshot

Numbers = NDArray[np.int64]


class Sphere(NamedTuple):
    centre: ArrayLike
    radius: float


class Capsule(NamedTuple):
    """All that is within `radius` of a segment."""

    start: ArrayLike
    end: ArrayLike
    radius: float


class Box(NamedTuple):
    """Its size is from side to side, and its rotation a quaternion: x, y, z, w."""

    centre: ArrayLike
    size: ArrayLike
    rotation: ArrayLike = (0, 0, 0, 1)


Shape = Sphere | Capsule | Box


def native_shape(shape: Shape) -> _core.Shape:
    make: Any = getattr(_core.Shape, type(shape).__name__.lower())
    native: _core.Shape = make(*(np.asarray(part, float).tolist() for part in shape))
    return native


class Contact(NamedTuple):
    """The shortest move that leaves two shapes just touching: the second goes `depth` along
    `normal`."""

    normal: NDArray[np.float32]
    depth: float


def contact(first: Shape, second: Shape) -> Contact | None:
    found = native_shape(first).contact(native_shape(second))
    return Contact(np.array(found[0], np.float32), found[1]) if found else None


class Touching(NamedTuple):
    """Against a shape, each array has a number for each primitive. Against a mesh it has a pair,
    this mesh's and the other's. A primitive of an instance has its placement, and any other -1."""

    primitives: Numbers
    placements: Numbers


class Collider:
    """A model's triangles in a tree of boxes. Its closed parts are solid."""

    def __init__(self, model: Detail | Snapshot) -> None:
        self._collider = _core.Collider.build(snapshot_of(model)._snapshot)

    def placed(self, transform: ArrayLike) -> "Collider":
        """The model under a 4 × 4 matrix. It shares the tree."""
        other = copy.copy(self)
        other._collider = self._collider.placed(_types.matrix(transform))
        return other

    @property
    def is_closed(self) -> bool:
        return self._collider.is_closed()

    def contains(self, positions: ArrayLike) -> NDArray[np.bool_]:
        places = _types.vectors(positions, "positions")
        return np.asarray(self._collider.contains(places)).view(bool)

    def overlaps(self, other: "Collider | Shape") -> bool:
        if isinstance(other, Collider):
            return self._collider.overlaps_mesh(other._collider)
        return self._collider.overlaps_shape(native_shape(other))

    def touching(self, other: "Collider | Shape") -> Touching:
        """There are none if the one lies wholly inside the other."""
        if isinstance(other, Collider):
            rows = np.asarray(self._collider.touching_mesh(other._collider)).reshape(-1, 2, 2)
        else:
            rows = np.asarray(self._collider.touching_shape(native_shape(other)))
        return Touching(rows[..., 0], rows[..., 1])


class Pairs(NamedTuple):
    """Sorted pairs of rows, the lower first: all that touch, and how that differs from the last
    step."""

    all: Numbers
    began: Numbers
    ended: Numbers


class BroadPhase:
    """Finds which of many moving boxes touch. With a `cell_size` they go in a grid, which is
    fastest if they are about that size; else in a tree, which suits any."""

    def __init__(self, cell_size: float | None = None) -> None:
        self._phase = _core.BroadPhase(cell_size)

    def step(self, lows: ArrayLike, highs: ArrayLike) -> Pairs:
        """Row i of both arrays is box i: its lowest and highest corners, in 2D or 3D."""
        def in_space(corners: ArrayLike) -> NDArray[np.float32]:
            array = np.asarray(corners)
            is_flat = array.ndim == 2 and array.shape[1] == 2
            return _types.vectors(np.pad(array, ((0, 0), (0, 1))) if is_flat else array, "corners")

        if np.shape(lows) != np.shape(highs):
            raise InvalidArgumentError("lows and highs must have the same shape")
        return Pairs(*map(np.asarray, self._phase.step(in_space(lows), in_space(highs))))
