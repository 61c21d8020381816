"""Counts the machine code in .mpy files of version 6."""

import io
from collections.abc import Iterator

_HEADER_SIZE = 4
_LAST_WITHOUT_DATA, _STRING, _BYTES, _TUPLE = 4, 5, 6, 10  # kinds of constant
_BYTECODE = 0
_HAS_CHILDREN = 4


def functions(compiled: bytes) -> Iterator[tuple[bool, bytes]]:
    """Whether each function is native, and its code."""
    file = io.BytesIO(compiled[_HEADER_SIZE:])
    names, constants = _number(file), _number(file)
    for _ in range(names):
        size = _number(file)
        file.read(0 if size & 1 else size // 2 + 1)  # an odd one stands for a built-in name
    for _ in range(constants):
        _skip_constant(file)
    pending = 1
    while pending:
        word = _number(file)
        is_native = word & 3 != _BYTECODE
        yield is_native, file.read(word >> 3)
        if is_native:
            _number(file)
        pending += (_number(file) if word & _HAS_CHILDREN else 0) - 1


def size_of(compiled: bytes) -> int:
    return sum(len(code) for is_native, code in functions(compiled) if is_native)


def _skip_constant(file: io.BytesIO) -> None:
    kind = file.read(1)[0]
    if kind == _TUPLE:
        for _ in range(_number(file)):
            _skip_constant(file)
    elif kind > _LAST_WITHOUT_DATA:
        file.read(_number(file) + (kind in (_STRING, _BYTES)))


def _number(file: io.BytesIO) -> int:
    value = 0
    while True:
        byte = file.read(1)[0]
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value
