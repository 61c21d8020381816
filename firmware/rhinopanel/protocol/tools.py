"""The frontend tools that this board offers."""

import json

from micropython import const

from ..wire import slot
from .ledger import Ledger

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..wire.slot import Slot
    from .envelope import Envelope

    Run = Callable[[Any], dict | bytes | str]
    Read = Callable[["Arguments"], Any]
    Tool = tuple[bytes, Run, Read, int]  # the name first, the schema revision last


class Arguments:
    """The arguments of the call at hand."""

    def __init__(self, message: Envelope) -> None:
        self._message = message

    def equal(self, compact_json: bytes) -> bool:
        """Compares without allocating. The sender's white space and escapes do not matter."""
        return slot.holds(self._message.details, compact_json)

    def parse(self) -> dict:
        return self._message.parse_details()


class Tools:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.added: list[Tool] = []

    def add(self, name: str, run: Run, read: Read | None, schema_revision: int) -> None:
        if self.find(slot.of(name)):
            raise ValueError("there is already a tool named " + name)
        self.added.append((name.encode(), run, read or Arguments.parse, schema_revision))

    def find(self, name: Slot) -> Tool | None:
        for index in range(len(self.added)):  # an iterator would push this frame onto the heap
            if slot.holds(name, self.added[index][0]):
                return self.added[index]
        return None

    def declaration(self) -> str:
        entry = '{"name":%s,"interactionType":"action","schemaRevision":%d}'
        entries = [entry % (json.dumps(tool[0].decode()), tool[-1]) for tool in self.added]
        return "[%s]" % ",".join(entries)
