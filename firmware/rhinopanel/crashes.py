"""Records a crash, with the source's own files and lines, and restarts."""

import io
import json
import sys

import machine
from micropython import const

from . import storage

_LINE_MAP = const("lines.txt")
_TRACE_CHARACTERS = const(600)
_SHORT_OF_MEMORY = const(
    "The board ran out of memory. Make main.py smaller, compile its modules with mpy-cross, "
    "or use a board with PSRAM.\n"
)


def restart_after(error: Exception) -> None:
    trace = io.StringIO()
    sys.print_exception(error, trace)
    message = "\n".join(map(_in_source, trace.getvalue().split("\n")))
    if isinstance(error, MemoryError):
        message += _SHORT_OF_MEMORY
    message = message[-_TRACE_CHARACTERS:]
    count = crash_count(storage.read("crash.json")) + 1
    try:
        storage.write("crash.json", {"count": count, "message": message})
    except OSError:
        cause = "a crash cannot be counted, as the flash is full: " + message
        print_event("safe_mode", message=cause, trace=message)
        return
    machine.reset()


def crash_count(record: dict) -> int:
    is_whole = type(record.get("count")) is int and isinstance(record.get("message"), str)
    return max(record["count"], 0) if is_whole else 0


def print_event(event: str, **details: object) -> None:
    print()
    print(json.dumps(dict(details, event=event)))


def _in_source(line: str) -> str:
    """`flash` merges the modules, and leaves a map from their lines back to the source's."""
    words = line.replace('"', " ").replace(",", " ").split()
    if len(words) < 4 or not words[1].startswith(_LINE_MAP + ":"):
        return line
    unit, number = words[1].partition(":")[2], int(words[3])
    try:
        with open(__file__.rpartition("/")[0] + "/" + _LINE_MAP) as rows:
            for row in rows:
                if row.startswith(unit + " "):
                    _, first, path, *lines = row.split()
                    if 0 <= number - int(first) < len(lines):
                        return '  File "rhinopanel/%s", line %s' % (
                            path,
                            lines[number - int(first)],
                        )
    except (OSError, ValueError):
        pass
    return line
