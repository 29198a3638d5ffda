"""Materials and their textures."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

import numpy as np

from . import _core
from ._types import Array, StrPath, path_text

FIELDS = ("colour", "alpha", "emission", "roughness", "metallic", "double_sided", "unlit")


class Texture:
    """A picture on a material. `uv_set` 0 lays it out by `uv`, 1 by `uv2`, and so on."""

    def __init__(self, path: StrPath, uv_set: int = 0) -> None:
        self._texture = _core.Texture(os.path.abspath(path_text(path)), uv_set)

    @classmethod
    def _of(cls, texture: _core.Texture) -> "Texture":
        own = cls.__new__(cls)
        own._texture = texture
        return own

    @property
    def path(self) -> Path | None:
        """None if it was baked, or lay inside a model's file."""
        return Path(self._texture.path()) if self._texture.path() else None

    @property
    def uv_set(self) -> int:
        return self._texture.uv_set

    @property
    def pixels(self) -> Array:
        """Read-only rows of RGBA, from the top: linear float32 from a bake, or else uint8."""
        return np.asarray(self._texture.pixels())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Texture) and self._texture.equals(other._texture)

    def __repr__(self) -> str:
        return f"Texture({str(self.path)!r})" if self.path else "<Texture with no file>"


@dataclass(frozen=True)
class Material:
    """A metallic-roughness surface, with linear colours. `dataclasses.replace` gives a changed one,
    and keeps all else that a file said of it."""

    colour: Sequence[float] | Array = (1, 1, 1)
    alpha: float = 1
    emission: Sequence[float] | Array = (0, 0, 0)
    roughness: float = 1
    metallic: float = 0
    double_sided: bool = False
    unlit: bool = False
    textures: Mapping[str, Texture] = field(default_factory=dict)
    """By slot: "colour", "emission", "normal", "metallic-roughness", "occlusion", or any other."""
    _rest: _core.Material = field(default_factory=_core.Material, repr=False, compare=False)

    def __reduce__(self) -> tuple[object, ...]:
        holder = _core.Mesh()
        holder.set_material("material", to_native(self))
        return from_pickle, (holder.to_bytes(),)


def from_pickle(state: bytes) -> Material:
    return from_native(_core.Mesh.from_bytes(state).material("material"))


def from_native(native: _core.Material) -> Material:
    values = {name: getattr(native, name) for name in FIELDS}
    values.update(colour=tuple(native.colour), emission=tuple(native.emission))
    textures = {slot: Texture._of(texture) for slot, texture in native.textures}
    return Material(**values, textures=MappingProxyType(textures), _rest=native)


def to_native(material: Material) -> _core.Material:
    native = _core.Material(material._rest)
    for name in FIELDS:
        setattr(native, name, np.asarray(getattr(material, name)).tolist())
    native.textures = [(slot, texture._texture) for slot, texture in material.textures.items()]
    return native
