"""A strict, resumable JSON reader that copies known fields into slots and never allocates.

It takes a document in chunks cut at any byte, checks it against RFC 8259 and UTF-8, and
keeps nothing but the fields it was told about. All its state is one bytearray, `memory`:

    registers | chains | key | plain bytes | slot, record | slot, record | ...

A record describes one field: its key, the object it belongs to, its kind and its slot.
Records are chained by their key's length plus its first byte, so a lookup compares few keys.

`feed` follows the structure, and hands the rarer tokens to small scanners. Whichever runs out
of input leaves its place in the registers, and goes on from there with the next chunk.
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
_MUST_FIT = const(16)
TEXT = const(2)  # a string that is cut at a character boundary if it does not fit
ID = const(TEXT | _MUST_FIT)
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
_AFTER_STRING = const(9)  # the state that a closing quote leads to
_STEP = const(10)  # progress through a number, literal, escape or character
_CODE = const(11)  # a code point, a number's low part, or the range of the next UTF-8 byte
_HIGH = const(12)  # a high surrogate, or a number's high part
_LAST_FILLED = const(13)  # the latest record whose slot has been filled

_CHAINS = const(28)  # half-word: the first record of each chain
_CHAIN_MASK = const(31)
_KEY = const(120)  # byte: the key being read, and a word to spare
_IS_PLAIN = const(144)  # byte: for each byte, whether it stands for itself in a string
BARE_SIZE = const(400)  # the memory of a reader with no fields

# A record, in half-words, and named by its first. Its key follows, padded with zeros.
_NEXT_IN_CHAIN = const(0)
_FILLED_BEFORE = const(1)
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
# States that only lead from one stage of `feed` to the next.
_CLOSES = const(12)
_KEY_ENDS = const(13)
_VALUE_ENDS = const(14)
# Final states, in the order of _FAULTS.
_MALFORMED = const(15)
_TOO_DEEP = const(16)
_TOO_LARGE = const(17)
_BAD_FIELD = const(18)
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

# Steps of a literal are places in " true false null ".
_TRUE_AT = const(1)
_FALSE_AT = const(6)
_NULL_AT = const(12)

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
_LOWER_CASE = const(0x20)  # this bit also tells { from [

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
        for byte in range(_SPACE, 0x80):
            self._memory[_IS_PLAIN + byte] = byte != _QUOTE and byte != _BACKSLASH
        self._used = BARE_SIZE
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
        start = self._reserve(_RECORD_SIZE + len(key) + 1)
        chain = 2 * (_CHAINS + (len(key) + ord(key[0]) & _CHAIN_MASK))
        (following,) = struct.unpack_from("<H", self._memory, chain)
        layout = "<6H%ds" % len(key)
        struct.pack_into(layout, self._memory, start, following, 0, scope, *self._latest, key)
        struct.pack_into("<H", self._memory, chain, start // 2)
        return start // 2

    def _reserve(self, size: int) -> int:
        start = self._used
        self._used += (size + 3) & ~3  # Xtensa traps on an unaligned word
        if self._used > len(self._memory):
            raise ValueError("the fields outgrow the reader's memory")
        return start

    @micropython.viper
    def start(self, size: int):
        registers = ptr32(self._memory)
        halves = ptr16(registers)
        registers[_STATE] = _TOO_LARGE if size > _MAX_SIZE else _VALUE
        registers[_DEPTH] = registers[_OWNER] = registers[_OWNER_DEPTH] = 0
        registers[_FIELD] = registers[_COMPACT_DEPTH] = 0
        record = registers[_LAST_FILLED]
        registers[_LAST_FILLED] = 0
        while record:
            registers[halves[record + _SLOT] >> 2] = 0
            record = halves[record + _FILLED_BEFORE]

    @micropython.viper
    def finish(self) -> object:
        """None if the document was valid, or else a word for what was wrong."""
        registers = ptr32(self._memory)
        if registers[_STATE] == _DIGITS:  # only the byte after a number ends it
            self.feed(b" ", 0, 1)
        if registers[_STATE] == _COMMA_OR_CLOSE and not registers[_DEPTH]:
            return None
        return self._fault(registers[_STATE])

    def _fault(self, state: int) -> str:
        return _FAULTS[max(state - _MALFORMED, 0)]

    @micropython.viper
    def feed(self, chunk: object, start: int, end: int):
        """Reads `chunk[start:end]`.

        Each turn of the loop takes one token through the stages that it needs. They are not
        functions, because a call costs viper as much as thirty bytes of input do.
        """
        memory = self._memory
        target = ptr8(memory)
        halves = ptr16(target)
        registers = ptr32(target)
        is_plain = ptr8(int(target) + _IS_PLAIN)
        source = ptr8(chunk)
        state = registers[_STATE]
        while start < end:
            byte = source[start]

            # Between tokens: white space, punctuation, or the first byte of a key or value.
            if state < _STRING:
                start += 1
                if byte <= _SPACE:
                    if byte != _SPACE and byte != _LINE_FEED and byte != _RETURN and byte != _TAB:
                        state = _MALFORMED
                    continue
                if state == _NAME_SEPARATOR:
                    state = _VALUE if byte == _COLON else _MALFORMED
                elif state == _COMMA_OR_CLOSE:
                    state = _CLOSES
                    if byte == _COMMA and registers[_DEPTH] != 0:
                        state = _NAME if registers[_IN_OBJECT] & 1 else _VALUE
                elif state >= _NAME:
                    if byte == _QUOTE:
                        state = _STRING
                        registers[_AFTER_STRING] = _KEY_ENDS
                        if not registers[_COMPACT_DEPTH]:
                            registers[_OUT] = _KEY
                            registers[_LIMIT] = _KEY + _MAX_KEY
                    else:
                        state = _CLOSES if state == _NAME_OR_CLOSE else _MALFORMED
                elif state == _VALUE_OR_CLOSE and byte == _CLOSE_ARRAY:
                    state = _CLOSES
                else:
                    # A value begins: choose its scanner, and the slot that it goes to.
                    kind = TEXT
                    state = _STRING
                    registers[_AFTER_STRING] = _VALUE_ENDS
                    if byte | _LOWER_CASE == _OPEN_OBJECT:
                        kind = _SCOPE if byte == _OPEN_OBJECT else _ARRAY
                        state = _NAME_OR_CLOSE if kind == _SCOPE else _VALUE_OR_CLOSE
                        registers[_IN_OBJECT] = registers[_IN_OBJECT] << 1 | int(kind == _SCOPE)
                        registers[_DEPTH] = registers[_DEPTH] + 1
                        if registers[_DEPTH] == 1:
                            registers[_OWNER_DEPTH] = int(kind == _SCOPE)
                        elif registers[_DEPTH] > _MAX_DEPTH:
                            state = _TOO_DEEP
                    elif byte != _QUOTE:
                        kind = NUMBER if byte <= _NINE else _NULL if byte == _LETTER_N else BOOLEAN
                        state = _DIGITS if kind == NUMBER else _LITERAL
                        registers[_STEP] = _NOTHING
                        start -= 1  # this byte is its scanner's
                    record = registers[_FIELD]
                    if registers[_COMPACT_DEPTH]:
                        pass
                    elif not record:
                        registers[_OUT] = registers[_LIMIT] = 0
                    else:
                        wanted = halves[record + _KIND] & ~_MUST_FIT
                        slot = halves[record + _SLOT]
                        registers[_OUT] = slot + _CONTENT
                        registers[_LIMIT] = slot + _CONTENT + halves[record + _CAPACITY] + 1
                        if registers[slot >> 2]:  # the key came before
                            state = _BAD_FIELD
                            break
                        registers[slot >> 2] = _PRESENT
                        halves[record + _FILLED_BEFORE] = registers[_LAST_FILLED]
                        registers[_LAST_FILLED] = record
                        if kind != _SCOPE:
                            state = state if wanted == kind else _BAD_FIELD
                        elif wanted == COMPACT:
                            registers[_COMPACT_DEPTH] = registers[_DEPTH]
                        elif wanted == _SCOPE:
                            registers[_OWNER] = record
                            registers[_OWNER_DEPTH] = registers[_DEPTH]
                            registers[_FIELD] = 0
                        else:
                            state = _BAD_FIELD
                if registers[_COMPACT_DEPTH] and state != _DIGITS and state != _LITERAL:
                    out = registers[_OUT]
                    if out < registers[_LIMIT]:
                        target[out] = byte
                    registers[_OUT] = out + 1
                if state < _STRING:
                    continue

            # Inside a token.
            if state == _STRING:
                # Printable ASCII is copied here, as far as there is room for it.
                shift = registers[_OUT] - start
                stop = registers[_LIMIT] - shift
                if stop > end:
                    stop = end
                copy = ptr8(int(target) + shift)
                while start < stop and is_plain[source[start]]:
                    copy[start] = source[start]
                    start += 1
                registers[_OUT] = start + shift
                if start == end:
                    break
                if source[start] != _QUOTE:
                    registers[_STATE] = state
                    start = int(_scan_string(start, end, chunk, memory))
                    state = registers[_STATE]
                    continue
                start += 1
                state = registers[_AFTER_STRING]
                if registers[_COMPACT_DEPTH]:
                    if start + shift <= registers[_LIMIT]:
                        copy[start - 1] = _QUOTE
                    registers[_OUT] = start + shift
            elif state == _CLOSES:
                depth = registers[_DEPTH]
                closer = _CLOSE_OBJECT if registers[_IN_OBJECT] & 1 else _CLOSE_ARRAY
                state = _VALUE_ENDS if depth and byte == closer else _MALFORMED
                registers[_DEPTH] = depth - 1
                registers[_IN_OBJECT] = registers[_IN_OBJECT] >> 1
                if depth == registers[_COMPACT_DEPTH]:
                    registers[_COMPACT_DEPTH] = 0
                elif depth == registers[_OWNER_DEPTH] and depth > 1:
                    registers[_OWNER] = halves[registers[_OWNER] + _PARENT]
                    registers[_OWNER_DEPTH] = depth - 1
            elif state < _MALFORMED:
                registers[_STATE] = state
                if state == _DIGITS:
                    start = int(_scan_number(start, end, chunk, memory))
                elif state == _LITERAL:
                    start = int(_scan_literal(start, end, chunk, memory))
                else:
                    (_scan_character if state == _CHARACTER else _scan_escape)(memory, byte)
                    start += 1
                state = registers[_STATE]
            else:
                break

            # A key has ended: find the field that it names, comparing a word at a time.
            if state == _KEY_ENDS:
                state = _NAME_SEPARATOR
                length = registers[_OUT] - _KEY
                if registers[_DEPTH] != registers[_OWNER_DEPTH] or length > _MAX_KEY:
                    continue
                last = length >> 2
                key = ptr32(int(target) + _KEY)
                key[last] = key[last] & (1 << 8 * (length & 3)) - 1
                record = halves[_CHAINS + (length + target[_KEY] & _CHAIN_MASK)]
                while record:
                    name = ptr32(int(target) + 2 * record + _RECORD_SIZE)
                    index = last
                    while index >= 0 and key[index] == name[index]:
                        index -= 1
                    if index < 0 and halves[record + _PARENT] == registers[_OWNER]:
                        break
                    record = halves[record + _NEXT_IN_CHAIN]
                registers[_FIELD] = record

            # A value has ended: give its slot its length.
            elif state == _VALUE_ENDS:
                state = _COMMA_OR_CLOSE
                record = registers[_FIELD]
                if not record or registers[_COMPACT_DEPTH]:
                    continue
                registers[_FIELD] = 0
                slot = halves[record + _SLOT]
                length = registers[_OUT] - slot - _CONTENT
                if halves[record + _KIND] == NUMBER:
                    if registers[_STEP] > _INTEGER or registers[_HIGH] > _MAX_HIGH:
                        state = _BAD_FIELD
                    registers[(slot >> 2) + 1] = registers[_CODE]
                    registers[(slot >> 2) + 2] = registers[_HIGH]
                    length = _NUMBER_SIZE
                elif length > halves[record + _CAPACITY]:
                    if halves[record + _KIND] & _MUST_FIT:
                        state = _BAD_FIELD
                    length = halves[record + _CAPACITY]
                    while target[slot + _CONTENT + length] & 0xC0 == 0x80:
                        length -= 1
                    length |= _CUT
                registers[slot >> 2] = _PRESENT | length
        registers[_STATE] = state


@micropython.viper
def _scan_string(position: int, end: int, chunk: ptr8, memory: object) -> int:
    """Takes what `feed` does not: Chinese, text with no room, and the start of anything else."""
    registers = ptr32(memory)
    target = ptr8(registers)
    out = registers[_OUT]
    limit = registers[_LIMIT]
    byte = _QUOTE
    while position < end:
        byte = chunk[position]
        size = 1
        if not target[_IS_PLAIN + byte]:
            # After these lead bytes, any two continuation bytes make a valid character.
            if byte < 0xE1 or byte > 0xEF or byte == 0xED or position + 2 >= end:
                break
            if (chunk[position + 1] << 8 | chunk[position + 2]) & 0xC0C0 != 0x8080:
                break
            size = 3
        if out < limit:
            for index in range(size):
                if out + index < limit:
                    target[out + index] = chunk[position + index]
        out += size
        position += size
    registers[_OUT] = out
    if position == end or byte == _QUOTE:
        return position
    if byte == _BACKSLASH:
        registers[_STATE] = _ESCAPE
        registers[_HIGH] = 0
    else:
        _begin_character(memory, byte)
    return position + 1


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
def _scan_number(position: int, end: int, chunk: ptr8, registers: ptr32) -> int:
    step = registers[_STEP]
    low = registers[_CODE] if step else 0
    high = registers[_HIGH] if step else 0
    while position < end:
        byte = chunk[position]
        if byte >= _ZERO and byte <= _NINE and step != _LEADING_ZERO:
            if step != _INTEGER:
                if step == _NOTHING or step == _SIGN:
                    step = _LEADING_ZERO if byte == _ZERO else _INTEGER
                else:
                    step = _FRACTION if step <= _FRACTION else _EXPONENT
            low = low * 10 + byte - _ZERO
            high = high * 10 + (low >> _LOW_BITS) if high <= _MAX_HIGH // 10 else _MAX_HIGH + 1
            low &= _LOW_MASK
        elif byte == _MINUS and step == _NOTHING:
            step = _SIGN
            high = _MAX_HIGH + 1  # no field takes a negative number
        elif byte == _DOT and (step == _LEADING_ZERO or step == _INTEGER):
            step = _POINT
        elif byte | _LOWER_CASE == _LETTER_E and step & 1 != 0 and step != _EXPONENT:
            step = _EXPONENT_MARK
        elif (byte == _PLUS or byte == _MINUS) and step == _EXPONENT_MARK:
            step = _EXPONENT_SIGN
        else:
            registers[_STATE] = _VALUE_ENDS if step & 1 else _MALFORMED
            break
        if registers[_COMPACT_DEPTH]:
            if registers[_OUT] < registers[_LIMIT]:
                ptr8(registers)[registers[_OUT]] = byte
            registers[_OUT] = registers[_OUT] + 1
        position += 1
    registers[_STEP] = step
    registers[_CODE] = low
    registers[_HIGH] = high
    return position


@micropython.viper
def _scan_literal(position: int, end: int, chunk: ptr8, registers: ptr32) -> int:
    letters = ptr8(b" true false null ")
    step = registers[_STEP]
    if step == _NOTHING:
        first = chunk[position]
        step = _TRUE_AT if first == _LETTER_T else _FALSE_AT if first == _LETTER_F else _NULL_AT
    while position < end and letters[step] != _SPACE:
        if chunk[position] != letters[step]:
            registers[_STATE] = _MALFORMED
            return position
        if registers[_OUT] < registers[_LIMIT]:
            ptr8(registers)[registers[_OUT]] = letters[step]
        registers[_OUT] = registers[_OUT] + 1
        position += 1
        step += 1
    registers[_STEP] = step
    if letters[step] == _SPACE:
        registers[_STATE] = _VALUE_ENDS
    return position


@micropython.viper
def _put(memory: ptr8, byte: int):
    registers = ptr32(memory)
    out = registers[_OUT]
    if out < registers[_LIMIT]:
        memory[out] = byte
    registers[_OUT] = out + 1
