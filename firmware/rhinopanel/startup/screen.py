"""Builds the screen that a board file describes."""

from time import ticks_ms

from micropython import const

from ..display.glyphs import Glyphs
from ..display.screen import Screen
from . import design
from .panel import build as build_panel

_STRIP_BYTES = const(2560)


def build(board: dict, glyph_path: str, theme: str) -> tuple[Screen, str | None]:
    """The lit screen, and what is wrong with its panel, if anything."""
    panel = board["panel"]
    driver, _touch, problem = build_panel(board, memoryview(bytearray(_STRIP_BYTES)))
    assert driver
    monochrome = driver.monochrome

    glyphs = Glyphs(glyph_path)
    layout = design.layout(panel["width"], panel["height"], panel["round"], glyphs.height)
    themes = {name: design.styles(name, monochrome) for name in design.COLOURS}
    screen = Screen(driver, glyphs, layout, themes, theme)
    screen.tick(ticks_ms())  # the controller's memory is random until now
    driver.set_brightness(screen.brightness)
    return screen, problem
