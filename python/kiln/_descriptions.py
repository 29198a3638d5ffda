"""A step as the registry describes it, in Python's terms: names, types, defaults and docstrings.

The functions and their type stub are both made from these. As a program, this writes the stub:

    python _descriptions.py steps.json _made.pyi
"""

import json
import keyword
import sys
import textwrap
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RESULT_TYPES = {"number": "float", "numbers": "list[float]", "text": "str", "elements": "Elements"}


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def takes_numbers(option: Json) -> bool:
    return option["type"] in ("integer", "real")


def default_of(option: Json) -> object:
    text = option["default"]
    if option["type"] == "flag":
        return False
    if not text or not takes_numbers(option):
        return text or None
    kind = int if option["type"] == "integer" else float
    numbers = tuple(kind(float(word)) for word in text.replace(",", " ").split())
    return numbers if option["list"] or option["size"] > 1 else numbers[0]


def type_of(option: Json) -> str:
    if option["type"] == "flag":
        return "bool"
    if takes_numbers(option):
        if option["list"] or option["size"] > 1:
            return "ArrayLike"
        return "SupportsIndex" if option["type"] == "integer" else "SupportsFloat"
    if option["type"] == "choice":
        return f"Literal[{', '.join(map(repr, option['choices']))}]"
    if option["type"] == "path":
        return "StrPath | Iterable[StrPath]" if option["repeatable"] else "StrPath"
    if option["syntax"] == "selection":
        return "Selection"
    if option["repeatable"]:
        return "str | Iterable[str] | Mapping[str, object]"
    return "str" if option["form"] == "NAME" else "str | ArrayLike"


def result_name(step: Json) -> str:
    return python_name(step["name"]).title().replace("_", "") + "Result"


def returns_text(step: Json) -> bool:
    """Whether its report is all that it has to give."""
    return step["report"] and any(option["name"] == "json" for option in step["options"])


def return_type(step: Json) -> str:
    if step["inputs"] == 0 or step["name"] == "duplicate":
        return "Detail"
    if returns_text(step):
        return "str"
    return result_name(step) if step["results"] else "None"


def parameters_of(step: Json) -> list[tuple[str, str, bool, object]]:
    """Each has its name, its type, whether it has a default, and that default. A name that starts
    with a star ends those that can be given by position."""
    def of(option: Json) -> tuple[str, str, bool, object]:
        is_optional = default_of(option) is None and not option["required"]
        return (python_name(option["name"]), type_of(option) + (" | None" if is_optional else ""),
                not option["required"], default_of(option))

    others = [f"other{number}" if number > 1 else "other" for number in range(1, step["inputs"])]
    return [*((name, "Detail", False, None) for name in others),
            *(of(option) for option in step["options"] if option["positional"]),
            ("*others" if step["any_inputs"] else "*", "Detail", False, None),
            *(of(option) for option in step["options"] if not option["positional"]),
            ("progress", "Progress | None", True, None)]


def docstring_of(step: Json) -> str:
    lines = [step["summary"]]
    if step["inputs"] > 1:
        lines += ["", "The top model is `other`, and the one below is this Detail."]
    for title, entries in (("Options", step["options"]), ("Results", step["results"])):
        if entries:
            lines += ["", f"{title}:"]
            lines += [f"    {python_name(each['name'])}: {each['help']}" for each in entries]
    return "\n".join(lines)


def stub_of(step: Json) -> str:
    words = ["self"] if step["inputs"] > 0 else []
    for name, annotation, has_default, default in parameters_of(step):
        word = name if name == "*" else f"{name}: {annotation}"
        words.append(f"{word} = {default!r}" if has_default else word)
    docstring = textwrap.indent(docstring_of(step).replace("\\", "\\\\").replace('"', "'"), "    ")
    return (f"def {python_name(step['name'])}({', '.join(words)}) -> {return_type(step)}:\n"
            f'    """{docstring.lstrip()}\n    """\n')


def write_stub(steps: list[Json], path: Path) -> None:
    functions = [step for step in steps if step["inputs"] == 0]
    with_results = [step for step in steps if return_type(step) == result_name(step)]
    names = [python_name(step["name"]) for step in functions] + list(map(result_name, with_results))
    parts = [textwrap.dedent(f"""\
        from collections.abc import Iterable, Mapping
        from typing import Literal, SupportsFloat, SupportsIndex

        from numpy.typing import ArrayLike

        from ._detail import Detail
        from ._elements import Elements, Selection
        from ._types import Progress, StrPath

        __all__ = {names}
        """)]
    for step in with_results:
        fields = (f"    {python_name(each['name'])}: {RESULT_TYPES[each['type']]}\n"
                  for each in step["results"])
        parts.append(f"class {result_name(step)}:\n{''.join(fields)}")
    parts += map(stub_of, functions)
    parts.append("class StepMethods:")
    parts += (textwrap.indent(stub_of(step), "    ") for step in steps if step["inputs"] > 0)
    path.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    write_stub(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]))
