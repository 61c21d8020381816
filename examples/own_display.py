"""Drives an existing display library instead of the chat screen. Copy it as main.py.

The library here is micropython-lib's ssd1306: mpremote mip install ssd1306
"""

from machine import I2C, Pin
from ssd1306 import SSD1306_I2C  # type: ignore[import-not-found]

from rhinopanel.agent import Agent
from rhinopanel.supervisor import run

ROWS = {"state": 0, "question": 16, "problem": 16, "reply": 32}


class Display:
    proof = "ack"  # an I2C write raises OSError unless the panel acknowledges it

    def __init__(self) -> None:
        self._oled = SSD1306_I2C(128, 64, I2C(0, scl=Pin(22), sda=Pin(21)))

    def set_theme(self, theme: str) -> bool:
        """True only if the panel agrees, as far as `proof` can tell."""
        try:
            self._oled.invert(theme == "light")
        except OSError:
            return False
        return True

    def show(self, part: str, text: str) -> None:
        if part in ROWS:
            self._oled.fill_rect(0, ROWS[part], 128, 16, 0)
            self._oled.text(text, 0, ROWS[part])
            try:
                self._oled.show()
            except OSError:
                pass  # the next set_theme reports it


run(lambda: Agent(Display()))
