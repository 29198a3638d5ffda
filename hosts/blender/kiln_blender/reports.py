"""Shows Kiln's errors and warnings as Blender does its own."""

import warnings
from collections.abc import Callable
from typing import Any

import kiln


def reporting(operator: Any, work: Callable[[], None]) -> set[str]:
    """Returns what an operator's `execute` should."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", kiln.KilnWarning)
        try:
            work()
        except kiln.Error as error:
            operator.report({"ERROR"}, str(error))
            return {"CANCELLED"}
    for warning in caught:
        operator.report({"WARNING"}, str(warning.message))
    return {"FINISHED"}
