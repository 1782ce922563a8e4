"""Run `transformers serve` on loopback for as long as this process lives."""

import asyncio
import importlib.util
import socket
import sys
from pathlib import Path
from subprocess import PIPE, Popen

from ..core import Error, UsageError

STARTUP_S = 300
# Runs the `transformers` command. It exits when its standard input closes, as happens when this process is killed.
_SERVER = """
import importlib.metadata, os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
importlib.metadata.distribution("transformers").entry_points["transformers"].load()()
"""


class LocalServer:
    def __init__(self, log_path: Path) -> None:
        if not all(map(importlib.util.find_spec, ("transformers", "torch", "fastapi"))):
            raise UsageError('--endpoint local needs the `local` extra: pip install ".[local]" in a clone of rowsmith.')
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        self.url, self._log_path = f"http://127.0.0.1:{self._port}/v1", log_path
        command = [sys.executable, "-c", _SERVER, "serve", "--host", "127.0.0.1", "--port", str(self._port)]
        with log_path.open("wb") as log:  # in a session of its own, so that Ctrl-C lets calls in flight finish
            self._process = Popen(command, stdin=PIPE, stdout=log, stderr=log, start_new_session=True)

    async def ready(self) -> None:
        for _ in range(STARTUP_S * 5):
            if self._process.poll() is not None:
                break
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return
            await asyncio.sleep(0.2)
        raise Error(f"The local model server did not start. Its output is in {self._log_path}.")

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
