"""Counts crashes across restarts, reports them, and stops a crash loop."""

import io
import json
import os
import sys

import machine
from micropython import const

from . import settings

_FILE = "crash.json"
_LOOP = const(3)  # crashes without a healthy minute between them
_TRACE_CHARACTERS = const(600)


def may_start() -> bool:
    """Reports the last crash. False in safe mode, or if there is nothing to start with."""
    try:
        settings.hold_pins(settings.load()["board"])  # on battery, some boards die without this
        record = settings.read(_FILE)
    except settings.SettingsError as error:
        _print("safe_mode", message=str(error))
        return False
    # Not counted: a hang leaves a minute in which to reach the REPL, and some boards give this
    # cause after every power-up.
    if machine.reset_cause() == machine.WDT_RESET:
        _print("crash", count=0, message="the watchdog restarted the board")
    elif record:
        _print("crash", count=record["count"], message=record["message"])
    if record.get("count", 0) >= _LOOP:
        forget()
        _print("safe_mode", message="the agent keeps crashing; the next reset tries again")
        return False
    return True


def restart_after(error: Exception) -> None:
    if isinstance(error, settings.SettingsError):
        _print("safe_mode", message=str(error))
        return
    trace = io.StringIO()
    sys.print_exception(error, trace)
    message = trace.getvalue()[-_TRACE_CHARACTERS:]
    count = settings.read(_FILE).get("count", 0) + 1
    try:
        settings.write(_FILE, {"count": count, "message": message})
    except OSError:
        _print("safe_mode", message="a crash cannot be counted, as the flash is full: " + message)
        return
    machine.reset()


def forget() -> None:
    if _FILE in os.listdir(settings.FOLDER):
        os.remove(settings.FOLDER + _FILE)


def _print(event: str, **details: object) -> None:
    print()
    print(json.dumps(dict(details, event=event)))
