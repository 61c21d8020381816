"""A MicroPython agent that joins a UnitedRhino AI conversation and switches its display."""

__version__ = "0.1.0"
