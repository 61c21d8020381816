"""The files that the agent keeps in /panel. docs/formats.md describes them."""

import json
import os

from machine import Pin
from micropython import const

FOLDER = "/panel/"
_FORMAT = const(1)


class SettingsError(Exception):
    pass


def load() -> dict:
    settings = read("settings.json")
    if not settings:
        raise SettingsError("/panel/settings.json is missing or damaged: run panelctl flash")
    return settings


def hold_pins(board: dict) -> None:
    """Sets the pins that keep a board powered, or its other parts off the bus."""
    for level, name in enumerate(("low", "high")):
        for number in board["hold"][name]:
            Pin(number, Pin.OUT, value=level)


def load_theme() -> str:
    return "dark" if read("state.json").get("theme") == "dark" else "light"


def save_theme(theme: str) -> None:
    write("state.json", {"theme": theme})


def read(name: str) -> dict:
    """Empty if the file is missing or damaged."""
    try:
        with open(FOLDER + name) as file:
            content = json.load(file)
    except (OSError, ValueError):
        return {}
    if not isinstance(content, dict):
        return {}
    if content.get("format") != _FORMAT:
        raise SettingsError("%s%s is from a later release: flash that release" % (FOLDER, name))
    return content


def write(name: str, content: dict) -> None:
    """A power cut leaves the old file or the new, because littlefs renames atomically."""
    with open(FOLDER + "next.json", "w") as file:
        json.dump(dict(content, format=_FORMAT), file)
    os.rename(FOLDER + "next.json", FOLDER + name)
