"""Marks the methods that need not stay on the heap."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Method = TypeVar("Method", bound=Callable)


def rarely(method: "Method") -> "Method":
    """For a method that no tool call, no text of a reply and no idle tick ever runs.

    `flash` leaves it in a file, with whatever only it calls, and each call loads it from there.
    """
    return method
