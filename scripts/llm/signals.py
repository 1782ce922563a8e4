"""Treat a request to end, or a closed terminal, as Ctrl-C."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def as_interrupts(received: list[int]) -> Iterator[None]:
    """Note each signal in `received`. One that the program handles or ignores, as under `nohup`, is left alone."""

    def interrupt(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a parent such as make passes on the signal that its whole group got
        received.append(number)
        if number == signal.SIGHUP:
            _drop_closed_outputs()
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    taken = [
        number for number in (signal.SIGTERM, signal.SIGHUP) if is_main and signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _drop_closed_outputs() -> None:
    for output in (1, 2):
        try:
            os.write(output, b"")
        except OSError:  # its terminal is gone, and printing would end the build
            os.dup2(os.open(os.devnull, os.O_WRONLY), output)
