"""Back-to-front order for polygons."""

from typing import Any, NamedTuple

import numpy as np

from . import _core, _steps
from ._options import Options
from ._snapshot import DrawRange, Numbers, Snapshot, as_ranges, as_streams
from ._types import Array, Progress


class DrawList(NamedTuple):
    triangles: Numbers
    """In drawing order."""
    primitives: Numbers
    """For each triangle, the number of its card."""
    ranges: list[DrawRange]
    """Runs that one draw call can take."""
    added_streams: dict[str, Array]
    """The render vertices that splitting made, which are numbered on from the Snapshot's."""
    conflicts: Numbers
    """Cards that are drawn wrongly somewhere."""


class CardSorter:
    """Sorts frame after frame, and keeps its buffers."""

    def __init__(self) -> None:
        self._sorter = _core.CardSorter()
        step = next(each for each in _steps.steps() if each["name"] == "sort-cards")
        own = [each for each in step["options"] if each["name"] not in ("no-split", "conflicts")]
        self._options = Options({"name": "sort", "options": own})

    def sort(self, snapshot: Snapshot, *, no_split: bool = False, by_queue: bool = False,
             progress: Progress | None = None, **options: Any) -> DrawList:
        """The options are those of `Detail.sort_cards`, such as `eye` and `target`. With
        `by_queue`, only the polygons in transparent queues are sorted."""
        triangles, cards, runs, added, conflicts = self._sorter.sort(
            snapshot._snapshot, self._options.given(options, []), not no_split, by_queue, progress)
        return DrawList(np.asarray(triangles).reshape(-1, 3), np.asarray(cards), as_ranges(runs),
                        as_streams(added), np.asarray(conflicts))
