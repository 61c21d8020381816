"""Installs the agent on a board, so that a cut at any point leaves a whole version."""

import base64
import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass

from panelctl import paths
from panelctl.device import bundle, image, package
from panelctl.device.boards import Board
from panelctl.device.console import AtReplError, BoardConsole, Event
from panelctl.device.repl import NoReplError, Repl
from panelctl.errors import PanelError

_PACKAGE = "/lib/rhinopanel/"
_CHUNK_BYTES = 2_048
_BLOCK_BYTES = 4_096
_REAPPEAR_SECONDS = 10

Progress = Callable[[int, int], None]  # bytes sent, of how many


@dataclass(frozen=True)
class Deployment:
    uploaded: int
    unchanged: int
    saved_main: str | None


def install(
    port: str,
    board: Board,
    data: bundle.Data,
    *,
    keep_main: bool = False,
    progress: Progress = lambda _sent, _total: None,
) -> Deployment:
    """Uploads what differs, and restarts the board."""
    try:
        with Repl(port) as repl:
            try:
                return _install(repl, port, board, data, keep_main, progress)
            finally:
                repl.restart()
    except NoReplError as error:
        raise PanelError(f"{error}\nOtherwise, {image.advice(board, port)}") from None


def is_virtual(port: str) -> bool:
    with Repl(port) as repl:
        machine = repl.run("import os; print(os.uname().machine)")
        repl.restart()
    return machine.startswith("Virtual board")


def wait_for_agent(port: str) -> Event:
    """Its status. A board with native USB takes its port away while it restarts."""
    deadline = time.monotonic() + _REAPPEAR_SECONDS
    while True:
        try:
            with BoardConsole(port) as console:
                return console.status(timeout=30)
        except AtReplError:
            raise PanelError(
                "The board restarted, but its main.py did not start the agent. "
                'To see why, run: mpremote exec "import main"'
            ) from None
        except PanelError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _install(
    repl: Repl, port: str, board: Board, data: bundle.Data, keep_main: bool, progress: Progress
) -> Deployment:
    repl.run((paths.ONBOARD / "installer.py").read_bytes())
    survey = repl.call("survey")
    image.check(board, port, survey)
    compiled = data.firmware(package.architecture(survey["mpy"]))
    firmware = {_PACKAGE + name: content for name, content in compiled.items()}
    wanted = {**firmware, **{f"/panel/{name}": content for name, content in data.files().items()}}
    present = repl.call("prepare")
    if not (keep_main and "/main.py" in present):
        wanted["/main.py"] = bundle.main_script()

    def is_there(path: str) -> bool:
        return present.get(path) in (_digest(wanted[path]), data.glyph_name)

    uploads = [path for path in wanted if not is_there(path)]
    has_strays = any(path.startswith(_PACKAGE) and path not in firmware for path in present)
    replaces_package = has_strays or not all(map(is_there, firmware))
    copies = [path for path in firmware if replaces_package and is_there(path)]
    _check_room(repl, [len(wanted[path]) for path in uploads + copies])

    total, sent = sum(len(wanted[path]) for path in uploads), 0
    for path in uploads:
        repl.call("begin", path)
        for start in range(0, len(wanted[path]), _CHUNK_BYTES):
            chunk = wanted[path][start : start + _CHUNK_BYTES]
            repl.call("add", base64.b64encode(chunk))
            sent += len(chunk)
            progress(sent, total)
        _verify(path, repl.call("end", path), wanted[path])
    for path in copies:
        _verify(path, repl.call("keep", path), wanted[path])
    saved_main = repl.call("commit", data.glyph_name)
    return Deployment(len(uploads), len(wanted) - len(uploads), saved_main)


def _check_room(repl: Repl, sizes: list[int]) -> None:
    needed = sum(size + _BLOCK_BYTES for size in sizes)
    free = repl.call("free_bytes")
    if needed > free:
        raise PanelError(
            f"The upload needs {needed // 1024} KB and the board has {free // 1024} KB free. "
            "Remove files that you do not need, with: mpremote rm"
        )


def _verify(path: str, digest: str, content: bytes) -> None:
    if digest != _digest(content):
        raise PanelError(f"{path} arrived damaged, so nothing was changed. Try another cable.")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
