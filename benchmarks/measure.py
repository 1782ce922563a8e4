"""Time one command, and watch its memory."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile


@dataclass
class Timing:
    seconds: float
    heap_mb: float  # anonymous memory: resident memory would also count Arrow files that are only mapped


def measure(*words, module="rowsmith", **options):
    with TemporaryFile() as output:
        started, heap_kb = time.monotonic(), 0
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, words)], stdout=output, stderr=output, **options
        )
        while process.poll() is None:
            with suppress(OSError, IndexError):
                heap_kb = max(
                    heap_kb, int(Path(f"/proc/{process.pid}/status").read_text().split("RssAnon:")[1].split()[0])
                )
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        seconds = time.monotonic() - started
        output.seek(0)
        assert process.returncode == 0, output.read()[-2000:].decode(errors="replace")
    return Timing(seconds, heap_kb / 1024)
