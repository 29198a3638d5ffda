"""Undo and redo."""

from collections.abc import Iterator
from contextlib import contextmanager

from . import _core
from ._detail import Detail


class History:
    """Undo and redo for one Detail. A step holds only the rows that changed, and the oldest are
    forgotten to keep within `max_bytes`. Changes that were not recorded become a step with no name.
    """

    def __init__(self, detail: Detail, max_bytes: int = 256 << 20) -> None:
        self._history = _core.History(detail._mesh, max_bytes)
        self._is_running = False

    def record(self, name: str, merge_key: int = 0) -> bool:
        """Makes a step of what has changed, if anything has. Steps in a row with the same key,
        other than 0, become one."""
        return self._history.record(name, merge_key)

    @contextmanager
    def run(self, name: str, merge_key: int = 0) -> Iterator[None]:
        """Records what a `with` block does, or takes it all back if the block raises. A block
        inside another is part of the outer one."""
        if self._is_running:
            yield
            return
        self.record("")
        self._is_running = True
        try:
            yield
        except BaseException:
            self.revert()
            raise
        finally:
            self._is_running = False
        self.record(name, merge_key)

    def revert(self) -> None:
        """Takes back all that has changed since the last step."""
        self._history.revert()

    def undo(self) -> bool:
        return self._history.undo()

    def redo(self) -> bool:
        return self._history.redo()

    @property
    def undo_names(self) -> list[str]:
        """The next to be undone comes first."""
        return self._history.undo_names()

    @property
    def redo_names(self) -> list[str]:
        return self._history.redo_names()

    def clear(self) -> None:
        self._history.clear()
