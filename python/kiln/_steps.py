"""Makes a function or a method of each step in the registry."""

import inspect
import json
import sys
from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import _core, _descriptions, _made
from ._descriptions import Json, python_name
from ._detail import Detail
from ._elements import Elements
from ._errors import InvalidArgumentError
from ._options import Options
from ._types import Progress

# A call keeps the registry that it began with. Adding a step puts a new one here.
registry = _core.Registry()


def steps() -> list[Json]:
    """Every step's name, options and results, as `kiln help --json` has them."""
    return list(json.loads(registry.json()))


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Keeps this thread's calls to `count` threads, within a `with` block. Results are the same."""
    if count < 1:
        raise InvalidArgumentError(f"the count of threads must be at least 1, not {count}")
    before = _core.limit_threads(count)
    try:
        yield
    finally:
        _core.limit_threads(before)


def signature_of(step: Json) -> inspect.Signature:
    Parameter = inspect.Parameter
    kind: Any = Parameter.POSITIONAL_OR_KEYWORD
    parameters = [Parameter("self", kind)] if step["inputs"] > 0 else []
    for name, annotation, has_default, default in _descriptions.parameters_of(step):
        if name.startswith("*"):
            kind = Parameter.KEYWORD_ONLY
            if name != "*":
                parameters.append(Parameter(name[1:], Parameter.VAR_POSITIONAL))
        else:
            parameters.append(Parameter(name, kind, annotation=annotation,
                                        default=default if has_default else Parameter.empty))
    return inspect.Signature(parameters, return_annotation=_descriptions.return_type(step))


def as_result(value: object, mesh: _core.Mesh) -> object:
    if type(value) is _core.Chosen:
        return Elements(value, mesh)
    return int(value) if type(value) is float and value.is_integer() else value


def result_type_of(step: Json) -> Any:
    """A named tuple, which the package has under its name. None if the step gives no results."""
    name = _descriptions.result_name(step)
    if _descriptions.return_type(step) != name:
        return None
    fields = [python_name(each["name"]) for each in step["results"]]
    made: Any = namedtuple(name, fields, module=__package__)  # type: ignore[misc]
    setattr(_made, name, made)
    _made.__all__.append(name)
    return made


def function_of(step: Json) -> Callable[..., Any]:
    """Its arguments by position are Details, which are the inputs, and the positional options."""
    name = step["name"]
    own_name = python_name(name)
    options = Options(step)
    positional = [python_name(each["name"]) for each in step["options"] if each["positional"]]
    makes_detail = step["inputs"] == 0
    has_one_input = step["inputs"] == 1
    returns_text = _descriptions.returns_text(step)
    result_type = result_type_of(step)

    def inputs_among(arguments: tuple[Any, ...], values: dict[str, Any]) -> list[_core.Mesh]:
        """Moves the other arguments to `values`."""
        if "other" in values and step["inputs"] > 1:
            arguments += (values.pop("other"),)
        meshes = [each._mesh for each in arguments if isinstance(each, Detail)]
        others = [each for each in arguments if not isinstance(each, Detail)]
        if len(others) > len(positional) or (others and not values.keys().isdisjoint(positional)):
            raise TypeError(f"{own_name}() takes its options by name, as in "
                            f"{own_name}{signature_of(step)}")
        values.update(zip(positional, others))
        if len(meshes) != step["inputs"] and not (step["any_inputs"] and meshes):
            raise TypeError(f"{own_name}() takes {step['inputs']} Details, not {len(meshes)}")
        return meshes

    def run(*arguments: Any, progress: Progress | None = None, **values: Any) -> Any:
        if has_one_input and len(arguments) == 1 and type(arguments[0]) is Detail:
            meshes = [arguments[0]._mesh]  # The usual call, which is worth a microsecond.
        else:
            meshes = inputs_among(arguments, values)
        given = options.given(values, meshes)
        mesh = _core.Mesh() if makes_detail else meshes[0]
        results, output = registry.run(name, mesh, meshes[1:], given, progress)
        if returns_text:
            return output
        if output:
            sys.stdout.write(output)
        if makes_detail:
            return Detail._of(mesh)
        return result_type and result_type._make([as_result(each, mesh) for each in results])

    return run


def duplicate(self: Detail, *, progress: Progress | None = None) -> Detail:
    """Returns a copy, which shares its arrays until one of the two changes them."""
    return Detail._of(self._mesh.copy())


def swap(self: Detail, other: Detail, *, progress: Progress | None = None) -> None:
    """Exchanges the contents of two Details."""
    self._mesh.swap(other._mesh)


def publish(step: Json) -> Callable[..., Any]:
    """Makes the step a function of the package, or a method of Detail."""
    name = python_name(step["name"])
    function: Any = function_of(step)
    function.__name__ = name
    function.__qualname__ = name if step["inputs"] == 0 else f"Detail.{name}"
    function.__module__ = __package__
    function.__doc__ = _descriptions.docstring_of(step)
    function.__signature__ = signature_of(step)
    setattr(_made if step["inputs"] == 0 else _made.StepMethods, name, function)
    return function  # type: ignore[no-any-return]


def publish_all() -> None:
    for step in steps():
        publish(step)
        if step["inputs"] == 0:
            _made.__all__.append(python_name(step["name"]))
    # These two arrange the command line's stack, which Python does not have.
    for function in (duplicate, swap):
        setattr(_made.StepMethods, function.__name__, function)


publish_all()
