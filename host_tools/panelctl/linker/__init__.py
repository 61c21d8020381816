"""Turns the firmware's many readable modules into a few that take far less of a board's heap.

source.py reads them, plan.py groups them into units, names.py chooses new names, rewrite.py
applies those, boot_code.py finds what can go after a boot, and emit.py writes each unit with a map
back to its source lines.
"""
