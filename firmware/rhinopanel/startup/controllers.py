"""What differs from one panel controller to the next. Only the board's own entry is kept.

`setup` is the maker's block, in hexadecimal: each command, then its data.
`identity` matches the start of the answer to RDDID.
"""

_ILI9341 = (
    "CF 00C130, ED 64031281, E8 850078, CB 392C003402, F7 20, EA 0000, C0 23, C1 10, C5 3E28,"
    "C7 86, B1 0018, B6 088227, 26 01"
)
_GC9A01 = (
    "FE, EF, EB 14, 84 40, 85 FF, 86 FF, 87 FF, 88 0A, 89 21, 8A 00, 8B 80, 8C 01, 8D 01, 8E FF,"
    "8F FF, B6 0000, 90 08080808, BD 06, BC 00, FF 600104, C3 13, C4 13, C9 22, BE 11, E1 100E,"
    "DF 210C02, F0 45090808262A, F1 43707236376F, F2 45090808262A, F3 43707236376F, ED 1B0B,"
    "AE 77, CD 63, E8 34, 62 180D71ED7070180F71EF7070, 63 181171F17070181371F37070,"
    "64 2829F101F10007, 66 3C00CD67454510000000, 67 003C0000000154103298, 74 10858000004E00,"
    "98 3E07"
)
_ST7735 = (
    "B1 012C2D, B2 012C2D, B3 012C2D012C2D, B4 07, C0 A20284, C1 C5, C2 0A00, C3 8A2A, C4 8AEE,"
    "C5 0E"
)

TFT: dict[str, dict] = {
    # An ILI9341's identity is usually all zeros.
    "ili9341": {"setup": _ILI9341, "identity": (b"\0\0\0",)},
    # C8 unlocks the maker's commands. Their values depend on the glass, so a board file adds them.
    "ili9342c": {"setup": "C8 FF9342", "identity": (b"\xe3",)},
    # Command C0 would flip the axes, colour order and inversion, so it stays at its default.
    "st7789": {"setup": "", "identity": (b"\x85", b"\x81"), "reports_inversion": True},
    "st7735": {"setup": _ST7735, "identity": (b"\x7c",), "reports_inversion": True},
    # Its datasheet lists neither a software reset nor a pixel read.
    "gc9a01": {"setup": _GC9A01, "identity": (b"\0\x9a\x01",), "basic_commands": True},
}

# Both are driven a page at a time, the only mode that an SH1106 has.
OLED: dict[str, dict] = {
    "ssd1306": {"setup": "AE D580 A83F D300 40 8D14 2002 DA12 81CF D9F1 DB30 A4"},
    "sh1106": {"setup": "AE A83F D300 40 AD8B DA12 817F A4", "reads_pixels": True},
}
