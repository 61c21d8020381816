"""One size of QR code (ISO/IEC 18004): version 3, error correction M, byte mode, mask 0."""

from micropython import const

CAPACITY = const(42)  # bytes
_SIDE = const(29)
_CHECK_WORDS = const(26)
_BYTE_MODE = const(4)
_FIELD_POLYNOMIAL = const(0x11D)
_FORMAT_BITS = const(0x5412)  # level M and mask 0, with their check bits, masked
_TIMING = const(6)  # the row and the column of alternating modules
_FORMAT_LINE = const(8)
_FREE = const(2)


def encode(content: bytes) -> list[bytearray]:
    """Rows of 0 for light and 1 for dark. Only content that fills the code is provided for."""
    if len(content) != CAPACITY:
        raise ValueError("a QR code's content must be %d bytes" % CAPACITY)
    # Four bits of mode come first and four of terminator last, so each byte straddles two words.
    halves = bytes([_BYTE_MODE, CAPACITY]) + content + b"\0"
    words = bytes((halves[at] << 4 | halves[at + 1] >> 4) & 0xFF for at in range(len(halves) - 1))
    rows = _fixed_patterns()
    _fill(rows, words + _check_words(words))
    return rows


def _fixed_patterns() -> list[bytearray]:
    rows = [bytearray([_FREE] * _SIDE) for _ in range(_SIDE)]
    for at in range(_SIDE):
        rows[_TIMING][at] = rows[at][_TIMING] = 1 - at % 2
    for row, column in ((3, 3), (3, _SIDE - 4), (_SIDE - 4, 3)):
        _draw_rings(rows, row, column, (1, 1, 0, 1, 0))  # a finder, with its separator
    _draw_rings(rows, _SIDE - 7, _SIDE - 7, (1, 0, 1))  # the alignment pattern

    near = [at for at in range(_FORMAT_LINE + 1) if at != _TIMING]
    for index in range(len(near)):
        low, high = _FORMAT_BITS >> index & 1, _FORMAT_BITS >> 14 - index & 1
        rows[near[index]][_FORMAT_LINE] = rows[_FORMAT_LINE][_SIDE - 1 - index] = low
        rows[_FORMAT_LINE][near[index]] = rows[_SIDE - 1 - index][_FORMAT_LINE] = high
    rows[_SIDE - 8][_FORMAT_LINE] = 1  # always dark
    return rows


def _draw_rings(rows: list[bytearray], row: int, column: int, rings: tuple[int, ...]) -> None:
    for y in range(_SIDE):
        for x in range(_SIDE):
            distance = max(abs(y - row), abs(x - column))
            if distance < len(rings):
                rows[y][x] = rings[distance]


def _fill(rows: list[bytearray], words: bytes) -> None:
    """In pairs of columns from the right, going up and down by turns."""
    words += b"\0"  # seven modules are left over
    bit = 0
    rights = list(range(_SIDE - 1, _TIMING, -2)) + list(range(_TIMING - 1, 0, -2))
    for turn, right in enumerate(rights):
        for y in range(_SIDE) if turn % 2 else range(_SIDE - 1, -1, -1):
            for x in (right, right - 1):
                if rows[y][x] == _FREE:
                    is_masked = (x + y) % 2 == 0
                    rows[y][x] = (words[bit // 8] >> 7 - bit % 8 & 1) ^ is_masked
                    bit += 1


def _check_words(words: bytes) -> bytes:
    """Reed-Solomon: the remainder after dividing by the product of (x - 2**n)."""
    divisor, root = [1], 1
    for _ in range(_CHECK_WORDS):
        shifted, scaled = divisor + [0], [0] + [_multiply(term, root) for term in divisor]
        divisor = [shifted[at] ^ scaled[at] for at in range(len(shifted))]
        root = _multiply(root, 2)
    rest = bytearray(words + bytes(_CHECK_WORDS))
    for start in range(len(words)):
        factor = rest[start]
        for at, term in enumerate(divisor):
            rest[start + at] ^= _multiply(term, factor)
    return bytes(rest[len(words) :])


def _multiply(first: int, second: int) -> int:
    """In the field of 256 elements."""
    product = 0
    while second:
        if second & 1:
            product ^= first
        first = first << 1 ^ (_FIELD_POLYNOMIAL if first & 0x80 else 0)
        second >>= 1
    return product
