"""From Python's values to the text and numbers that the registry's binder reads and checks."""

import difflib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core, _elements
from ._descriptions import Json, python_name, takes_numbers
from ._types import path_text

Given = list[tuple[str, float | str | list[float]]]
NUMBERS = {int, float}


def numbers_in(value: Any) -> list[float]:
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise TypeError("numbers")
    return list(array.astype(float).reshape(-1).tolist())


def spelled(value: Any) -> str:
    """As the command line has it: commas between numbers, and spaces between rows of them."""
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise TypeError("text or numbers")
    rows = np.atleast_2d(array.astype(int) if array.dtype == bool else array)
    return " ".join(",".join(map(str, row)) for row in rows)


def texts_in(value: Any, option: Json) -> list[str]:
    as_text = path_text if option["type"] == "path" else spelled
    if not option["repeatable"] or isinstance(value, (str, bytes, os.PathLike)):
        return [as_text(value)]
    if isinstance(value, Mapping):
        return [f"{name}={spelled(each)}" for name, each in value.items()]
    if not isinstance(value, Iterable):
        raise TypeError("a list")
    return [as_text(each) for each in value]


class Options:
    """Those of one step."""

    def __init__(self, step: Json) -> None:
        self._step_name = python_name(step["name"])
        self._by_name = {python_name(option["name"]): option for option in step["options"]}
        self._plain_types = {name: self._plain_types_of(option)
                             for name, option in self._by_name.items()}

    @staticmethod
    def _plain_types_of(option: Json) -> tuple[type, ...]:
        """Those that need no converting."""
        if takes_numbers(option):
            return (int, float)
        return (str,) if option["type"] in ("text", "choice") else ()

    def given(self, values: Mapping[str, Any], meshes: Sequence[_core.Mesh]) -> Given:
        given: Given = []
        for name, value in values.items():
            option = self._by_name.get(name)
            if option is None:
                near = difflib.get_close_matches(name, self._by_name, 1)
                hint = f"; did you mean '{near[0]}'?" if near else ""
                raise TypeError(f"{self._step_name}() has no option '{name}'{hint}")
            if type(value) in self._plain_types[name]:
                given.append((option["name"], value))
            elif type(value) is tuple and "size" in option and NUMBERS.issuperset(map(type, value)):
                given.append((option["name"], list(value)))
            elif value is not None:
                given += [(option["name"], each) for each in self._convert(name, value, meshes)]
        return given

    def _convert(self, name: str, value: Any,
                 meshes: Sequence[_core.Mesh]) -> Sequence[float | str | list[float]]:
        option = self._by_name[name]
        if option.get("syntax") == "selection":
            return [_elements.pattern_of(value, meshes)]
        try:
            if option["type"] == "flag":
                if not isinstance(value, (bool, np.bool_)):
                    raise TypeError("True or False")
                return [1.0] if value else []
            if not takes_numbers(option):
                return texts_in(value, option)
            numbers = numbers_in(value)
            return [numbers] if numbers or not option["repeatable"] else []
        except TypeError as error:
            wanted = "a path" if option["type"] == "path" else error
            raise TypeError(f"{self._step_name}(): '{name}' takes {wanted}, "
                            f"not {type(value).__name__}") from None
