"""Some elements of a Detail, and all that can stand for a selection."""

from collections.abc import Iterator, Sequence, Set

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._errors import InvalidArgumentError, StaleError
from ._types import Array, whole_numbers

PLURALS = {_core.Domain.point: "points", _core.Domain.vertex: "vertices",
           _core.Domain.primitive: "primitives"}


class Elements:
    """Points, vertices or primitives, by their numbers. Give them to a step as its `group`, or
    index an attribute with them. They last until a step renumbers their Detail."""

    __slots__ = ("_chosen", "_mesh")

    def __init__(self, chosen: _core.Chosen, mesh: _core.Mesh) -> None:
        self._chosen = chosen
        self._mesh = mesh

    def _expect_in(self, meshes: Sequence[_core.Mesh]) -> None:
        if not any(each.is_related_to(self._mesh) and each.contains(self._chosen)
                   for each in meshes):
            raise StaleError(f"these {PLURALS[self._chosen.domain()]} have been renumbered or "
                             "removed, or are another Detail's; a named group would follow them")

    @property
    def domain(self) -> str:
        return self._chosen.domain().name

    @property
    def numbers(self) -> NDArray[np.int64]:
        return np.asarray(self._chosen.numbers())

    def __len__(self) -> int:
        return self._chosen.size()

    def __iter__(self) -> Iterator[int]:
        return map(int, self.numbers)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        self._expect_in([self._mesh])
        return np.asarray(self.numbers, dtype)

    def __repr__(self) -> str:
        return f"<{len(self)} {PLURALS[self._chosen.domain()]}>"


Selection = str | Elements | Set[int] | ArrayLike
"""A pattern, Elements, a list of numbers, or a mask with a truth for each element."""


def of_domain(domain: _core.Domain, pattern: str) -> str:
    return pattern if pattern == "!*" else f"{PLURALS[domain]}:{pattern.replace(' ', ',')}"


def pattern_of(selection: Selection, meshes: Sequence[_core.Mesh],
               own: _core.Domain | None = None) -> str:
    """For a step whose inputs are those meshes, or for one domain of a mesh."""
    if isinstance(selection, str):
        return selection
    if isinstance(selection, Elements):
        selection._expect_in(meshes)
        return of_domain(selection._chosen.domain(), selection._chosen.pattern())

    given = np.asarray(list(selection) if isinstance(selection, Set) else selection)
    if given.dtype != bool:
        numbers = np.unique(whole_numbers(given, "the numbers of elements"))
        if numbers.size > 0 and not 0 <= int(numbers[0]) <= int(numbers[-1]) < 2**31:
            raise InvalidArgumentError("the numbers of elements must be from 0 to 2147483647")
        return _core.pattern_of(numbers.astype(np.int64))

    # A mask's length tells what it is of.
    domains = {domain for mesh in meshes for domain in PLURALS
               if given.shape == (mesh.rows(domain),)}
    if not domains:
        raise InvalidArgumentError(
            f"a mask needs a truth for each point, vertex or primitive; its shape is {given.shape}")
    if len(domains) > 1 and own not in domains:
        kinds = " or ".join(sorted(PLURALS[domain] for domain in domains))
        raise InvalidArgumentError(f"a mask of {len(given)} could be of {kinds}; say which, as in "
                                   "mesh.points.select(mask)")
    pattern = _core.pattern_of(np.flatnonzero(given).astype(np.int64))
    return of_domain(own if own is not None and own in domains else domains.pop(), pattern)
