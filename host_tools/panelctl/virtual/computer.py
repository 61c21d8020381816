"""Whether this computer can run a virtual board."""

import platform
from contextlib import suppress
from importlib import import_module

from panelctl.errors import PanelError


def obstacle() -> str | None:
    """Why this computer cannot run a virtual board, if it cannot."""
    if (platform.system(), platform.machine()) == ("Linux", "x86_64"):
        with suppress(ImportError):
            import_module("panelctl.virtual.uart")
            return None
    return (
        "The virtual board needs Linux on x86-64 (WSL will do): elsewhere MicroPython's unix port "
        "lacks viper, or the ptys differ. Real boards work from this computer."
    )


def check_computer() -> None:
    if reason := obstacle():
        raise PanelError(reason)
