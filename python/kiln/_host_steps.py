"""Steps that are written in Python. A function's own signature describes it to the registry."""

import functools
import inspect
import json
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from . import _core, _steps
from ._descriptions import Json, python_name
from ._detail import Detail
from ._errors import InvalidArgumentError, warn
from ._options import spelled

Function = TypeVar("Function", bound=Callable[..., Any])
Body = Callable[[list[_core.Mesh], list[tuple[list[float], str] | None]], _core.Mesh]

NONE_TYPE = type(None)
TYPE_NAMES = {bool: "flag", int: "integer", float: "real", str: "text", Path: "path"}

added: dict[str, tuple[str, Body]] = {}


def registry_name(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def describe_option(parameter: inspect.Parameter, hint: Any) -> Json:
    option: Json = {"name": registry_name(parameter.name), "size": 1}
    while typing.get_origin(hint) in (Annotated, typing.Union, types.UnionType):
        parts = typing.get_args(hint)
        if typing.get_origin(hint) is Annotated:
            option["help"] = str(parts[1])
        hint = parts[1] if parts[0] is NONE_TYPE else parts[0]
    if typing.get_origin(hint) is Literal:
        option.update(type="choice", choices=[str(each) for each in typing.get_args(hint)])
    elif typing.get_origin(hint) is tuple and set(typing.get_args(hint)) in ({int}, {float}):
        parts = typing.get_args(hint)
        option.update(type=TYPE_NAMES[parts[0]], size=len(parts), spreads=True)
    elif hint in TYPE_NAMES:
        option["type"] = TYPE_NAMES[hint]
    else:
        raise TypeError(f"the option '{parameter.name}' must be annotated as bool, int, float, "
                        "str, Path, a Literal, or a tuple of numbers")

    if parameter.name == "group" and hint is str:
        option["syntax"] = "selection"
    if hint is bool and parameter.default is not False:
        raise TypeError(f"the flag '{parameter.name}' must be False by default")
    if parameter.default is parameter.empty:
        option["required"] = True
    elif hint is not bool and parameter.default is not None:
        option["default"] = spelled(parameter.default)
    return option


def as_argument(option: Json, numbers: list[float], text: str) -> object:
    if option["type"] in ("text", "choice", "path"):
        return Path(text) if option["type"] == "path" else text
    kind = {"flag": bool, "integer": int, "real": float}[option["type"]]
    return kind(numbers[0]) if option["size"] == 1 else tuple(map(kind, numbers))


def step(function: Function) -> Function:
    """Adds a function to the registry, as a step for recipes and as a method of Detail.

    Its parameters that are annotated as Detail are the inputs, and the rest are options. It
    changes its first input in place, or returns a Detail. A recipe may call it on any thread.
    """
    name = function.__name__
    if name in vars(Detail):
        raise InvalidArgumentError(f"a step cannot be called '{name}', which Detail already has")
    if name not in added and registry_name(name) in (each["name"] for each in _steps.steps()):
        warn(f"'{name}' takes the place of Kiln's own step of that name")
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    inputs = [key for key in parameters if hints.get(key) is Detail]
    options = {key: describe_option(parameter, hints.get(key, type(parameter.default)))
               for key, parameter in parameters.items() if key not in inputs}
    description = {"name": registry_name(name), "inputs": len(inputs),
                   "summary": (inspect.getdoc(function) or "").partition("\n")[0],
                   "options": list(options.values())}

    def body(meshes: list[_core.Mesh], values: list[tuple[list[float], str] | None]) -> _core.Mesh:
        details = dict(zip(inputs, map(Detail._of, meshes)))
        given = {key: as_argument(option, *value)
                 for (key, option), value in zip(options.items(), values) if value is not None}
        result = function(**details, **given)
        if isinstance(result, Detail):
            return result._mesh
        if result is not None or not inputs:
            raise TypeError(f"{name}() must return a Detail, or else change its first input")
        return meshes[0]

    # A notebook's cell may be run again, so a step takes the place of any of its name.
    all_added = {**added, name: (json.dumps(description), body)}
    registry = _core.Registry()
    for text, each in all_added.values():
        registry.add(text, each)
    added.update(all_added)
    _steps.registry = registry
    known = next(each for each in _steps.steps() if python_name(each["name"]) == name)
    published = _steps.publish(known)

    @functools.wraps(function)
    def as_declared(*arguments: Any, **values: Any) -> Any:
        given = inspect.signature(function).bind(*arguments, **values).arguments
        return published(*[given.pop(key) for key in inputs], **given)

    return typing.cast(Function, as_declared)
