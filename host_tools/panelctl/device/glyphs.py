"""Builds the glyph pack that the firmware reads. docs/formats.md describes it."""

import hashlib
import struct
from pathlib import Path

import noto_cjk_sans_otc
from filelock import FileLock
from PIL import Image, ImageDraw, ImageFont

from panelctl import paths, terminal
from panelctl.device import faces
from panelctl.device.boards import Board
from panelctl.errors import PanelError

_MAGIC = b"RPG1"
_NARROW = 256
_INDEX_ENTRIES = 0x20000 // 16
_SIMPLIFIED_CHINESE_FACE = 2  # of the Noto collection
_EXTRA = "—–‘’“”…•€™"
_UNASSIGNED = "\U0010ffff"
_ROOMY_WIDTH = 200
_TWO_BITS = [min(3, (level + 50) // 85) for level in range(256)]


def pack_for(board: Board, font: Path | None = None) -> bytes:
    size = 16 if board.panel.width >= _ROOMY_WIDTH else 12
    smooth = board.i2c is None
    source = font or Path(str(noto_cjk_sans_otc.FONT_PATH))
    recipe = hashlib.sha256(Path(__file__).read_bytes() + Path(faces.__file__).read_bytes())
    try:
        recipe.update(font.read_bytes() if font else source.name.encode())
        face = ImageFont.truetype(source, size, index=0 if font else _SIMPLIFIED_CHINESE_FACE)
    except OSError as error:
        raise PanelError(
            f"Cannot use {source} as a font ({error}). Give a TTF or OTF file."
        ) from None
    cached = paths.cache() / f"glyphs-{size}-{int(smooth)}-{recipe.hexdigest()[:16]}.bin"
    with FileLock(f"{cached}.lock"):
        if not cached.exists():
            terminal.note(f"Drawing the {size}-pixel glyphs ...")
            paths.write_atomically(cached, _Typesetter(face, size, smooth).pack())
    return cached.read_bytes()


def gb2312() -> str:
    cells = (bytes([row, cell]) for row in range(0xA1, 0xF8) for cell in range(0xA1, 0xFF))
    return "".join(cell.decode("gb2312", "ignore") for cell in cells)


class _Typesetter:
    def __init__(self, font: ImageFont.FreeTypeFont, size: int, smooth: bool) -> None:
        self._font = font
        self._cell = (size, size + 1)
        self._mode = "L" if smooth else "1"
        self._baseline = round(size * 0.88)
        self._missing = self._render(_UNASSIGNED, 0, self._baseline).tobytes()

    def pack(self) -> bytes:
        advances = bytearray(_NARROW)
        images = [self._box()] * _NARROW  # glyph 0 stays the box
        for code in range(_NARROW):
            letter = " " if chr(code) in "\t\xa0" else chr(code)
            if letter.isprintable():
                advances[code] = min(round(self._font.getlength(letter, self._mode)), self._cell[0])
                # One pixel higher than Chinese, which leaves room for descenders.
                images[code] = self._render(letter, 0, self._baseline - 1)

        index = [[0, 0] for _ in range(_INDEX_ENTRIES)]
        for code, image in sorted(self._wide_glyphs().items()):
            entry = index[code // 16]
            entry[0] = entry[0] or len(images)
            entry[1] |= 1 << code % 16
            images.append(image)
        return b"".join(
            [
                _MAGIC + bytes(self._cell) + advances,
                *(struct.pack("<HH", *entry) for entry in index),
                *map(_two_bits_a_pixel, images),
            ]
        )

    def _wide_glyphs(self) -> dict[int, Image.Image]:
        found = {}
        for letter in gb2312() + _EXTRA:
            left = max(self._cell[0] - round(self._font.getlength(letter)), 0) // 2
            image = self._render(letter, left, self._baseline)
            if ord(letter) >= _NARROW and (letter.isspace() or image.tobytes() != self._missing):
                found[ord(letter)] = image
        for letter, picture in faces.pictures().items():
            if self._mode == "L" and ord(letter) > 0xFFFF:  # a face fills the cell
                picture = picture.resize((self._cell[0],) * 2, Image.Resampling.HAMMING)
            image = found[ord(letter)] = Image.new("L", self._cell)
            image.paste(
                picture, ((image.width - picture.width) // 2, (image.height - picture.height) // 2)
            )
        return found

    def _render(self, letter: str, left: int, baseline: int) -> Image.Image:
        image = Image.new("L", self._cell)
        draw = ImageDraw.Draw(image)
        draw.fontmode = self._mode
        draw.text((left, baseline), letter, fill=255, font=self._font, anchor="ls")
        return image

    def _box(self) -> Image.Image:
        image = Image.new("L", self._cell)
        ImageDraw.Draw(image).rectangle((2, 2, image.width - 3, image.height - 3), outline=255)
        return image


def _two_bits_a_pixel(image: Image.Image) -> bytes:
    """As framebuf's GS2_HMSB has it: the leftmost pixel in a byte's lowest bits."""
    shades = image.point(_TWO_BITS).tobytes()
    quads = zip(shades[0::4], shades[1::4], shades[2::4], shades[3::4], strict=True)
    return bytes(a | b << 2 | c << 4 | d << 6 for a, b, c, d in quads)
