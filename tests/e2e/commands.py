"""Runs the program's client commands against a node, in a pipe or on a terminal."""

import fcntl
import json
import os
import struct
import subprocess
import termios
from dataclasses import dataclass

from node import PATIENCE_SECONDS, PROGRAM


def environment_for(url, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MILLRACE_")}
    return inherited | {"MILLRACE_ENDPOINT": url} | variables


@dataclass
class Outcome:
    code: int
    out: str
    errors: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n")[:-1]]


class Commands:
    def __init__(self, url, folder=None, **variables):
        self.url, self.folder, self.environment = url, folder, environment_for(url, **variables)

    @classmethod
    def of(cls, node, folder=None, **variables):
        return cls(f"http://127.0.0.1:{node.port}", folder, **variables)

    def start(self, *arguments, **streams):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams
        return subprocess.Popen([PROGRAM, *arguments], env=self.environment, cwd=self.folder, **pipes)

    def run(self, *arguments, piped=b"", code=0):
        with self.start(*arguments) as process:
            try:
                out, errors = process.communicate(piped, PATIENCE_SECONDS)
            finally:
                process.kill()
        assert process.returncode == code, errors
        return Outcome(process.returncode, out.decode(), errors.decode())

    def on_terminal(self, *arguments, typed=b"", columns=100, code=0):
        """Gives all that the terminal was sent."""
        screen, terminal = os.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        shown = b""
        with self.start(*arguments, stdin=terminal, stdout=terminal, stderr=terminal) as process:
            os.close(terminal)
            os.write(screen, typed)
            try:
                while piece := os.read(screen, 65536):
                    shown += piece
            except OSError:  # How Linux tells that the program has closed its side.
                pass
        os.close(screen)
        assert process.returncode == code, shown
        return shown.decode().replace("\r\n", "\n")
