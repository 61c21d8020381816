"""Builds the screen that a board file describes."""

from time import ticks_ms

from machine import PWM, Pin
from micropython import const

from ..display.glyphs import Glyphs
from ..display.screen import Screen
from . import design

_BACKLIGHT_HZ = const(5_000)
_FULL_DUTY = const(65535)


def build(board: dict, glyph_path: str, theme: str) -> tuple[Screen, str | None]:
    """The lit screen, and what is wrong with its panel, if anything."""
    panel = board["panel"]
    backlight = None if panel["backlight"] is None else Pin(panel["backlight"], Pin.OUT, value=0)
    monochrome = bool(board["i2c"])
    if monochrome:
        from .oled import build as build_panel
    else:
        from .tft import build as build_panel  # type: ignore[assignment]
    driver, problem = build_panel(board)

    glyphs = Glyphs(glyph_path)
    layout = design.layout(panel["width"], panel["height"], panel["round"], glyphs.height)
    themes = {name: design.styles(name, monochrome) for name in design.COLOURS}
    screen = Screen(driver, glyphs, layout, themes, theme)
    screen.tick(ticks_ms())  # the controller's memory is random until now
    if backlight and panel["brightness"] < 100:
        PWM(backlight, freq=_BACKLIGHT_HZ, duty_u16=_FULL_DUTY * panel["brightness"] // 100)
    elif backlight:
        backlight(1)
    return screen, problem
