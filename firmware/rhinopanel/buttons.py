"""The board's buttons. They are polled, since Wi-Fi causes false interrupts on some pins."""

from machine import Pin


class Buttons:
    def __init__(self, buttons: list[dict], prompts: list[str]) -> None:
        self.count = len(buttons)
        self._pins = [
            Pin(button["pin"], Pin.IN, Pin.PULL_UP if button["pull_up"] else 0)
            for button in buttons
        ]
        self._prompts = prompts
        self._released = bytearray(self.count)  # so one held since power-up is no press

    def pressed(self) -> int | None:
        """A button that has gone down since the last call. Calls 50 ms apart debounce it."""
        for index in range(self.count):
            was_released = self._released[index]
            # Twice, because the radio can pull pins 36 and 39 low for some nanoseconds.
            self._released[index] = self._pins[index]() or self._pins[index]()
            if was_released and not self._released[index]:
                return index
        return None

    def prompt(self, index: int, theme: str) -> str:
        other = "light" if theme == "dark" else "dark"
        return self._prompts[index % len(self._prompts)].replace("{other}", other)
