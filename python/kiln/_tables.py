"""One domain of a Detail: its attributes as arrays, its groups, and its part of the topology."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _values
from ._core import Domain, Storage
from ._elements import Elements, Selection, pattern_of
from ._errors import InvalidArgumentError, warn
from ._types import Array
from ._values import ValueType

# A corner sees an attribute of the first of these that has it.
PRECEDENCE = (Domain.vertex, Domain.point, Domain.primitive, Domain.detail)


class Attributes:
    """The attributes of one domain, by name.

    Reading one gives a read-only array that stays as it is, whatever becomes of the Detail.
    Numbers are not copied. Assigning creates or sets one, from a value for each element or one for
    all.
    """

    def __init__(self, mesh: _core.Mesh, domain: Domain) -> None:
        self._mesh = mesh
        self._domain = domain

    def keys(self) -> list[str]:
        return self._mesh.attributes(self._domain)

    def items(self) -> list[tuple[str, Any]]:
        return [(name, self[name]) for name in self]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._mesh.has(self._domain, name)

    def __getitem__(self, name: str) -> Array:
        stored = np.asarray(self._mesh.values(self._domain, name))
        kind = self._type_of(name)
        if kind.storage is not Storage.string:
            return stored
        texts = [_values.decoded(each, kind) for each in self._mesh.texts(self._domain, name)]
        # A hole may have any number.
        return _values.read_only(_values.objects(texts).take(stored, mode="clip"))

    def __setitem__(self, name: str, values: object) -> None:
        self.set(name, values)

    def __delitem__(self, name: str) -> None:
        self._mesh.remove(self._domain, name)

    def set(self, name: str, values: object, role: str | None = None) -> None:
        """Assigns, and gives a new attribute a role: "position", "vector", "normal", "colour",
        "texcoord", "quaternion", "matrix" or "edge". Without one, the name decides."""
        rows = self._mesh.rows(self._domain)
        array = _values.as_array(values)
        is_new = name not in self
        kind = (_values.type_for(array, name, isinstance(values, tuple)) if is_new
                else self._type_of(name))
        if is_new and array.dtype == bool and self._domain is not Domain.detail:
            warn(f"'{name}' holds truths as 0 and 1, which are no mask; `groups` holds sets")
        if role is not None and role not in _core.Role.__members__:
            raise InvalidArgumentError(f"there is no role '{role}'")
        if role is not None and not is_new and role != self.role(name):
            raise InvalidArgumentError(f"'{name}' exists with the role {self.role(name)}")
        if kind.item_size > 0 and array.dtype != object and array.ndim > 1:
            array = _values.objects(list(array))  # Its arrays happen to be of one length.

        # All that can fail comes before the attribute is added.
        distinct: dict[bytes, int] = {}
        if kind.storage is Storage.string:
            places = [distinct.setdefault(_values.encoded(each, kind, name), len(distinct))
                      for each in array.flat]
            array = np.array(places, np.int32).reshape(array.shape)
        else:
            array = _values.as_stored(array, kind.storage, name)
        array = np.require(_values.spread(array, kind, name, rows), requirements=["C", "A"])

        if is_new:
            self._mesh.add(self._domain, name, kind, _core.Role[role] if role else None)
        if kind.storage is Storage.string:
            self._mesh.assign_texts(self._domain, name, list(distinct), array.reshape(-1))
        else:
            self._mesh.assign_numbers(self._domain, name, array)
        for domain in PRECEDENCE[:PRECEDENCE.index(self._domain)]:
            if is_new and self._mesh.has(domain, name):
                warn(f"the {domain.name} attribute '{name}' hides this one, until it is deleted")

    def role(self, name: str) -> str:
        return self._mesh.role_of(self._domain, name).name

    @contextmanager
    def edit(self, name: str) -> Iterator[Array]:
        """A writable view, for the length of a `with` block, in which steps cannot change the
        Detail. An exception takes the changes back."""
        view = np.asarray(self._mesh.begin_edit(self._domain, name))
        keeps = False
        try:
            yield view
            keeps = True
        finally:
            view.flags.writeable = False
            self._mesh.end_edit(self._domain, name, keeps)

    def _type_of(self, name: str) -> ValueType:
        return ValueType(*self._mesh.type_of(self._domain, name))


class DetailAttributes(Attributes):
    """The attributes of the whole, each of which has one value."""

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(name)[0]

    def set(self, name: str, values: object, role: str | None = None) -> None:
        if name in self:
            is_array = self._type_of(name).item_size > 0
        else:  # What is too much for a tuple.
            is_array = np.asarray(values).size > 16 or np.asarray(values).ndim > 1
        super().set(name, _values.objects([values]) if is_array else [values], role)

    def __repr__(self) -> str:
        return f"<detail: {', '.join(self)}>"


class Groups(MutableMapping[str, Elements]):
    """Named sets of one domain's elements, which follow them through every step."""

    def __init__(self, mesh: _core.Mesh, domain: Domain) -> None:
        self._mesh = mesh
        self._domain = domain

    def __getitem__(self, name: str) -> Elements:
        return Elements(self._mesh.group(self._domain, name), self._mesh)

    def __setitem__(self, name: str, members: Selection) -> None:
        self._mesh.set_group(self._domain, name, pattern_of(members, [self._mesh], self._domain))

    def __delitem__(self, name: str) -> None:
        self._mesh.remove_group(self._domain, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._mesh.groups(self._domain))

    def __len__(self) -> int:
        return len(self._mesh.groups(self._domain))

    def __repr__(self) -> str:
        return repr(dict(self))


class Table(Attributes):
    """Points, vertices or primitives. Its `len` is how many there are."""

    def __len__(self) -> int:
        return self._mesh.count(self._domain)

    @property
    def groups(self) -> Groups:
        return Groups(self._mesh, self._domain)

    def select(self, selection: Selection = "*") -> Elements:
        pattern = pattern_of(selection, [self._mesh], self._domain)
        return Elements(self._mesh.select(self._domain, pattern), self._mesh)

    def __repr__(self) -> str:
        return f"<{len(self)} × {self._domain.name}: {', '.join(self)}>"


class Vertices(Table):
    """The corners of the primitives, one primitive after another."""

    @property
    def points(self) -> NDArray[np.int32]:
        """The number of each one's point."""
        return np.asarray(self._mesh.vertex_points())

    @property
    def primitives(self) -> NDArray[np.int32]:
        """The number of each one's primitive."""
        return np.asarray(self._mesh.vertex_primitives())


class Primitives(Table):
    """Polygons and polylines."""

    @property
    def starts(self) -> NDArray[np.int32]:
        """The number of each one's first vertex."""
        return _values.read_only(np.asarray(self._mesh.starts()))

    @property
    def counts(self) -> NDArray[np.int32]:
        """How many vertices each has."""
        return _values.read_only(np.asarray(self._mesh.counts()))

    @property
    def closed(self) -> NDArray[np.bool_]:
        """True for a polygon, and false for a polyline."""
        return _values.read_only(np.asarray(self._mesh.closed()).view(bool))
