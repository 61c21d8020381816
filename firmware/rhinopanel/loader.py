"""Gives back the heap of code that has done its job.

An ESP32 keeps imported bytecode on the heap, and its first heap is 56,000 bytes.
"""

import sys


def unload(*names: str) -> None:
    """Forgets modules of this package. The next import reads them from flash again."""
    for name in names:
        package, _, module = ("rhinopanel." + name).rpartition(".")
        if sys.modules.pop("rhinopanel." + name, None):
            delattr(sys.modules[package], module)
