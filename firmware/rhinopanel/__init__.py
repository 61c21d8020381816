"""A MicroPython agent that joins a UnitedRhino AI conversation and switches its display."""

import gc

__version__ = "0.2.0"

# Collecting early keeps the heap compact, above all while this package is being imported. An
# ESP32 whose heap has no gap large enough doubles it, out of the memory that Wi-Fi and TLS need.
gc.threshold(8192)
