"""Finds and opens serial ports, and says what to do when that fails."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import serial
from serial.tools import list_ports

from panelctl.errors import PanelError

BAUD_RATE = 115_200
_BRIDGE_MAKERS = (0x1A86, 0x10C4, 0x303A, 0x0403)  # WCH, Silicon Labs, Espressif, FTDI


def choose(port: str | None) -> str:
    """The given port, or else the only one that can be an ESP32 board."""
    if port:
        return port
    found = sorted(each.device for each in list_ports.comports() if each.vid in _BRIDGE_MAKERS)
    if not found:
        raise PanelError(
            "No board found on USB. Plug one in with a data cable (a CYD needs USB-A at the "
            "computer's end), or name its port with --port."
        )
    if len(found) > 1:
        raise PanelError(f"More than one port could be the board: {', '.join(found)}. Add --port.")
    return found[0]


def open_port(port: str) -> serial.Serial:
    with _explained(port):
        return serial.serial_for_url(
            port, BAUD_RATE, timeout=0.05, write_timeout=10, exclusive=True
        )


@contextmanager
def _explained(port: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        code = getattr(error, "errno", None)
        if code == errno.ENOENT:
            advice = "it does not exist. Check the cable, and the name given to --port."
        elif code == errno.EACCES:
            advice = (
                f"no permission. Run: sudo usermod -aG {_group(port)} $USER, then log in again."
            )
        elif code in (errno.EBUSY, errno.EAGAIN):
            advice = "it is busy. Close the other program that has it open, such as Thonny or logs."
        else:
            advice = f"{error}. Check that it is a serial port and that nothing else has it open."
        raise PanelError(f"Cannot open {port}: {advice}") from None


def _group(port: str) -> str:
    import grp

    return grp.getgrgid(os.stat(port).st_gid).gr_name
