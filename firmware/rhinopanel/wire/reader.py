"""A strict, resumable JSON reader that copies known fields into slots and never allocates.

It takes a document in chunks cut at any byte, checks it against RFC 8259 and UTF-8, and
keeps nothing but the fields it was told about. All its state is one bytearray, `memory`:

    registers | chains | key | record, slot | record, slot | ...

A record describes one field: its key, the object it belongs to, its kind and its slot.
Records whose keys have the same length form a chain, so a lookup compares few keys.

`_scan` follows the structure and hands each token to a small scanner. A scanner that runs
out of input leaves its place in the registers, and goes on from there with the next chunk.
Scanners write what they read at `_OUT`, while that is below `_LIMIT`; for a value that
nobody wants, the limit is 0.
"""

import struct

import micropython
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import object, ptr8, ptr16, ptr32

# Kinds of field.
ID = const(1)  # a string that must fit
TEXT = const(2)  # a string that is cut at a character boundary if it does not fit
NUMBER = const(3)  # plain digits, up to 2**53 - 1
BOOLEAN = const(4)  # kept as the word true or false
COMPACT = const(5)  # an object, kept as JSON without white space or needless escapes
_SCOPE = const(6)  # an object that holds fields
_NULL = const(7)
_ARRAY = const(8)

ROOT = const(0)  # the scope of the outermost object

_MAX_SIZE = const(65536)
_MAX_DEPTH = const(32)
_MAX_KEY = const(20)

# Registers, as words of memory.
_STATE = const(0)
_DEPTH = const(1)
_IN_OBJECT = const(2)  # one bit a level, innermost lowest: object or array
_OWNER = const(3)  # record of the innermost known object
_OWNER_DEPTH = const(4)
_FIELD = const(5)  # record that the coming or current value belongs to, or 0
_OUT = const(6)
_LIMIT = const(7)
_COMPACT_DEPTH = const(8)  # depth of the object being kept as compact JSON, or 0
_IN_KEY = const(9)
_STEP = const(10)  # progress through a number, literal, escape or character
_CODE = const(11)  # a code point, a number's low part, or the range of the next UTF-8 byte
_HIGH = const(12)  # a high surrogate, or a number's high part
_LAST_RECORD = const(13)  # the only register that outlives a document

_CHAINS = const(28)  # half-word: the first record for each key length
_KEY = const(100)  # byte: the key being read, and one more to tell a longer one
_FIRST_RECORD = const(124)

# A record, in half-words. Its key follows.
_NEXT_IN_CHAIN = const(0)
_PREVIOUS = const(1)
_PARENT = const(2)
_KIND = const(3)
_SLOT = const(4)
_CAPACITY = const(5)
_RECORD_SIZE = const(12)

# The layout of slot.py. Viper can only inline constants of its own module.
_CONTENT = const(4)
_PRESENT = const(1 << 16)
_CUT = const(2 << 16)
_NUMBER_SIZE = const(8)
_LOW_BITS = const(24)
_LOW_MASK = const(0xFFFFFF)
_MAX_HIGH = const((1 << 29) - 1)

# States between tokens: what may come next.
_VALUE = const(0)
_VALUE_OR_CLOSE = const(1)
_NAME = const(2)
_NAME_OR_CLOSE = const(3)
_NAME_SEPARATOR = const(4)
_COMMA_OR_CLOSE = const(5)
# States inside a token.
_STRING = const(6)
_DIGITS = const(7)
_LITERAL = const(8)
_ESCAPE = const(9)
_HEXADECIMAL = const(10)
_CHARACTER = const(11)
# Final states, in the order of _FAULTS.
_MALFORMED = const(12)
_TOO_DEEP = const(13)
_TOO_LARGE = const(14)
_BAD_FIELD = const(15)
_FAULTS = ("malformed", "tooDeep", "tooLarge", "badField")

# Steps of a number: what was read last. It may end after an odd one.
_NOTHING = const(0)
_LEADING_ZERO = const(1)
_SIGN = const(2)
_INTEGER = const(3)
_POINT = const(4)
_FRACTION = const(5)
_EXPONENT_MARK = const(6)
_EXPONENT = const(7)
_EXPONENT_SIGN = const(8)

_LITERALS = b"true false null "
_TRUE_AT = const(0)
_FALSE_AT = const(5)
_NULL_AT = const(11)
_ESCAPES = b'""\\\\//b\bf\fn\nr\rt\t'  # pairs: a letter, then what it stands for
_ESCAPES_SIZE = const(16)

_TAB = const(0x09)
_LINE_FEED = const(0x0A)
_RETURN = const(0x0D)
_SPACE = const(0x20)
_QUOTE = const(0x22)
_PLUS = const(0x2B)
_COMMA = const(0x2C)
_MINUS = const(0x2D)
_DOT = const(0x2E)
_ZERO = const(0x30)
_NINE = const(0x39)
_COLON = const(0x3A)
_OPEN_ARRAY = const(0x5B)
_BACKSLASH = const(0x5C)
_CLOSE_ARRAY = const(0x5D)
_LETTER_A = const(0x61)
_LETTER_E = const(0x65)
_LETTER_F = const(0x66)
_LETTER_N = const(0x6E)
_LETTER_T = const(0x74)
_LETTER_U = const(0x75)
_OPEN_OBJECT = const(0x7B)
_CLOSE_OBJECT = const(0x7D)
_LOWER_CASE = const(0x20)

_HIGH_SURROGATE = const(0xD800)
_LOW_SURROGATE = const(0xDC00)
_SURROGATE_MASK = const(0xFC00)


class Reader:
    """Declare the fields once; then `start`, `feed` and `finish` each document.

    The slots mean nothing until `finish` has returned None.
    """

    def __init__(self, size: int) -> None:
        """`size` is the memory for all records and slots."""
        self._memory = bytearray(size)
        self._used = _FIRST_RECORD
        self._latest = (0, 0, 0)

    def field(self, scope: int, key: str, kind: int, capacity: int = _NUMBER_SIZE) -> memoryview:
        """Declares a field and returns its slot."""
        start = self._reserve(_CONTENT + capacity + 1)  # the spare byte shows where a cut falls
        self._latest = (kind, start, capacity)
        self.alias(scope, key)
        return memoryview(self._memory)[start : start + _CONTENT + capacity]

    def scope(self, parent: int, key: str) -> int:
        """Declares an object that holds fields."""
        self._latest = (_SCOPE, self._reserve(_CONTENT), 0)
        return self.alias(parent, key)

    def alias(self, scope: int, key: str) -> int:
        """Gives the latest field another key. A document may use only one of them."""
        memory = self._memory
        record = self._reserve(_RECORD_SIZE + len(key))
        for link, head in (
            (_NEXT_IN_CHAIN, 2 * (_CHAINS + len(key))),
            (_PREVIOUS, 4 * _LAST_RECORD),
        ):
            memory[record + 2 * link : record + 2 * link + 2] = memory[head : head + 2]
            struct.pack_into("<H", memory, head, record)
        layout = "<4H%ds" % len(key)
        struct.pack_into(layout, memory, record + 2 * _PARENT, scope, *self._latest, key)
        return record

    def _reserve(self, size: int) -> int:
        start = self._used
        self._used += (size + 3) & ~3  # Xtensa traps on an unaligned word
        if self._used > len(self._memory):
            raise ValueError("the fields outgrow the reader's memory")
        return start

    def start(self, size: int) -> None:
        _reset(self._memory, size)

    def feed(self, chunk: bytes | bytearray, start: int, end: int) -> None:
        _scan(self._memory, chunk, start, end)

    def finish(self) -> str | None:
        """None if the document was valid, or else a word for what was wrong."""
        memory = self._memory
        if memory[4 * _STATE] == _DIGITS:
            _scan(memory, b" ", 0, 1)  # only the byte after a number ends it
        state = memory[4 * _STATE]
        if state == _COMMA_OR_CLOSE and not memory[4 * _DEPTH]:
            return None
        return _FAULTS[max(state - _MALFORMED, 0)]


@micropython.viper
def _reset(registers: ptr32, size: int):
    halves = ptr16(registers)
    for register in range(_LAST_RECORD):
        registers[register] = 0
    record = registers[_LAST_RECORD] >> 1
    while record:
        registers[halves[record + _SLOT] >> 2] = 0
        record = halves[record + _PREVIOUS] >> 1
    if size > _MAX_SIZE:
        registers[_STATE] = _TOO_LARGE


@micropython.viper
def _scan(memory: object, chunk: object, position: int, end: int):
    registers = ptr32(memory)
    target = ptr8(registers)
    source = ptr8(chunk)
    while position < end:
        state = registers[_STATE]
        byte = source[position]
        if state == _STRING:
            position = int(_scan_string(position, end, chunk, memory))
            continue
        if state > _STRING:
            if state == _DIGITS:
                position = int(_scan_number(position, end, chunk, memory))
                continue
            if state == _LITERAL:
                _scan_literal(memory, byte)
            elif state == _CHARACTER:
                _scan_character(memory, byte)
            elif state < _MALFORMED:
                _scan_escape(memory, byte)
            else:
                return
            position += 1
            continue
        if byte <= _SPACE:
            if byte != _SPACE and byte != _LINE_FEED and byte != _RETURN and byte != _TAB:
                registers[_STATE] = _MALFORMED
            position += 1
            continue

        if byte == _QUOTE and (state == _NAME or state == _NAME_OR_CLOSE):
            registers[_STATE] = _STRING
            registers[_IN_KEY] = 1
            if not registers[_COMPACT_DEPTH]:
                registers[_OUT] = _KEY
                registers[_LIMIT] = _KEY + _MAX_KEY + 1
        elif byte == _COLON and state == _NAME_SEPARATOR:
            registers[_STATE] = _VALUE
        elif byte == _COMMA and state == _COMMA_OR_CLOSE and registers[_DEPTH] != 0:
            registers[_STATE] = _NAME if registers[_IN_OBJECT] & 1 else _VALUE
        elif byte == _CLOSE_OBJECT or byte == _CLOSE_ARRAY:
            _close(memory, byte)
        elif state <= _VALUE_OR_CLOSE:
            _begin_value(memory, byte)
            if registers[_STATE] > _STRING:
                continue  # the first byte of a number or literal is its scanner's
        else:
            registers[_STATE] = _MALFORMED

        if registers[_COMPACT_DEPTH]:
            out = registers[_OUT]
            if out < registers[_LIMIT]:
                target[out] = byte
            registers[_OUT] = out + 1
        position += 1


@micropython.viper
def _begin_value(registers: ptr32, byte: int):
    """Chooses the scanner for the value that `byte` starts, and where the value goes."""
    halves = ptr16(registers)
    state = _LITERAL
    kind = BOOLEAN
    if byte == _QUOTE:
        state = _STRING
        kind = TEXT
    elif byte == _OPEN_OBJECT or byte == _OPEN_ARRAY:
        is_object = int(byte == _OPEN_OBJECT)
        state = _NAME_OR_CLOSE if is_object else _VALUE_OR_CLOSE
        kind = _SCOPE if is_object else _ARRAY
        registers[_IN_OBJECT] = registers[_IN_OBJECT] << 1 | is_object
        registers[_DEPTH] = registers[_DEPTH] + 1
        if registers[_DEPTH] > _MAX_DEPTH:
            state = _TOO_DEEP
        elif registers[_DEPTH] == 1:
            registers[_OWNER_DEPTH] = is_object
    elif byte == _LETTER_T:
        registers[_STEP] = _TRUE_AT
    elif byte == _LETTER_F:
        registers[_STEP] = _FALSE_AT
    elif byte == _LETTER_N:
        registers[_STEP] = _NULL_AT
        kind = _NULL
    else:
        state = _DIGITS
        kind = NUMBER
        registers[_STEP] = _NOTHING
        registers[_CODE] = 0
        registers[_HIGH] = 0
    registers[_STATE] = state
    if registers[_COMPACT_DEPTH]:
        return
    registers[_LIMIT] = 0
    record = registers[_FIELD] >> 1
    if not record:
        return

    wanted = halves[record + _KIND]
    slot = halves[record + _SLOT]
    if wanted == COMPACT and kind == _SCOPE:
        registers[_COMPACT_DEPTH] = registers[_DEPTH]
    elif wanted != kind and (wanted != ID or kind != TEXT):
        registers[_STATE] = _BAD_FIELD
    if registers[slot >> 2]:
        registers[_STATE] = _BAD_FIELD  # the key came before
    registers[slot >> 2] = _PRESENT
    if wanted == _SCOPE:
        registers[_OWNER] = registers[_FIELD]
        registers[_OWNER_DEPTH] = registers[_DEPTH]
        registers[_FIELD] = 0
    elif wanted != NUMBER:
        registers[_OUT] = slot + _CONTENT
        registers[_LIMIT] = slot + _CONTENT + halves[record + _CAPACITY] + 1


@micropython.viper
def _end_value(registers: ptr32):
    """Gives the finished value's slot its length."""
    registers[_STATE] = _COMMA_OR_CLOSE
    record = registers[_FIELD] >> 1
    if not record or registers[_COMPACT_DEPTH]:
        return
    registers[_FIELD] = 0
    halves = ptr16(registers)
    slot = halves[record + _SLOT]
    length = registers[_OUT] - slot - _CONTENT
    if halves[record + _KIND] == NUMBER:
        whole = registers[_STEP] <= _INTEGER and registers[_HIGH] <= _MAX_HIGH
        if not whole:
            registers[_STATE] = _BAD_FIELD
        registers[(slot >> 2) + 1] = registers[_CODE]
        registers[(slot >> 2) + 2] = registers[_HIGH]
        length = _NUMBER_SIZE
    elif length > halves[record + _CAPACITY]:
        if halves[record + _KIND] == ID:
            registers[_STATE] = _BAD_FIELD
        length = halves[record + _CAPACITY]
        while ptr8(registers)[slot + _CONTENT + length] & 0xC0 == 0x80:
            length -= 1
        length |= _CUT
    registers[slot >> 2] = _PRESENT | length


@micropython.viper
def _close(memory: object, byte: int):
    registers = ptr32(memory)
    depth = registers[_DEPTH]
    in_object = registers[_IN_OBJECT] & 1
    state = registers[_STATE]
    may_close = state == _COMMA_OR_CLOSE or state == _NAME_OR_CLOSE or state == _VALUE_OR_CLOSE
    if not may_close or not depth or in_object != int(byte == _CLOSE_OBJECT):
        registers[_STATE] = _MALFORMED
        return
    registers[_STATE] = _COMMA_OR_CLOSE
    registers[_DEPTH] = depth - 1
    registers[_IN_OBJECT] = registers[_IN_OBJECT] >> 1
    if depth == registers[_COMPACT_DEPTH]:
        registers[_COMPACT_DEPTH] = 0
        _put(memory, byte)
        _end_value(memory)
    elif depth == registers[_OWNER_DEPTH] and depth > 1:
        registers[_OWNER] = ptr16(registers)[(registers[_OWNER] >> 1) + _PARENT]
        registers[_OWNER_DEPTH] = depth - 1


@micropython.viper
def _scan_string(position: int, end: int, chunk: ptr8, memory: object) -> int:
    """Copies a run of ASCII and Chinese at speed, then deals with the byte that ends it."""
    registers = ptr32(memory)
    target = ptr8(registers)
    out = registers[_OUT]
    limit = registers[_LIMIT]
    byte = 0
    while position < end:
        byte = chunk[position]
        if byte < 0x80:
            if byte == _QUOTE or byte == _BACKSLASH or byte < _SPACE:
                break
            if out < limit:
                target[out] = byte
            out += 1
            position += 1
            continue
        # After these lead bytes, any two continuation bytes make a valid character.
        if byte < 0xE1 or byte > 0xEF or byte == 0xED or position + 2 >= end:
            break
        if (chunk[position + 1] << 8 | chunk[position + 2]) & 0xC0C0 != 0x8080:
            break
        if out < limit:
            if out + 3 > limit:
                break
            target[out] = byte
            target[out + 1] = chunk[position + 1]
            target[out + 2] = chunk[position + 2]
        out += 3
        position += 3
    registers[_OUT] = out
    if position == end:
        return position

    if byte == _QUOTE:
        if registers[_COMPACT_DEPTH]:
            _put(memory, byte)
        if registers[_IN_KEY]:
            _end_key(memory)
        else:
            _end_value(memory)
    elif byte == _BACKSLASH:
        registers[_STATE] = _ESCAPE
        registers[_HIGH] = 0
    else:
        _begin_character(memory, byte)
    return position + 1


@micropython.viper
def _end_key(memory: ptr8):
    """Finds the field that the finished key names, if there is one."""
    registers = ptr32(memory)
    halves = ptr16(memory)
    registers[_STATE] = _NAME_SEPARATOR
    registers[_IN_KEY] = 0
    length = registers[_OUT] - _KEY
    if registers[_DEPTH] != registers[_OWNER_DEPTH] or length > _MAX_KEY:
        return
    record = halves[_CHAINS + length]
    while record:
        if halves[(record >> 1) + _PARENT] == registers[_OWNER]:
            index = 0
            while index < length and memory[_KEY + index] == memory[record + _RECORD_SIZE + index]:
                index += 1
            if index == length:
                break
        record = halves[(record >> 1) + _NEXT_IN_CHAIN]
    registers[_FIELD] = record


@micropython.viper
def _begin_character(memory: object, byte: int):
    """Starts a multi-byte character. The range of its second byte rules out overlong
    forms, surrogates, and code points past U+10FFFF (RFC 3629, section 4)."""
    registers = ptr32(memory)
    lowest = 0xA0 if byte == 0xE0 else 0x90 if byte == 0xF0 else 0x80
    highest = 0x9F if byte == 0xED else 0x8F if byte == 0xF4 else 0xBF
    registers[_CODE] = highest << 8 | lowest
    registers[_STEP] = 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3
    registers[_STATE] = _CHARACTER if byte >= 0xC2 and byte <= 0xF4 else _MALFORMED
    _put(memory, byte)


@micropython.viper
def _scan_character(memory: object, byte: int):
    registers = ptr32(memory)
    if byte < registers[_CODE] & 0xFF or byte > registers[_CODE] >> 8:
        registers[_STATE] = _MALFORMED
        return
    _put(memory, byte)
    registers[_CODE] = 0xBF << 8 | 0x80
    registers[_STEP] = registers[_STEP] - 1
    if not registers[_STEP]:
        registers[_STATE] = _STRING


@micropython.viper
def _scan_escape(memory: object, byte: int):
    """One byte after a backslash. A high surrogate must be followed by a low one."""
    registers = ptr32(memory)
    state = registers[_STATE]
    high = registers[_HIGH]
    registers[_STATE] = _MALFORMED
    if state == _ESCAPE:
        if byte == _LETTER_U:
            registers[_STATE] = _HEXADECIMAL
            registers[_STEP] = 4
            registers[_CODE] = 0
        elif not high:
            pairs = ptr8(_ESCAPES)
            for index in range(0, _ESCAPES_SIZE, 2):
                if pairs[index] == byte:
                    _put_code_point(memory, pairs[index + 1])
        return
    if not registers[_STEP]:  # between the halves of a pair
        if byte == _BACKSLASH:
            registers[_STATE] = _ESCAPE
        return

    letter = byte | _LOWER_CASE
    if byte >= _ZERO and byte <= _NINE:
        code = registers[_CODE] << 4 | byte - _ZERO
    elif letter >= _LETTER_A and letter <= _LETTER_F:
        code = registers[_CODE] << 4 | letter - _LETTER_A + 10
    else:
        return
    registers[_CODE] = code
    registers[_STEP] = registers[_STEP] - 1
    half = code & _SURROGATE_MASK
    if registers[_STEP]:
        registers[_STATE] = _HEXADECIMAL
    elif high:
        if half == _LOW_SURROGATE:
            pair = (high - _HIGH_SURROGATE) << 10 | code - _LOW_SURROGATE
            _put_code_point(memory, 0x10000 + pair)
    elif half == _HIGH_SURROGATE:
        registers[_HIGH] = code
        registers[_STATE] = _HEXADECIMAL
    elif half != _LOW_SURROGATE:
        _put_code_point(memory, code)


@micropython.viper
def _put_code_point(memory: object, code: int):
    """Ends an escape by writing its character as UTF-8."""
    registers = ptr32(memory)
    registers[_STATE] = _STRING
    if registers[_COMPACT_DEPTH] and (code < _SPACE or code == _QUOTE or code == _BACKSLASH):
        for byte in b"\\u00":
            _put(memory, byte)
        digits = ptr8(b"0123456789abcdef")
        _put(memory, digits[code >> 4])
        _put(memory, digits[code & 15])
    elif code < 0x80:
        _put(memory, code)
    else:
        trailing = 1 if code < 0x800 else 2 if code < 0x10000 else 3
        _put(memory, 0xFF80 >> trailing & 0xFF | code >> 6 * trailing)
        while trailing:
            trailing -= 1
            _put(memory, 0x80 | code >> 6 * trailing & 0x3F)


@micropython.viper
def _scan_number(position: int, end: int, chunk: ptr8, memory: object) -> int:
    registers = ptr32(memory)
    step = registers[_STEP]
    while position < end:
        byte = chunk[position]
        if byte >= _ZERO and byte <= _NINE and step != _LEADING_ZERO:
            if step == _NOTHING or step == _SIGN:
                step = _LEADING_ZERO if byte == _ZERO else _INTEGER
            elif step == _POINT:
                step = _FRACTION
            elif step >= _EXPONENT_MARK:
                step = _EXPONENT
            low = registers[_CODE] * 10 + byte - _ZERO
            registers[_CODE] = low & _LOW_MASK
            if registers[_HIGH] <= _MAX_HIGH // 10:
                registers[_HIGH] = registers[_HIGH] * 10 + (low >> _LOW_BITS)
            else:
                registers[_HIGH] = _MAX_HIGH + 1
        elif byte == _MINUS and step == _NOTHING:
            step = _SIGN
            registers[_HIGH] = _MAX_HIGH + 1  # no field takes a negative number
        elif byte == _DOT and (step == _LEADING_ZERO or step == _INTEGER):
            step = _POINT
        elif byte | _LOWER_CASE == _LETTER_E and step & 1 != 0 and step != _EXPONENT:
            step = _EXPONENT_MARK
        elif (byte == _PLUS or byte == _MINUS) and step == _EXPONENT_MARK:
            step = _EXPONENT_SIGN
        else:
            break
        if registers[_COMPACT_DEPTH]:
            _put(memory, byte)
        position += 1
    registers[_STEP] = step
    if position < end:
        if step & 1:
            _end_value(memory)
        else:
            registers[_STATE] = _MALFORMED
    return position


@micropython.viper
def _scan_literal(memory: object, byte: int):
    registers = ptr32(memory)
    letters = ptr8(_LITERALS)
    step = registers[_STEP]
    if byte != letters[step]:
        registers[_STATE] = _MALFORMED
        return
    _put(memory, byte)
    registers[_STEP] = step + 1
    if letters[step + 1] == _SPACE:
        _end_value(memory)


@micropython.viper
def _put(memory: ptr8, byte: int):
    registers = ptr32(memory)
    out = registers[_OUT]
    if out < registers[_LIMIT]:
        memory[out] = byte
    registers[_OUT] = out + 1
