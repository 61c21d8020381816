"""Runs the programs in tests/firmware/programs on real MicroPython, with the firmware's source."""

import json
import subprocess
from contextlib import contextmanager

from panelctl import paths, toolchain
from panelctl.virtual import interpreter
from support import ROOT


@contextmanager
def program(name):
    """Yields a function that sends the program one JSON line, and returns the one it answers."""
    script = ROOT / "tests" / "firmware" / "programs" / f"{name}.py"
    with subprocess.Popen(
        [toolchain.micropython(), "-X", "heapsize=16M", script],
        env=interpreter.environment(paths.FIRMWARE),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:

        def ask(*request):
            process.stdin.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
            process.stdin.flush()
            line = process.stdout.readline()
            assert line.startswith((b"[", b"{", b'"')), (line + process.stdout.read()).decode()
            return json.loads(line)

        yield ask
