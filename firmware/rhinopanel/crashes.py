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
    if machine.reset_cause() == machine.WDT_RESET:
        record = _count("the watchdog restarted the board")
    if record:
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
    if _count(message):
        machine.reset()
    _print("safe_mode", message="a crash could not be counted, as the flash is full: " + message)


def forget() -> None:
    if _FILE in os.listdir(settings.FOLDER):
        os.remove(settings.FOLDER + _FILE)


def _count(message: str) -> dict:
    """The new record, which is empty if it could not be kept."""
    record = {"count": settings.read(_FILE).get("count", 0) + 1, "message": message}
    try:
        settings.write(_FILE, record)
    except OSError:
        return {}
    return record


def _print(event: str, **details: object) -> None:
    print()
    print(json.dumps(dict(details, event=event)))
