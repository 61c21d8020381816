"""Turns the firmware's many readable modules into a few that take far less of a board's heap.

source.py reads them, and paging.py splits off the methods that run rarely. plan.py groups them
into units. reach.py finds what only a boot or a reply runs, and reply_code.py moves the second out.
names.py chooses new names, rewrite.py applies them, and emit.py and line_map.py write the result.
"""
