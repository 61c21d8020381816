"""The virtual board: real MicroPython, with models of the chip and the panel around it."""
