"""A strict JSON reader that takes a document in chunks, cut anywhere, and never allocates.

grammar.py says what each byte means. This file keeps the values that a schema names, each in a
slot, and passes over the rest. All of its state is one bytearray:

    registers | stack | chains | the latest key | for each key of the schema, a field and its slot

A kept byte goes to `_OUT` while that is below `_LIMIT`. For a value nobody wants, the limit is 0.
"""

import micropython
from micropython import const

from .. import reasons
from .escapes import meaning_of, spelling_of
from .grammar import DOCUMENT, FINISHED, RULES

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import object, ptr8, ptr16, ptr32, uint

_MINUS = const(0x2D)
_ZERO = const(0x30)
_NINE = const(0x39)
_FALSE = const(0x66)
_NULL = const(0x6E)

# Kinds of value, by the byte that opens one. A `null` counts as absent.
_MUST_FIT = const(0x100)
TEXT = const(0x22)  # cut at a character if it is too long
ID = const(TEXT | _MUST_FIT)
NUMBER = const(_ZERO | _MUST_FIT)  # plain digits, up to 2**53 - 1
BOOLEAN = const(0x74)
OBJECT = const(0x7B)  # these two are kept as JSON, without white space or needless escapes
ARRAY = const(0x5B)

_MAX_SIZE = const(65536)
_MAX_DEPTH = const(32)
_LARGEST_NUMBER = b"9007199254740991"
NUMBER_SIZE = const(16)

# The grammar's actions. To keep a byte is 0.
_SKIP = const(1)
_NAME = const(2)
_VALUE = const(3)
_END = const(4)
_DIGIT = const(5)
_LETTER = const(7)
_FAIL = const(8)

# Words of the memory.
_STATE = const(0)
_FAULT = const(1)
_OUT = const(2)
_LIMIT = const(3)
_CODE = const(4)  # the digits of an escape so far
_KEEPS_JSON = const(5)  # whether this is inside a value of kind OBJECT or ARRAY
KEY_LIMIT = const(6)
_TOP = const(7)  # of the stack, whose levels are a field << 8, and the state to go on at
_STACK = const(8)
CHAINS = const(_STACK + _MAX_DEPTH + 2)  # the first field of each, by the size of its key
CHAIN_COUNT = const(16)
KEY = const(4 * (CHAINS + CHAIN_COUNT))  # a byte. The key lies there in quotes, with its colon
KEY_MARKS = const(3)

# Half-words of a field, which its key follows. A field is known by the byte at which it starts.
_NEXT = const(0)
_OWNER = const(1)  # the field of the object that it is in
_KEY_SIZE = const(2)
_KIND = const(3)
_SLOT = const(4)
_CAPACITY = const(5)
FIELD_SIZE = const(12)
OUTSIDE = const(1)  # stands for the owner of the whole document

# A slot's header, as in slot.py. Viper inlines the constants of its own module alone.
_CONTENT = const(4)
_PRESENT = const(1 << 16)
_CUT = const(2 << 16)

_FAULTS = (None, reasons.MALFORMED, reasons.TOO_DEEP, reasons.TOO_LARGE, reasons.BAD_FIELD)
_MALFORMED = const(1)
_TOO_DEEP = const(2)
_TOO_LARGE = const(3)
_BAD_FIELD = const(4)


class Slots:
    """Has an attribute for each name in a schema."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> memoryview: ...


class Reader:
    """`start`, `feed` and `finish` each document. `slots` means nothing until that gives None."""

    def __init__(self, memory: bytearray) -> None:
        """`memory` is from layout.py."""
        self.slots = Slots()
        self._memory = memory

    @micropython.viper
    def start(self, size: int):
        registers = ptr32(self._memory)
        registers[_STATE] = int(DOCUMENT)
        registers[_FAULT] = _TOO_LARGE if size > _MAX_SIZE else 0
        registers[_OUT] = KEY + KEY_MARKS  # the whole document has a key of no letters
        registers[_LIMIT] = registers[_CODE] = registers[_KEEPS_JSON] = 0
        registers[_TOP] = _STACK
        registers[_STACK] = OUTSIDE << 8
        for chain in range(CHAINS, CHAINS + CHAIN_COUNT):
            start = registers[chain]
            while start:
                field = ptr16(int(registers) + start)
                registers[field[_SLOT] >> 2] = 0
                start = field[_NEXT]

    @micropython.viper
    def feed(self, chunk: ptr8, position: int, end: int):
        """Reads `chunk[position:end]`."""
        memory = self._memory
        target = ptr8(memory)
        registers = ptr32(target)
        rules = int(ptr8(RULES))
        state = registers[_STATE]
        out = registers[_OUT]
        while position < end:
            byte = chunk[position]
            rule = ptr8(rules + (state << 2))
            while uint(byte - rule[0]) > uint(rule[1]):
                rule = ptr8(int(rule) + 4)
            state = rule[3]
            if not rule[2]:
                if out < registers[_LIMIT]:
                    target[out] = byte
                out += 1
                position += 1
                continue
            if registers[_FAULT]:
                break
            action = rule[2]
            top = registers[_TOP]
            registers[_OUT] = out
            if action == _END:
                state = registers[top] & 0xFF
                registers[_TOP] = top - 1
                if registers[top] >> 8:
                    _end_value(memory, registers[top] >> 8)
            elif action == _NAME or action == _VALUE:
                registers[_TOP] = top + 1
                registers[top + 1] = state
                state = 0
                if action == _VALUE:
                    _begin_value(memory, byte)
                elif not registers[_KEEPS_JSON]:
                    registers[_OUT] = KEY
                    registers[_LIMIT] = registers[KEY_LIMIT]
            else:
                position += 1
                if action == _FAIL:
                    registers[_FAULT] = _MALFORMED
                elif action != _SKIP:
                    _take_escape(memory, action, byte)
            out = registers[_OUT]
        registers[_STATE] = state
        registers[_OUT] = out

    def finish(self) -> str | None:
        """None if the document was valid, or else the reason."""
        self.feed(b" ", 0, 1)  # only the byte after a number ends it
        state = self._memory[4 * _STATE]
        return _FAULTS[self._memory[4 * _FAULT] or state != FINISHED]


@micropython.viper
def _begin_value(memory: ptr8, opener: int):
    """Finds the field that the latest key names, and aims `_OUT` at its slot."""
    registers = ptr32(memory)
    top = registers[_TOP]
    if top > _STACK + _MAX_DEPTH and opener | 0x20 == OBJECT:  # that bit tells { from [
        registers[_FAULT] = _TOO_DEEP
    if registers[_KEEPS_JSON]:
        return
    registers[_LIMIT] = 0
    size = registers[_OUT] - KEY - KEY_MARKS
    start = registers[CHAINS + (size & CHAIN_COUNT - 1)]
    while start:
        field = ptr16(int(memory) + start)
        if field[_OWNER] == registers[top - 1] >> 8 and field[_KEY_SIZE] == size:
            index = size
            while index and ptr8(field)[FIELD_SIZE - 1 + index] == memory[KEY + index]:
                index -= 1
            if not index:
                break
        start = field[_NEXT]
    if not start or opener == _NULL:
        return

    kind = BOOLEAN if opener == _FALSE else opener
    if uint(opener - _MINUS) <= uint(_NINE - _MINUS):
        kind = _ZERO
    slot = field[_SLOT]
    if kind == field[_KIND] & 0xFF and not registers[slot >> 2]:
        registers[slot >> 2] = _PRESENT
        registers[top] = registers[top] | start << 8
        if field[_CAPACITY]:
            registers[_OUT] = slot + _CONTENT - int(kind == TEXT)  # its quote falls on the header
            registers[_LIMIT] = slot + _CONTENT + field[_CAPACITY] + 1
            registers[_KEEPS_JSON] = int(kind | 0x20 == OBJECT)
    elif top > _STACK + 1:  # it is of another kind, or has come before
        registers[_FAULT] = _BAD_FIELD


@micropython.viper
def _end_value(memory: object, start: int):
    """Gives a field's slot its length."""
    registers = ptr32(memory)
    field = ptr16(int(registers) + start)
    content = ptr8(int(registers) + field[_SLOT] + _CONTENT)
    length = registers[_OUT] - field[_SLOT] - _CONTENT - int(field[_KIND] & 0xFF == TEXT)
    registers[_LIMIT] = registers[_KEEPS_JSON] = 0
    if not field[_CAPACITY]:
        return
    if length > field[_CAPACITY]:
        if field[_KIND] & _MUST_FIT:
            registers[_FAULT] = _BAD_FIELD
        length = field[_CAPACITY]
        while content[length] & 0xC0 == 0x80:
            length -= 1
        length |= _CUT
    elif field[_KIND] == NUMBER:
        _check_number(memory, field[_SLOT] + _CONTENT, length)
    registers[field[_SLOT] >> 2] = _PRESENT | length


@micropython.viper
def _check_number(memory: ptr8, start: int, length: int):
    largest = ptr8(_LARGEST_NUMBER)
    excess = length - NUMBER_SIZE  # the digits decide between equal lengths only
    for index in range(length):
        if uint(memory[start + index] - _ZERO) > uint(9):
            excess = 1
        elif not excess:
            excess = memory[start + index] - largest[index]
    if excess > 0:
        ptr32(memory)[_FAULT] = _BAD_FIELD


@micropython.viper
def _take_escape(memory: ptr8, action: int, byte: int):
    """Gathers an escape, and keeps the character that it stands for."""
    registers = ptr32(memory)
    code = registers[_CODE] << 4 | (byte & 15) + 9 * (byte >> 6)  # a letter counts from 9
    registers[_CODE] = code if action == _DIGIT else 0
    if action != _DIGIT:
        code = int(meaning_of(byte if action == _LETTER else code, action == _LETTER))
        index = 0
        while (byte := int(spelling_of(code, index, registers[_KEEPS_JSON]))) >= 0:
            if registers[_OUT] < registers[_LIMIT]:
                memory[registers[_OUT]] = byte
            registers[_OUT] = registers[_OUT] + 1
            index += 1
