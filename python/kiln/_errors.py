"""What Kiln raises. Each is also the built-in exception of its kind."""

import errno
import os
import sys
import warnings
from types import FrameType


class Error(Exception):
    """The base of all. The Detail is as it was before the call."""


class InvalidArgumentError(Error, ValueError):
    """A value is out of range, or makes no sense for the call."""


class StaleError(Error, LookupError):
    """Elements have been removed or renumbered since they were chosen."""


class NotFoundError(Error, KeyError):
    """Nothing has that name."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the sentence in quotes.


class TypeMismatchError(Error, TypeError):
    """An attribute or parameter is of another type."""


class LimitError(Error, ValueError):
    """The job is past one of Kiln's limits."""


class BadFileError(Error, ValueError):
    """A file is damaged, or of another format."""


class FileError(Error, OSError):
    """The system could not read or write a file."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file or folder."""


class Cancelled(Error):
    """A progress callback returned False."""


class InternalError(Error, RuntimeError):
    """An invariant is broken, or a dependency failed."""


class BusyError(Error, RuntimeError):
    """The object is being changed by another thread, or by an `edit` block."""


class KilnWarning(UserWarning):
    """Something was repaired or left out."""


# In the order of kiln::ErrorCode.
KINDS = (InvalidArgumentError, StaleError, NotFoundError, TypeMismatchError, LimitError,
         BadFileError, FileError, Cancelled, InternalError)


def exception_for(code: int, message: str) -> Error:
    if KINDS[code] is FileError and message.endswith(os.strerror(errno.ENOENT)):
        missing = MissingFileError(message)
        missing.errno = errno.ENOENT
        return missing
    return KINDS[code](message)


def warn(message: str) -> None:
    """Points at the line of the user's own that made the call."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, KilnWarning, stacklevel=level)
