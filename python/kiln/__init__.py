"""Procedural meshes, with Houdini's model of points, vertices, primitives and detail.

    mesh = kiln.grid(rows=20, columns=20)
    mesh.extrude(group="@P.x>0", distance=0.3)
    mesh.save("step.glb")

Each step that makes a model is a function here, and each other step is a method of Detail.
"""

# "X as X" tells type checkers that a name is public, which pyflakes does not know.
# flake8: noqa: F401, F403
from . import _core, _steps  # The second makes the functions and methods.
from ._cards import CardSorter as CardSorter, DrawList as DrawList
from ._collide import (Box as Box, BroadPhase as BroadPhase, Capsule as Capsule,
                       Collider as Collider, Contact as Contact, Pairs as Pairs, Sphere as Sphere,
                       Touching as Touching, contact as contact)
from ._detail import Arrays as Arrays, Detail as Detail
from ._elements import Elements as Elements, Selection as Selection
from ._errors import (BadFileError as BadFileError, BusyError as BusyError, Cancelled as Cancelled,
                      Error as Error, FileError as FileError, InternalError as InternalError,
                      InvalidArgumentError as InvalidArgumentError, KilnWarning as KilnWarning,
                      LimitError as LimitError, MissingFileError as MissingFileError,
                      NotFoundError as NotFoundError, StaleError as StaleError,
                      TypeMismatchError as TypeMismatchError)
from ._graph import Graph as Graph, Node as Node, Range as Range
from ._history import History as History
from ._host_steps import step as step
from ._made import *
from ._materials import Material as Material, Texture as Texture
from ._rays import Hits as Hits, Raycaster as Raycaster
from ._snapshot import DrawRange as DrawRange, Placements as Placements, Snapshot as Snapshot
from ._steps import steps as steps, threads as threads
from ._tables import (Attributes as Attributes, Primitives as Primitives, Table as Table,
                      Vertices as Vertices)

__version__: str = _core.version
