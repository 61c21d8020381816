"""Remembers which calls have been seen, so that none runs twice."""

from array import array

import micropython
from micropython import const

from ..wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import ptr32

    from ..wire.slot import Slot

CAPACITY = const(64)
_FIRST_MULTIPLIER = const(0x01000193)
_SECOND_MULTIPLIER = const(0x2545F491)


class Ledger:
    """The session's latest 64 call ids, as 60-bit fingerprints.

    Whole ids would take 8 KB. Equal ids always match, so a collision can only hold back a
    new call, never repeat an old one.
    """

    def __init__(self) -> None:
        self._fingerprints = array("I", bytes(8 * CAPACITY))
        self._count = 0

    def clear(self) -> None:
        self._count = 0

    def is_new(self, call_id: Slot, remember: bool) -> bool:
        first = _fingerprint(call_id, _FIRST_MULTIPLIER)
        second = _fingerprint(call_id, _SECOND_MULTIPLIER)
        if _find(self._fingerprints, min(self._count, CAPACITY), first, second):
            return False
        if remember:
            self._remember(first, second)
        return True

    def _remember(self, first: int, second: int) -> None:
        index = 2 * (self._count % CAPACITY)
        self._fingerprints[index] = first
        self._fingerprints[index + 1] = second
        self._count += 1


def _fingerprint(call_id: Slot, multiplier: int) -> int:
    return slot.fingerprint(call_id, slot.CONTENT, slot.end(call_id), multiplier)


@micropython.viper
def _find(fingerprints: ptr32, count: int, first: int, second: int) -> bool:
    for index in range(count):
        if fingerprints[2 * index] == first and fingerprints[2 * index + 1] == second:
            return True
    return False
