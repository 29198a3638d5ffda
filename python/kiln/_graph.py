"""Recipes that stay open, and cook only what has changed."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core, _steps
from ._detail import Detail
from ._host_steps import registry_name
from ._types import Progress, StrPath, path_text

Value = float | str | tuple[float, ...]


class Node(NamedTuple):
    name: str
    step: str
    inputs: list[str]
    options: dict[str, Any]


class Range(NamedTuple):
    """What a slider for a parameter offers. An increment of 0 is any."""

    low: float
    high: float
    increment: float


def as_json(value: object) -> str:
    def plain(other: Any) -> object:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, (np.ndarray, np.generic)):
            return other.tolist()
        return list(other)

    return json.dumps(value, default=plain, allow_nan=False)


class Parameters(Mapping[str, Value]):
    """A recipe's parameters, with their present values. Assigning keeps a parameter's type; text
    that is given for a number is an expression."""

    def __init__(self, graph: _core.Graph) -> None:
        self._graph = graph

    def __getitem__(self, name: str) -> Value:
        numbers, text = self._graph.parameter(name)
        if not numbers:
            return text
        return numbers[0] if len(numbers) == 1 else tuple(numbers)

    def __setitem__(self, name: str, value: object) -> None:
        self._graph.set_parameter(name, as_json(value))

    def __iter__(self) -> Iterator[str]:
        return iter(self._graph.parameters())

    def __len__(self) -> int:
        return len(self._graph.parameters())

    def source(self, name: str) -> Any:
        """What the recipe has for it, which may be an expression."""
        return json.loads(self._graph.parameter_source(name))

    def range(self, name: str) -> Range | None:
        found = self._graph.parameter_range(name)
        return Range(*found) if found else None

    def add(self, name: str, value: object) -> None:
        """A text parameter is `{"text": "oak"}`."""
        self._graph.add_parameter(name, as_json(value))

    def __repr__(self) -> str:
        return repr(dict(self))


class Graph:
    """A recipe, with the result of each node. With no path it starts empty. An edit that would
    leave it unsound raises, and changes nothing. A node in a loop is named "loop/node"."""

    def __init__(self, path: StrPath | None = None) -> None:
        if path is None:
            self._graph = _core.Graph.from_text("", _steps.registry, ".")
        else:
            self._graph = _core.Graph.open(path_text(path), _steps.registry)
        self.times: dict[str, float] = {}
        """The seconds of each node that the last cook had to run."""

    @classmethod
    def from_text(cls, text: str, folder: StrPath = ".") -> "Graph":
        """Its paths start from `folder`."""
        graph = cls()
        graph._graph = _core.Graph.from_text(text, _steps.registry, path_text(folder))
        return graph

    @property
    def parameters(self) -> Parameters:
        return Parameters(self._graph)

    @property
    def nodes(self) -> list[Node]:
        return [Node(name, step, inputs, {key: json.loads(value) for key, value in options})
                for name, step, inputs, options in self._graph.nodes()]

    @property
    def text(self) -> str:
        """With every edit so far, and with its comments and layout."""
        return self._graph.text()

    def cook(self, node: str = "", *, progress: Progress | None = None) -> Detail:
        """Gives the result of a node, or of the recipe's output."""
        mesh, times = self._graph.cook(node, progress)
        self.times = dict(times)
        return Detail._of(mesh)

    def set_input(self, node: str, detail: Detail) -> None:
        self._graph.set_input(node, detail._mesh)

    def add(self, name: str, step: str, inputs: Sequence[str] = (), /, **options: object) -> None:
        """With no inputs, a step that needs one takes the node before it."""
        values = [(registry_name(key), as_json(value)) for key, value in options.items()]
        names = [inputs] if isinstance(inputs, str) else inputs
        self._graph.add((name, registry_name(step), names, values))

    def remove(self, node: str) -> None:
        self._graph.remove(node)

    def rewire(self, node: str, inputs: Sequence[str]) -> None:
        self._graph.rewire(node, [inputs] if isinstance(inputs, str) else inputs)

    def set_option(self, node: str, option: str, value: object) -> None:
        """None takes it back to its default."""
        if value is None:
            self._graph.reset_option(node, registry_name(option))
        else:
            self._graph.set_option(node, registry_name(option), as_json(value))

    def set_output(self, node: str) -> None:
        self._graph.set_output(node)

    def save(self, path: StrPath) -> None:
        self._graph.save(path_text(path))
