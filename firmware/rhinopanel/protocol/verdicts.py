"""Answers an action or a control with how its work ended."""

from micropython import const

from ..outcome import FAILED, SUCCEEDED, UNKNOWN

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from .ports import Answerable


def conclude(action: Answerable, work: Callable[[], str]) -> None:
    """Answers with how `work` ends: an outcome, or ValueError for parameters that do not fit."""
    try:
        outcome = work()
    except ValueError:
        action.fail(400, "invalidRequest")
        return
    if outcome == SUCCEEDED:
        action.succeed(action.params)
    elif outcome == FAILED:
        action.fail(503, "driverUnavailable")
    else:
        action.fail(504, "resultUnknown")


def write_all(properties: list[list], values: dict) -> str:
    """The platform stores what it asked for if a control succeeds, so all of it must be so."""
    chosen = [
        (name, read, write) for name, read, write, _ in properties if name in values and write
    ]
    if not values or len(chosen) < len(values):
        raise ValueError
    for known in properties:
        if known[0] in values:
            known[-1] = None  # the platform now holds another value than the one last reported
    outcomes = set()
    for name, read, write in chosen:
        outcome = write(values[name])
        outcomes.add(outcome or (SUCCEEDED if read() == values[name] else UNKNOWN))
    return outcomes.pop() if len(outcomes) == 1 else UNKNOWN
