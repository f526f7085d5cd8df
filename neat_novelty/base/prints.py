"""Keeping what a task prints out of standard output, which with --json a program reads."""

import atexit
import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress


def _flush() -> None:
    """Python's buffers and C's, so that what waits in them goes where it was printed to."""
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        with suppress(OSError, ValueError):
            stream.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)


def divert_prints() -> None:
    """From now on, all that this process or its children print goes to standard error."""
    _flush()
    os.dup2(2, 1)


@contextmanager
def prints_diverted() -> Iterator[None]:
    """As `divert_prints`, within this block and again as the program ends."""
    usual = os.dup(1)
    try:
        divert_prints()
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(usual, 1)
        os.close(usual)
        # The last to be registered runs first, and so before any of the task's own.
        atexit.unregister(divert_prints)
        atexit.register(divert_prints)
