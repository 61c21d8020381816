"""A board's raw REPL, through mpremote."""

import ast
import io
import os
import time
from contextlib import redirect_stdout, suppress
from typing import Any, Self

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from panelctl.device import ports
from panelctl.errors import PanelError

_CONTROL_C = b"\x03"
_ATTEMPTS = 4
_ATTEMPT_SECONDS = 3
_READ_SECONDS = 2
_RUN_SECONDS = 120


class NoReplError(PanelError):
    """Nothing on the port answers as MicroPython does."""


class Repl:
    """Entering stops the agent, and soft-resets the board without running main.py."""

    def __init__(self, port: str) -> None:
        self._port = port

    def __enter__(self) -> Self:
        ports.open_port(self._port).close()  # mpremote would not say why this fails
        device = os.path.realpath(self._port) if os.path.exists(self._port) else self._port
        try:
            self._transport = SerialTransport(device, ports.BAUD_RATE, timeout=_READ_SECONDS)
            self._transport.serial.write_timeout = _ATTEMPT_SECONDS
        except (TransportError, OSError) as error:
            raise PanelError(f"Cannot open {self._port}: {error}") from None
        for _ in range(_ATTEMPTS):  # opening the port resets some boards, which then miss Ctrl-C
            with suppress(TransportError, OSError), redirect_stdout(io.StringIO()):
                self._transport.enter_raw_repl(timeout_overall=_ATTEMPT_SECONDS)
                return self
        self.__exit__()
        raise NoReplError(
            f"Nothing on {self._port} answers as MicroPython. If it is installed, its program "
            "may swallow Ctrl-C: try again while you press and release the reset button."
        )

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._transport.close()
        self._transport.serial.close()

    def run(self, code: str | bytes) -> str:
        """Returns what the code printed."""
        try:
            printed, error = self._transport.exec_raw(code, timeout=_RUN_SECONDS)
        except (TransportError, TransportExecError, OSError) as failure:
            raise PanelError(
                f"The board stopped answering ({failure}). Check the cable and its power, "
                "and try again."
            ) from None
        if error:
            raise PanelError(f"The board raised an error:\n{error.decode(errors='replace')}")
        return str(printed.decode(errors="replace"))

    def call(self, function: str, *arguments: object) -> Any:
        """Calls a function on the board, with arguments and a result that are literals."""
        printed = self.run(f"print(repr({function}(*{arguments!r})))")
        return ast.literal_eval(printed.splitlines()[-1])

    def start(self, code: str) -> None:
        """Starts a program, and leaves it running."""
        self._transport.exec_raw_no_follow(code)

    def restart(self) -> None:
        """A hard reset, after which main.py runs."""
        # A native USB port vanishes at once. And a command may have been cut off half-way.
        with suppress(TransportError, OSError), redirect_stdout(io.StringIO()):
            self._transport.serial.write(_CONTROL_C)
            self._transport.enter_raw_repl(soft_reset=False, timeout_overall=_ATTEMPT_SECONDS)
            self.start("import machine; machine.reset()")
        time.sleep(0.1)
