"""Packed, triangulated geometry, as arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, _values
from ._errors import NotFoundError
from ._types import Array

Numbers = NDArray[np.uint32]


class DrawRange(NamedTuple):
    """A run of triangles that share a material, whose name is empty if they have none."""

    material: str
    triangles: slice


class Placements(NamedTuple):
    """A row for each place in which a part is shown, through every instance on the way."""

    parts: Numbers
    transforms: NDArray[np.float32]
    tints: NDArray[np.float32]


def as_streams(parts: list[tuple[str, Any, list[str] | None]]) -> dict[str, Array]:
    return {name: np.asarray(values) if texts is None else _values.objects(texts)[values]
            for name, values, texts in parts}


def as_ranges(runs: list[tuple[str, int, int]]) -> list[DrawRange]:
    return [DrawRange(material, slice(first, first + count)) for material, first, count in runs]


class Snapshot:
    """What `Detail.compile` gives. `snapshot["P"]` has a row for each render vertex. The arrays are
    read-only views, which keep it alive. What instances show is in `parts` and `placements`."""

    def __init__(self, snapshot: _core.Snapshot) -> None:
        self._snapshot = snapshot

    @property
    def streams(self) -> dict[str, Array]:
        return as_streams(self._snapshot.streams())

    def __getitem__(self, name: str) -> Array:
        streams = self.streams
        if name not in streams:
            raise NotFoundError(f"'{name}' was not compiled; there are {', '.join(streams)}")
        return streams[name]

    def __contains__(self, name: object) -> bool:
        return name in self.streams

    @property
    def triangles(self) -> Numbers:
        """Three render vertices each, counter-clockwise, and ordered by material."""
        return np.asarray(self._snapshot.triangles())

    @property
    def lines(self) -> Numbers:
        """Two render vertices for each segment of a polyline."""
        return np.asarray(self._snapshot.lines())

    @property
    def ranges(self) -> list[DrawRange]:
        return as_ranges(self._snapshot.ranges())

    @property
    def primitives(self) -> Numbers:
        """For each triangle, the number of the Detail's primitive."""
        return np.asarray(self._snapshot.primitives())

    @property
    def points(self) -> Numbers:
        """For each render vertex, the number of the Detail's point."""
        return np.asarray(self._snapshot.points())[:, 0]

    @property
    def vertices(self) -> Numbers:
        """For each render vertex, the number of one of the Detail's vertices that share it."""
        return np.asarray(self._snapshot.vertices())[:, 0]

    @property
    def bounds(self) -> NDArray[np.float32] | None:
        """The lowest and the highest corner, with the placements; None if there is nothing."""
        corners = self._snapshot.bounds()
        return np.array(corners, np.float32) if corners else None

    @property
    def parts(self) -> list["Snapshot"]:
        """One for each prototype that is placed and has primitives."""
        return [Snapshot(part) for part in self._snapshot.parts()]

    @property
    def placements(self) -> Placements:
        parts, transforms, tints = map(np.asarray, self._snapshot.placements())
        return Placements(parts, transforms.reshape(-1, 4, 4), tints)

    def path_of(self, placement: int) -> list[int]:
        """The instances that lead to it: a point of the Detail, then one of its prototype, and so
        on."""
        return self._snapshot.path_of(placement)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self.triangles)} triangles: {', '.join(self.streams)}>"
