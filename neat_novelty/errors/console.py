"""The terminal of a command or a lab script: output that cannot fail, and a quiet Ctrl-C."""

import _thread
import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import TextIO

_PROGRAMS = ("neat-novelty", "neat_novelty", "neatXOR", "noveltyXOR", "evaluateXOR")
_READER_GONE = (errno.EPIPE, errno.EINVAL)  # as in `... | head`. Windows gives the second


def _program() -> str:
    name = sys.argv[0] if sys.argv else ""
    if name == "-m":  # Python is still looking for the module
        name = sys.orig_argv[-len(sys.argv)].removeprefix("-m")
    return os.path.splitext(os.path.basename(name))[0]


def command() -> str:
    """What starts the toolkit, as the user typed it, for the commands that we print."""
    return "neat-novelty" if _program() == "neat-novelty" else "python -m neat_novelty"


def quieten_ctrl_c() -> None:
    """In our own programs, and in nobody else's, Ctrl-C gives one line even during an import."""
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not (
        _program() in _PROGRAMS and usual and threading.main_thread().ident == _thread.get_ident()
    ):
        return
    pressed, report, report_lost = [], sys.excepthook, sys.unraisablehook

    def interrupt(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    def uncaught(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        if not pressed:  # not the error's type: a library may have turned it into an ImportError
            return report(kind, error, at)
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)

    def lost(what: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised in a callback, such as one of importlib's."""
        if what.exc_type is not KeyboardInterrupt:
            return report_lost(what)
        again = threading.Timer(0.05, _thread.interrupt_main)
        again.daemon = True
        with suppress(RuntimeError):  # the program is ending anyway
            again.start()

    sys.excepthook, sys.unraisablehook = uncaught, lost
    signal.signal(signal.SIGINT, interrupt)


class Output:
    """A stream that notes its first failure and goes on, so that the work is still saved."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.failure = stream, ""
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> object:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        try:
            self.stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self.stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        if error.errno not in _READER_GONE:
            self.failure = error.strerror or str(error)
        _discard(self.stream.fileno())  # or Python would try again as it exits


def _discard(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    if nowhere != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
    os.set_inheritable(descriptor, True)


def _opened(stream: TextIO | None, descriptor: int) -> TextIO:
    """After `>&-` there is no stream, and the next file to be opened would take its place."""
    if stream is not None:
        return stream
    _discard(descriptor)
    return open(descriptor, "w", closefd=False)


@contextmanager
def steady_output() -> Iterator[Output]:
    """Within this, no print fails. Yields standard output."""
    streams = _opened(sys.stdout, 1), _opened(sys.stderr, 2)
    sys.stdout, sys.stderr = outputs = Output(streams[0]), Output(streams[1])
    try:
        yield outputs[0]
    finally:
        for output in outputs:
            output.flush()
        sys.stdout, sys.stderr = streams
