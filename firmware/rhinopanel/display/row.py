"""One row of the screen: its text is set once in four shades, then painted strip by strip."""

from array import array

from framebuf import GS2_HMSB, RGB565, FrameBuffer
from micropython import const

from .text import advance, code_at, size_at

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from .glyphs import Glyphs
    from .screen import Layout

# A style is six colours: the four shades of its text, from paper to ink, then the row's
# background and the bar at the left of a card.
_SHADES = const(4)
_BACKGROUND = const(4)
_BAR = const(5)
_STYLE_SIZE = const(6)

_ELLIPSIS = const(0x2026)
_TRANSPARENT = const(0)


class Row:
    def __init__(self, glyphs: Glyphs, layout: Layout) -> None:
        self.top = 0
        self.height = 0
        self.text_x = 0
        self.text_y = 0  # from the row's top
        self.pen = 0
        self.background = self._paper = self._bar = 0
        self._shades = array("H", bytes(2 * _SHADES))
        self._palette = FrameBuffer(self._shades, _SHADES, 1, RGB565)
        self._glyphs = glyphs
        self._layout = layout
        width = layout.text_width
        pixels = bytearray((width + 3) // 4 * glyphs.height)
        self._canvas = FrameBuffer(pixels, width, glyphs.height, GS2_HMSB)

    def begin(self, index: int, styles: array, style: int) -> None:
        layout = self._layout
        self.top = layout.tops[index]
        self.height = layout.tops[index + 1] - self.top
        self.text_x = layout.text_x
        self.text_y = layout.text_ys[index]
        self.pen = 0
        self._canvas.fill(0)
        style *= _STYLE_SIZE
        for shade in range(_SHADES):
            self._shades[shade] = styles[style + shade]
        self._paper = styles[style]
        self._bar = styles[style + _BAR]
        self.background = styles[style + _BACKGROUND]

    def write(self, text: Slot, position: int, end: int) -> None:
        while position < end:
            self._put(code_at(text, position))
            position += size_at(text, position)

    def shorten(self, width: int) -> None:
        """Ends the text with an ellipsis if it is wider than `width`."""
        if self.pen > width:
            self.pen = width - self._glyphs.width
            self._canvas.fill_rect(self.pen, 0, self._layout.text_width, self._glyphs.height, 0)
            self._put(_ELLIPSIS)

    def paint(self, target: FrameBuffer, y: int) -> None:
        """Paints the row with its top at `y`. Whatever falls outside the target is clipped."""
        target.fill_rect(0, y, self._layout.width, self.height, self.background)
        y += self.text_y
        if self._bar != self.background:
            self._paint_card(target, y - self._layout.leading)
        if self.pen:
            target.blit(self._canvas, self.text_x, y, -1, self._palette)

    def _paint_card(self, target: FrameBuffer, y: int) -> None:
        layout = self._layout
        target.fill_rect(layout.margin, y, layout.card_width, layout.pitch, self._paper)
        target.fill_rect(layout.margin, y, layout.bar_width, layout.pitch, self._bar)

    def _put(self, code: int) -> None:
        width = advance(self._glyphs.advances, code)
        if width and self.pen < self._layout.text_width:
            self._canvas.blit(self._glyphs.load(code), self.pen, 0, _TRANSPARENT)
        self.pen += width
