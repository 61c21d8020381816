"""Marks the methods that need not stay on the heap."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Method = TypeVar("Method", bound=Callable)


def rarely(method: "Method") -> "Method":
    """For a method that no tool call, no text of a reply and no idle tick ever runs.

    `flash` leaves it in a file, and each call loads it from there. It cannot use `super` or take
    keywords, and a bound method that is stored would keep its file loaded.
    """
    return method


def while_replying(method: "Method") -> "Method":
    """For the method through which an open reply's events go.

    `flash` leaves it in a file too, with every method that nothing else can reach.
    """
    return method


def load_reply_code() -> "Callable[[], None]":
    """Brings those methods in, until what it returns is called. Unlinked, they are always in."""
    return lambda: None
