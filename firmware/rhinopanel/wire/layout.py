"""Makes a reader for a schema, and works out how much memory that takes.

A schema maps each key to another schema, or to a name, a kind and a capacity. Each name becomes
an attribute of `reader.slots`. Keys may share a name, and a document may then use only one.
"""

import struct

from micropython import const

from .reader import (
    CHAIN_COUNT,
    CHAINS,
    FIELD_SIZE,
    KEY,
    KEY_LIMIT,
    KEY_MARKS,
    OBJECT,
    OUTSIDE,
    Reader,
)
from .slot import CONTENT

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    Schema = dict[str, "Schema"] | tuple[str, int, int]


def reader_for(schema: "Schema") -> Reader:
    fields = _flatten(schema, "", 0, [])
    size = key_limit = KEY + KEY_MARKS + max(len(field[1]) for field in fields)
    starts, slots = [OUTSIDE], {}
    for _, key, name, _, capacity in fields:
        starts.append(_aligned(size))
        size = _aligned(starts[-1] + FIELD_SIZE + len(key))
        if name not in slots:
            slots[name] = size
            size += CONTENT + capacity + 1  # the spare byte shows where a cut falls

    memory = bytearray(size)
    struct.pack_into("I", memory, 4 * KEY_LIMIT, key_limit)
    reader = Reader(memory)
    for start, (owner, key, name, kind, capacity) in zip(starts[1:], fields):  # noqa: B905
        chain, slot = 4 * (CHAINS + len(key) % CHAIN_COUNT), slots[name]
        (following,) = struct.unpack_from("H", memory, chain)
        field = (following, starts[owner], len(key), kind, slot, capacity, key)
        struct.pack_into("6H%ds" % len(key), memory, start, *field)
        struct.pack_into("H", memory, chain, start)
        if capacity:
            setattr(reader.slots, name, memoryview(memory)[slot : slot + CONTENT + capacity])
    return reader


def _flatten(schema: "Schema", key: str, owner: int, fields: list) -> list:
    """Each field as its owner's place in the list (from 1), its key, name, kind and capacity."""
    if isinstance(schema, tuple):
        fields.append((owner, key) + schema)
    else:
        fields.append((owner, key, len(fields), OBJECT, 0))
        owner = len(fields)
        for key, inner in schema.items():
            _flatten(inner, key, owner, fields)
    return fields


def _aligned(start: int) -> int:
    """Xtensa traps on a word that is not."""
    return start + 3 & ~3
