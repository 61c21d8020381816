"""A MicroPython agent that joins a UnitedRhino AI conversation and switches its display.

This file is also the launcher: it decides which release the rest of the package comes from. No
update replaces it, so it imports nothing of the package, and its file names never change. A
release's note moves by renames, each of which a power cut leaves done or undone:

    errand.json -> releases/next.json -> releases/trial.json -> releases/kept.json
                                               '-> errand.json, to report that the trial failed
"""

import gc

from micropython import const

__version__ = "0.2.0"
trial_watchdog = None  # set in a release's first boot

_RELEASES = const("/panel/releases/")
_WATCHDOG_MS = const(60_000)

# Collecting early keeps the heap compact, above all while this package is being imported. An
# ESP32 whose heap has no gap large enough doubles it, out of the memory that Wi-Fi and TLS need.
gc.threshold(4096)


def _launch(package: dict) -> None:
    import json  # here, so that the package's own names stay few
    import os

    def move(name: str, target: str) -> bool:
        try:
            os.rename(_RELEASES + name, target)
        except OSError:
            return False
        return True

    move("trial.json", "/panel/errand.json")
    is_trial = move("next.json", _RELEASES + "trial.json")
    if is_trial:  # a release that hangs, or ends at the REPL, must still be followed by a boot
        from machine import WDT

        package["trial_watchdog"] = WDT(timeout=_WATCHDOG_MS)
    try:
        with open(_RELEASES + ("trial.json" if is_trial else "kept.json")) as file:
            note = json.load(file)
        folder, version = _RELEASES + note["folder"], str(note["version"])
        has_program = "main.py" in os.listdir(folder)
    except Exception:  # there is none, or its note is damaged: the flashed package runs
        return
    package["__path__"], package["__version__"] = folder, version
    if has_program:
        execfile(folder + "/main.py", {"__name__": "__main__"})  # noqa: F821
        raise RuntimeError("the release's program has ended")  # so /main.py does not go on


_launch(globals())
del _launch
