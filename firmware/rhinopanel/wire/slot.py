"""Slots: strings and numbers that change without allocating.

A slot is a buffer of fixed size: two bytes of length, two of flags, then the content.
A number's content is two words, because a Unix time is no small int on a 32-bit chip.
"""

import struct

import micropython
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import object, ptr8, ptr16, ptr32

    Slot = bytearray | memoryview

CONTENT = const(4)  # byte at which the content starts
NUMBER_SIZE = const(8)

_LENGTH = const(0)  # half-words
_FLAGS = const(1)
_PRESENT = const(1)
_CUT = const(2)

_LOW = const(1)  # words
_HIGH = const(2)
_LOW_BITS = const(24)
_LOW_MASK = const(0xFFFFFF)
_SMALL_HIGH = const(16)  # high parts up to this still combine into a small int


def new(capacity: int) -> bytearray:
    return bytearray(CONTENT + capacity)


def of(text: str) -> bytearray:
    """A new slot that holds `text`. Allocates."""
    slot = new(size_in_bytes(text))
    fill(slot, text)
    return slot


def fill(slot: Slot, text: str) -> None:
    clear(slot)
    append(slot, text, 0, size_in_bytes(text))


def text(slot: Slot) -> str:
    """The content as a string. Allocates."""
    return str(slot[CONTENT : end(slot)], "utf-8")


@micropython.viper
def length(slot: ptr16) -> int:
    return slot[_LENGTH]


@micropython.viper
def end(slot: ptr16) -> int:
    """The byte at which the content ends."""
    return CONTENT + slot[_LENGTH]


@micropython.viper
def present(slot: ptr16) -> bool:
    return slot[_FLAGS] != 0


@micropython.viper
def was_cut(slot: ptr16) -> bool:
    return (slot[_FLAGS] & _CUT) != 0


@micropython.viper
def clear(slot: ptr32):
    slot[0] = 0


@micropython.viper
def same(first: ptr8, second: ptr8) -> bool:
    """Whether both slots hold the same content. An absent value equals nothing."""
    header = ptr16(first)
    if header[_FLAGS] != _PRESENT or ptr32(first)[0] != ptr32(second)[0]:
        return False
    for index in range(CONTENT, CONTENT + header[_LENGTH]):
        if first[index] != second[index]:
            return False
    return True


@micropython.viper
def holds(slot: ptr8, literal: object) -> bool:
    """Whether the content is exactly `literal`: bytes, or an ASCII string."""
    size = int(len(literal))
    if ptr16(slot)[_LENGTH] != size or ptr16(slot)[_FLAGS] != _PRESENT:
        return False
    expected = ptr8(literal)
    for index in range(size):
        if slot[CONTENT + index] != expected[index]:
            return False
    return True


@micropython.viper
def append(slot: object, source: ptr8, start: int, end: int):
    """Adds `source[start:end]`, or as many whole characters as fit, and then marks the cut."""
    target = ptr8(slot)
    header = ptr16(target)
    position = CONTENT + header[_LENGTH]
    limit = int(len(slot))
    while start < end and position < limit:
        target[position] = source[start]
        position += 1
        start += 1
    header[_FLAGS] = header[_FLAGS] | _PRESENT
    if start < end:
        header[_FLAGS] = _PRESENT | _CUT
        following = source[start]
        while following & 0xC0 == 0x80 and position > CONTENT:
            position -= 1
            following = target[position]
    header[_LENGTH] = position - CONTENT


@micropython.viper
def copy(target: object, source: object):
    ptr32(target)[0] = 0
    if ptr16(source)[_FLAGS]:
        append(target, source, CONTENT, CONTENT + ptr16(source)[_LENGTH])


@micropython.viper
def number(slot: ptr32) -> int:
    """A number as a small int: 0 if absent, and no more than 2**28."""
    if not slot[0]:
        return 0
    if slot[_HIGH] >= _SMALL_HIGH:
        return _SMALL_HIGH << _LOW_BITS
    return slot[_HIGH] << _LOW_BITS | slot[_LOW]


@micropython.viper
def difference(first: ptr32, second: ptr32) -> int:
    """`first - second`: exact within 2**28 either way, and of the right sign beyond."""
    high = first[_HIGH] - second[_HIGH]
    if high > _SMALL_HIGH:
        high = _SMALL_HIGH + 1
    elif high < -_SMALL_HIGH:
        high = -_SMALL_HIGH - 1
    return high * (1 << _LOW_BITS) + first[_LOW] - second[_LOW]


@micropython.viper
def add(slot: ptr32, amount: int):
    low = slot[_LOW] + amount
    slot[_LOW] = low & _LOW_MASK
    slot[_HIGH] = slot[_HIGH] + (low >> _LOW_BITS)


def set_number(slot: Slot, value: int) -> None:
    struct.pack_into("<HHII", slot, 0, NUMBER_SIZE, _PRESENT, value & _LOW_MASK, value >> _LOW_BITS)


def whole_number(slot: Slot) -> int:
    """A number of any size. Allocates."""
    low, high = struct.unpack_from("<II", slot, CONTENT)
    return high << _LOW_BITS | low


@micropython.viper
def transfer(target: ptr8, position: int, source: ptr8, start: int, end: int):
    """`target[position:] = source[start:end]`. Within one buffer, it can only move bytes down."""
    while start < end:
        target[position] = source[start]
        position += 1
        start += 1


@micropython.viper
def fingerprint(source: ptr8, start: int, end: int, multiplier: int) -> int:
    """A 30-bit hash. Different odd multipliers give independent ones."""
    value = end - start
    while start < end:
        value = ((value ^ source[start]) * multiplier) & 0x3FFFFFFF
        value ^= value >> 15
        start += 1
    return value


@micropython.viper
def size_in_bytes(text: object) -> int:
    """What `len(text.encode())` would give."""
    source = ptr8(text)
    size = 0
    for _ in range(int(len(text))):
        lead = source[size]
        size += 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    return size
