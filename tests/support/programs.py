"""Runs the programs in tests/firmware/programs on real MicroPython, with the compiled firmware."""

import functools
import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from panelctl import toolchain
from panelctl.device import package
from panelctl.virtual import interpreter
from support import ROOT


@functools.cache
def _library():
    folder = tempfile.TemporaryDirectory()
    for name, content in package.build(interpreter.architecture(), {}).items():
        target = Path(folder.name, "rhinopanel", name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return folder


@contextmanager
def program(name):
    """Yields a function that sends the program one JSON line, and returns the one it answers."""
    script = ROOT / "tests" / "firmware" / "programs" / f"{name}.py"
    with subprocess.Popen(
        [toolchain.micropython(), "-X", "heapsize=16M", script],
        env=interpreter.environment(Path(_library().name)),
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
