"""The Detail: editable geometry."""

import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _made, _materials, _types
from ._elements import Elements
from ._errors import InvalidArgumentError, KilnWarning
from ._materials import Material
from ._snapshot import Snapshot
from ._tables import DetailAttributes, Primitives, Table, Vertices
from ._types import Array

Entry = TypeVar("Entry")
Faces = ArrayLike | Sequence[Sequence[int]]


class Arrays(NamedTuple):
    """Primitive i has the next `counts[i]` of `indices`, which are numbers of `points`."""

    points: NDArray[np.float32]
    indices: NDArray[np.int32]
    counts: NDArray[np.int32]


class Named(MutableMapping[str, Entry]):
    """One of a Detail's tables. Its entries never change, so assign another in the place of one."""

    def __init__(self, kind: type[Entry], names: Callable[[], list[str]],
                 read: Callable[[str], Entry], write: Callable[[str, Entry], None],
                 remove: Callable[[str], None]) -> None:
        self._kind = kind
        self._names, self._read, self._write, self._remove = names, read, write, remove

    def __getitem__(self, name: str) -> Entry:
        return self._read(name)

    def __setitem__(self, name: str, entry: Entry) -> None:
        if not isinstance(entry, self._kind):
            raise TypeError(f"it must be a {self._kind.__name__}, not {type(entry).__name__}")
        self._write(name, entry)

    def __delitem__(self, name: str) -> None:
        self._remove(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return repr(dict(self))


def flat_numbers(values: ArrayLike, what: str) -> Array:
    """In a row, with 32 or 64 bits each."""
    array = _types.whole_numbers(values, what)
    dtype = array.dtype if array.itemsize >= 4 and array.dtype.isnative else np.int64
    return np.require(array, dtype, ["C", "A"]).reshape(-1)


def counts_and_indices(faces: Any, counts: ArrayLike | None) -> tuple[Array, Array]:
    if counts is None and not hasattr(faces, "shape") or getattr(faces, "dtype", None) == object:
        faces = list(faces)
        if all(hasattr(face, "__len__") for face in faces):
            counts = [len(face) for face in faces]
            faces = list(itertools.chain.from_iterable(faces))
    if counts is None:
        faces = np.asarray(faces)
        if faces.ndim != 2 and faces.size > 0:
            raise InvalidArgumentError(
                f"faces must have the shape (n, k), not {faces.shape}, unless counts are given")
        counts = np.full(len(faces), faces.shape[-1], np.int32)
    return flat_numbers(counts, "counts"), flat_numbers(faces, "the numbers of points")


class Detail(_made.StepMethods):
    """Points, polygons and polylines, with attributes, groups, materials and prototypes.

    Each step is a method that changes it in place, and returns what it made or found. A step that
    raises has changed nothing. `duplicate()` and `copy.copy` cost nothing for each element.
    """

    def __init__(self) -> None:
        self._mesh = _core.Mesh()

    @classmethod
    def _of(cls, mesh: _core.Mesh) -> "Detail":
        detail = cls.__new__(cls)
        detail._mesh = mesh
        return detail

    @classmethod
    def from_arrays(cls, points: ArrayLike, faces: Faces = (), *,
                    counts: ArrayLike | None = None) -> "Detail":
        """`faces` is an (n, k) array or a list of lists; with `counts`, it is flat."""
        detail = cls()
        detail.add_points(points)
        detail.add_primitives(faces, counts=counts)
        return detail

    def to_arrays(self) -> Arrays:
        whole = self
        if self._mesh.has_holes():
            whole = self.duplicate()
            whole.compact()
        return Arrays(whole.points["P"], whole.vertices.points, whole.primitives.counts)

    def add_points(self, positions: ArrayLike) -> Elements:
        given = np.ascontiguousarray(_types.vectors(positions, "points"))
        return Elements(self._mesh.add_points(given), self._mesh)

    def add_primitives(self, faces: Faces, *, counts: ArrayLike | None = None,
                       closed: bool = True) -> Elements:
        """Adds polygons, or else polylines, in any form that `from_arrays` takes."""
        sizes, indices = counts_and_indices(faces, counts)
        try:
            return Elements(self._mesh.add_primitives(sizes, indices, closed), self._mesh)
        except ValueError:
            # The extension has no negative numbers, so its message would not show them.
            for numbers, what in ((sizes, "count"), (indices, "point number")):
                if numbers.size > 0 and not 0 <= int(numbers.min()) <= int(numbers.max()) < 2**31:
                    wrong = numbers.min() if numbers.min() < 0 else numbers.max()
                    raise InvalidArgumentError(f"{wrong} cannot be a {what}") from None
            raise

    @property
    def points(self) -> Table:
        return Table(self._mesh, _core.Domain.point)

    @property
    def vertices(self) -> Vertices:
        return Vertices(self._mesh, _core.Domain.vertex)

    @property
    def primitives(self) -> Primitives:
        return Primitives(self._mesh, _core.Domain.primitive)

    @property
    def detail(self) -> DetailAttributes:
        return DetailAttributes(self._mesh, _core.Domain.detail)

    @property
    def materials(self) -> MutableMapping[str, Material]:
        """A primitive uses the one that its attribute `material` names."""
        mesh = self._mesh
        return Named(Material, mesh.materials,
                     lambda name: _materials.from_native(mesh.material(name)),
                     lambda name, entry: mesh.set_material(name, _materials.to_native(entry)),
                     mesh.remove_material)

    @property
    def prototypes(self) -> MutableMapping[str, "Detail"]:
        """A point is an instance of the one that its attribute `instance` names."""
        mesh = self._mesh
        return Named(Detail, mesh.prototypes, lambda name: Detail._of(mesh.prototype(name)),
                     lambda name, entry: mesh.set_prototype(name, entry._mesh),
                     mesh.remove_prototype)

    def add_instance(self, prototype: str, transform: ArrayLike | None = None) -> int:
        """Returns the number of the new point."""
        placement = np.identity(4) if transform is None else transform
        return self._mesh.add_instance(prototype, _types.matrix(placement))

    def placement_of(self, instance: int) -> NDArray[np.float32]:
        """The 4 × 4 matrix from an instance's prototype into this Detail."""
        return np.array(self._mesh.placement_of(instance), np.float32).reshape(4, 4)

    def compile(self, attributes: Sequence[str] | None = None) -> Snapshot:
        """Triangulates and packs it. With no list, it has those attributes that shading needs."""
        names = [attributes] if isinstance(attributes, str) else attributes
        return Snapshot(_core.Snapshot.compile(self._mesh, names))

    @property
    def keeps_holes(self) -> bool:
        """Set, elements keep their numbers, so a step costs only what it touches. Arrays then have
        a meaningless row for each element that has gone, until `compact()`."""
        return self._mesh.keeps_holes

    @keeps_holes.setter
    def keeps_holes(self, keeps: bool) -> None:
        self._mesh.keeps_holes = keeps

    def compact(self) -> None:
        """Closes the holes, which renumbers the elements."""
        self._mesh.compact()

    def validate(self) -> None:
        """Checks every invariant, and raises InternalError for one that is broken."""
        self._mesh.validate()

    def __copy__(self) -> "Detail":
        return self.duplicate()

    def __deepcopy__(self, memo: object) -> "Detail":
        return self.duplicate()

    # A pickle is a .bgeo file, so it loses nothing and later releases read it.

    def __getstate__(self) -> bytes:
        return self._mesh.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._mesh = _core.Mesh.from_bytes(state)

    def __repr__(self) -> str:
        return f"<Detail of {len(self.points)} points and {len(self.primitives)} primitives>"

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", KilnWarning)
            picture = Path(folder, "picture.png")
            self.render(picture, size=(640, 480))
            return picture.read_bytes()
