"""Batches of rays and of closest points."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _types
from ._detail import Detail
from ._errors import InvalidArgumentError
from ._snapshot import Snapshot
from ._types import Progress

# HitRecord, in src/python/rays.cpp.
RECORD = np.dtype([("distance", "f4"), ("position", "f4", 3), ("normal", "f4", 3),
                   ("weights", "f4", 3), ("vertices", "i4", 3), ("primitive", "i4"),
                   ("triangle", "i4"), ("placement", "i4")])


class Hits:
    """A row for each query. Where nothing was found, the distance is infinite and numbers are -1.
    On an instance, the numbers are those of its prototype."""

    def __init__(self, rows: Any) -> None:
        records = np.asarray(rows).reshape(-1).view(RECORD)
        self.distance: NDArray[np.float32] = records["distance"]
        self.position: NDArray[np.float32] = records["position"]
        self.normal: NDArray[np.float32] = records["normal"]
        """The triangle's own, whichever side was hit."""
        self.primitive: NDArray[np.int32] = records["primitive"]
        self.vertices: NDArray[np.int32] = records["vertices"]
        """The three corners of that primitive which the place lies between."""
        self.weights: NDArray[np.float32] = records["weights"]
        self.triangle: NDArray[np.int32] = records["triangle"]
        self.placement: NDArray[np.int32] = records["placement"]

    @property
    def found(self) -> NDArray[np.bool_]:
        return self.primitive >= 0

    def __len__(self) -> int:
        return len(self.distance)

    def __repr__(self) -> str:
        return f"<{np.count_nonzero(self.found)} hits of {len(self)}>"


def snapshot_of(model: Detail | Snapshot) -> Snapshot:
    return model.compile() if isinstance(model, Detail) else model


def as_rays(origins: ArrayLike, directions: ArrayLike, min_distance: ArrayLike,
            max_distance: ArrayLike, mask: int | None, min_alpha: float) -> _core.Rays:
    arrays = [_types.vectors(origins, "origins"), _types.vectors(directions, "directions")]
    arrays += [np.require(each, np.float32, "A").reshape(-1)
               for each in (min_distance, max_distance)]
    counts = {len(each) for each in arrays} - {1}
    if len(counts) > 1:
        raise InvalidArgumentError(f"the arrays of rays differ in length: {sorted(counts)}")
    count = counts.pop() if counts else 1
    starts, ways, lows, highs = (np.broadcast_to(each, (count, *each.shape[1:])) for each in arrays)
    return _core.Rays(starts, ways, lows, highs, mask, min_alpha)


class Raycaster:
    """Queries on a model's triangles, from both sides, in parallel and without the GIL.

    Each array has a row for each query, or one for all. Directions may have any length but zero.
    With a `mask`, only primitives whose `category` has one of its bits count, and rays pass through
    places that have less than `min_alpha`.
    """

    def __init__(self, model: Detail | Snapshot, *, progress: Progress | None = None) -> None:
        self.snapshot = snapshot_of(model)
        self._raycaster = _core.Raycaster.build(self.snapshot._snapshot, progress)

    def first_hit(self, origins: ArrayLike, directions: ArrayLike, *, min_distance: ArrayLike = 0,
                  max_distance: ArrayLike = math.inf, mask: int | None = None,
                  min_alpha: float = 0, progress: Progress | None = None) -> Hits:
        rays = as_rays(origins, directions, min_distance, max_distance, mask, min_alpha)
        return Hits(self._raycaster.first_hits(rays, progress))

    def any_hit(self, origins: ArrayLike, directions: ArrayLike, *, min_distance: ArrayLike = 0,
                max_distance: ArrayLike = math.inf, mask: int | None = None, min_alpha: float = 0,
                progress: Progress | None = None) -> NDArray[np.bool_]:
        rays = as_rays(origins, directions, min_distance, max_distance, mask, min_alpha)
        return np.asarray(self._raycaster.any_hits(rays, progress)).view(bool)

    def all_hits(self, origins: ArrayLike, directions: ArrayLike, *, min_distance: ArrayLike = 0,
                 max_distance: ArrayLike = math.inf, mask: int | None = None, min_alpha: float = 0,
                 progress: Progress | None = None) -> tuple[NDArray[np.int64], Hits]:
        """Gives the number of each hit's ray, and the hits: ray by ray, and nearest first."""
        rays = as_rays(origins, directions, min_distance, max_distance, mask, min_alpha)
        numbers, rows = self._raycaster.all_hits(rays, progress)
        return np.asarray(numbers), Hits(rows)

    def closest_point(self, positions: ArrayLike, *, max_distance: float = math.inf,
                      mask: int | None = None, progress: Progress | None = None) -> Hits:
        places = _types.vectors(positions, "positions")
        return Hits(self._raycaster.closest_points(places, max_distance, mask, progress))
