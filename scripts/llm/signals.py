"""Treat a request to end, or a closed terminal, as Ctrl-C."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def as_interrupts() -> Iterator[None]:
    """A signal that the program already handles or ignores, as under `nohup`, is left alone."""
    handlers = {signal.SIGTERM: _interrupt, signal.SIGHUP: _hang_up}
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in handlers if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, handlers[number])
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _interrupt(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # a parent such as make passes on the signal that its whole group got
    raise KeyboardInterrupt


def _hang_up(number: int, frame: object) -> None:
    for output in (1, 2):
        try:
            os.write(output, b"")
        except OSError:  # its terminal is gone, and printing would end the build
            os.dup2(os.open(os.devnull, os.O_WRONLY), output)
    _interrupt(number, frame)
