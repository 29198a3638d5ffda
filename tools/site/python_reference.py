"""Prints the reference of the module `kiln` as Markdown, from its signatures and docstrings."""

import inspect
import re
import textwrap

import kiln


def entry(name: str, thing: object, level: int) -> str:
    signature = ""
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        # Annotations are in the stubs. Here they would bury the names.
        bare = [each.replace(annotation=each.empty)
                for each in inspect.signature(thing).parameters.values() if each.name != "self"]
        call = textwrap.fill(f"{name}{inspect.Signature(bare)}", 90, subsequent_indent="    ")
        signature = f"```python\n{call}\n```\n\n"
    text = re.sub(r"^    (\w+): ", r"- `\1`: ", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    text = re.sub(r"^(Options|Results):\n", r"\1:\n\n", text, flags=re.MULTILINE)
    return f"{'#' * level} {name}\n\n{signature}{text}\n"


def members_of(kind: type) -> list[str]:
    own = [base for base in kind.__mro__ if base.__module__.startswith("kiln")]
    return sorted({name for base in own for name in vars(base) if not name.startswith("_")})


public = {name: thing for name, thing in sorted(vars(kiln).items())
          if not name.startswith("_") and not name.endswith("Result")}
print("# Python reference\n\n[The guide](python.md) shows how these fit together.\n")
print("## Functions\n")
for name, thing in public.items():
    if inspect.isfunction(thing):
        print(entry(name, thing, 3))
for name, thing in public.items():
    if inspect.isclass(thing):
        print(entry(name, thing, 2))
        for member in members_of(thing):
            value = getattr(thing, member)
            if isinstance(value, property) or inspect.isroutine(value):
                print(entry(f"{name}.{member}", value, 3))
