"""A kit's panel with its wires: which pins reach the controller, and what the glass shows."""

from dataclasses import dataclass
from enum import StrEnum

from PIL import Image, ImageDraw

from panelctl.virtual import oled_model, tft_model
from panelctl.virtual.kits import Kit
from panelctl.virtual.oled_model import OledModel
from panelctl.virtual.tft_model import TftModel

_FASTEST_READ_HZ = 6_670_000
_CLOCK_IDLES_HIGH = 3


class PanelFault(StrEnum):
    STUCK = "stuck"
    UNPLUGGED = "unplugged"
    BROWNOUT = "brownout"
    NONE = "none"


@dataclass(frozen=True)
class SpiLines:
    """The pins that an SPI transfer really drives or samples; None for one that it does not."""

    clock: int | None
    output: int | None
    input: int | None
    hz: int
    mode: int


def memory_size(controller: str) -> tuple[int, int]:
    if controller in oled_model.COLUMNS:
        return oled_model.COLUMNS[controller], oled_model.ROWS
    sheet = tft_model.DATASHEETS[controller]
    return sheet.columns, sheet.rows


class Panel:
    def __init__(self, kit: Kit) -> None:
        self.kit = kit
        self.complaints: list[str] = []
        self.bus_bytes = 0  # not counting I2C addresses
        self.changed = True
        kind = OledModel if kit.controller in oled_model.COLUMNS else TftModel
        self.controller: OledModel | TftModel = kind(kit, self.complaints.append)
        self._plugged = True
        self._levels: dict[int | None, float] = {}  # of the pins that the chip drives

    def set_fault(self, fault: PanelFault) -> None:
        self.controller.stuck = fault == PanelFault.STUCK
        self._plugged = fault != PanelFault.UNPLUGGED
        if fault == PanelFault.BROWNOUT:
            self.power_up()

    def power_up(self) -> None:
        self.controller.power_up()
        self.changed = True

    def drive(self, pin: int, level: float | None, now: int) -> None:
        """`level` is 0 or 1, a PWM duty, or None for a pin that has become an input."""
        wiring = self.kit.wiring
        was_in_reset = self._in_reset()
        if level is None:
            self._levels.pop(pin, None)
        else:
            self._levels[pin] = level
        if pin == wiring.select and level != 0 and isinstance(self.controller, TftModel):
            self.controller.deselect()
        elif pin == wiring.reset and self._plugged and was_in_reset != self._in_reset():
            self.controller.reset(now)
        elif pin == wiring.backlight and (level or 0) > self.kit.brightest:
            self.complaints.append("the backlight is bright enough to mark the glass")
        self.changed = self.changed or pin not in (wiring.select, wiring.command, wiring.data)

    def pulls_up(self, pin: int) -> bool:
        """An M5Stack Core's IPS glass can be told by this."""
        return pin == self.kit.wiring.reset and self.kit.controller == "ili9342c" and self.kit.ips

    def spi_write(self, lines: SpiLines, data: bytes, now: int) -> None:
        self.bus_bytes += len(data)
        controller = self._selected(lines)
        if not controller or lines.output != self.kit.wiring.data:
            return
        if self._levels.get(self.kit.wiring.command):
            controller.take_data(data)
        else:
            for command in data:
                controller.take_command(command, now)
        self.changed = True

    def spi_read(self, lines: SpiLines, count: int) -> bytes:
        self.bus_bytes += count
        wiring = self.kit.wiring
        controller = self._selected(lines)
        answer = controller.answer(count) if controller and self.kit.readable else None
        shares_wire = wiring.data_out is None
        if answer is None or lines.input != (wiring.data if shares_wire else wiring.data_out):
            return (b"\xff" if shares_wire else b"\0") * count
        if shares_wire and (lines.output == wiring.data or lines.mode != _CLOCK_IDLES_HIGH):
            self.complaints.append("the chip and the panel both drove the data wire")
            return bytes(count)
        card_listens = self.kit.card_select is not None and not self._levels.get(
            self.kit.card_select
        )
        if lines.hz > _FASTEST_READ_HZ or card_listens:
            return bytes(byte >> 1 ^ 0x24 for byte in answer)
        return answer

    def i2c_write(self, pins: tuple[int, int], address: int, data: bytes) -> bool:
        self.bus_bytes += len(data)
        controller = self._addressed(pins, address)
        if controller:
            controller.write(data)
            self.changed = True
        return controller is not None

    def i2c_read(self, pins: tuple[int, int], address: int, count: int) -> bytes | None:
        self.bus_bytes += count
        controller = self._addressed(pins, address)
        return controller.read(count) if controller and self.kit.readable else None

    def glass(self) -> Image.Image:
        kit = self.kit
        column, row, columns, rows = kit.glass
        image = self.controller.picture().crop((column, row, column + columns, row + rows))
        if kit.mounting is not None:
            image = image.transpose(kit.mounting)
        visible = Image.new("1", image.size)
        is_lit = kit.wiring.backlight is None or self._levels.get(kit.wiring.backlight)
        if is_lit and self._has_power():
            draw = ImageDraw.Draw(visible)
            (draw.ellipse if kit.round else draw.rectangle)(
                (0, 0, image.width - 1, image.height - 1), 1
            )
        return Image.composite(image, Image.new("RGB", image.size), visible)

    def _has_power(self) -> bool:
        return not self.kit.power or self._levels.get(self.kit.power[0]) == self.kit.power[1]

    def _in_reset(self) -> bool:
        return self._levels.get(self.kit.wiring.reset) == self.kit.reset_level

    def _listens(self) -> bool:
        return self._plugged and self._has_power() and not self._in_reset()

    def _selected(self, lines: SpiLines) -> TftModel | None:
        wiring = self.kit.wiring
        clocked = lines.clock == wiring.clock and lines.mode in (0, _CLOCK_IDLES_HIGH)
        listens = clocked and self._levels.get(wiring.select) == 0 and self._listens()
        return self.controller if listens and isinstance(self.controller, TftModel) else None

    def _addressed(self, pins: tuple[int, int], address: int) -> OledModel | None:
        wiring = self.kit.wiring
        listens = (*pins, address) == (
            wiring.clock,
            wiring.data,
            self.kit.address,
        ) and self._listens()
        return self.controller if listens and isinstance(self.controller, OledModel) else None
