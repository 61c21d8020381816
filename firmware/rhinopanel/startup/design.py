"""How the screen looks: its colours, and where its rows go on a panel of any size."""

from array import array
from math import sqrt

from micropython import const

from ..display.screen import Layout

# For each style, in the order of screen.py: background, paper, ink, bar.
# None is pure black or white, which is also what a dead data line reads as.
COLOURS = {
    "light": (
        (0xDCE6F2, 0xDCE6F2, 0x14304F, 0xDCE6F2),  # header
        (0xF7F5F0, 0xF7F5F0, 0x1A2029, 0xF7F5F0),  # reply
        (0xF7F5F0, 0xDFF0EA, 0x0A3D33, 0x0E8F74),  # question
        (0xF7F5F0, 0xFCE4DC, 0x701808, 0xD1401F),  # problem
        (0xF7F5F0, 0xF7F5F0, 0x434C59, 0xF7F5F0),  # footer
    ),
    "dark": (
        (0x1F2B3D, 0x1F2B3D, 0xC9DEF7, 0x1F2B3D),
        (0x10141C, 0x10141C, 0xEBEEF2, 0x10141C),
        (0x10141C, 0x14332F, 0xB8F2E2, 0x36D1AC),
        (0x10141C, 0x3D1C19, 0xFFD2C7, 0xFF7052),
        (0x10141C, 0x10141C, 0xA9B4C4, 0x10141C),
    ),
}
_SHADE_PERCENTS = (0, 45, 75, 100)  # above a straight line, or thin strokes look faint
_LIT = const(0xFFFFFF)

_TINY_HEIGHT = const(64)
_TALL_HEIGHT = const(200)


def styles(theme: str, monochrome: bool) -> array:
    """A theme as row.py takes it."""
    result = array("H")
    for background, paper, ink, bar in _monochrome(theme) if monochrome else COLOURS[theme]:
        for percent in _SHADE_PERCENTS:
            result.append(_panel_order(_blend(paper, ink, percent)))
        result.append(_panel_order(background))
        result.append(_panel_order(bar))
    return result


def layout(width: int, height: int, is_round: bool, glyph_height: int) -> Layout:
    if height <= _TINY_HEIGHT:
        spacing, header, gap, margin, indent = 0, glyph_height - 1, 0, 0, 4
    elif height < _TALL_HEIGHT:
        spacing, header, gap, margin, indent = 1, glyph_height + 4, 3, 3, 7
    else:
        spacing, header, gap, margin, indent = 3, glyph_height + 10, 7, 8, 10
    pitch = glyph_height + spacing
    leading = spacing // 2
    header_text = max(header - glyph_height + 1, 0) // 2
    footer = pitch
    if is_round:  # the header and footer take the caps, and the text the band between them
        header = footer = height * 9 // 50
        header_text = header - glyph_height - 3
        margin = (width - _chord(width, header + gap)) // 2
    rows = (height - header - gap - footer) // pitch

    tops = [0, header] + [header + gap + pitch * row for row in range(1, rows + 1)] + [height]
    footer_text = 3 if is_round else (height - tops[-2] - glyph_height) // 2
    text_ys = [header_text, gap + leading] + [leading] * (rows - 1) + [footer_text]
    text_width = width - 2 * margin - indent - indent // 2
    return Layout(
        width=width,
        tops=array("H", tops),
        text_ys=bytes(text_ys),
        text_x=margin + indent,
        text_width=text_width,
        caption_width=_chord(width, header_text) if is_round else text_width,
        centred=is_round,
        margin=margin,
        card_width=width - 2 * margin,
        bar_width=3 if margin else 2,
        pitch=pitch,
        leading=leading,
    )


def _chord(diameter: int, depth: int) -> int:
    """The width of a circle, `depth` below its top."""
    return int(2 * sqrt(depth * (diameter - depth)))


def _monochrome(theme: str) -> tuple:
    paper, ink = (0, _LIT) if theme == "dark" else (_LIT, 0)
    plain = (paper, paper, ink, paper)
    card = (paper, paper, ink, ink)
    return ((ink, ink, paper, ink), plain, card, card, plain)


def _blend(paper: int, ink: int, percent: int) -> int:
    mixed = 0
    for shift in (16, 8, 0):
        start = paper >> shift & 0xFF
        mixed |= start + ((ink >> shift & 0xFF) - start) * percent // 100 << shift
    return mixed


def _panel_order(colour: int) -> int:
    """RGB565 with its bytes swapped: framebuf stores the low byte first, a panel wants the high."""
    packed = colour >> 8 & 0xF800 | colour >> 5 & 0x07E0 | colour >> 3 & 0x001F
    return packed >> 8 | (packed & 0xFF) << 8
