"""The console's commands. docs/console.md lists them."""

from time import ticks_ms

from micropython import const

from ..handoff import leave_for
from ..wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from ..presenter import Presenter
    from .buttons import Buttons
    from .ports import Api
    from .status import Status

_SPACES = (0x20, 0x09, 0x0B, 0x0C)
_LONGEST_WORD = const(16)
_USAGE = const(
    "unknown command. Try: ask TEXT, send JSON, cancel, end, theme dark|light, brightness N,"
    " page next|previous, press N, status, screenshot, picture, setup"
)


class Command:
    """A line is first read, and then executed, so that its buffer can be freed in between."""

    def __init__(self, agent: Api, presenter: Presenter, buttons: Buttons, status: Status) -> None:
        self.job: Iterator[None] | None = None  # what is left to do, a step at a time
        self._agent = agent
        self._presenter = presenter
        self._buttons = buttons
        self._status = status
        self._word = ""
        self._argument: Any = ""

    def read(self, line: bytearray, length: int) -> None:
        self._attempt(self._split, memoryview(line), length)

    def execute(self) -> None:
        self._attempt(self._execute)

    def _attempt(self, work: Callable[..., None], *arguments: object) -> None:
        try:
            work(*arguments)
        except UnicodeError:
            self._presenter.console.error("the line is not UTF-8: set the terminal to UTF-8")
        except ValueError as error:
            self._presenter.console.error(str(error))

    def _split(self, line: memoryview, end: int) -> None:
        """Makes one copy of the argument, where `strip` and `split` would make three."""
        start = 0
        while start < end and line[start] in _SPACES:
            start += 1
        while start < end and line[end - 1] in _SPACES:
            end -= 1
        gap = start
        while gap < end and line[gap] not in _SPACES:
            gap += 1
        command = str(line[start : min(gap, start + _LONGEST_WORD)], "utf-8").lower()
        while gap < end and line[gap] in _SPACES:
            gap += 1
        self._argument = str(line[gap:end], "utf-8")
        self._word = command

    def _execute(self) -> None:
        agent, command, console = self._agent, self._word, self._presenter.console
        if command == "ask":
            if not self._argument:
                raise ValueError("ask needs a question, such as: ask Switch to the dark theme")
            agent.ask(self._argument)
        elif command == "send":
            from .strict import compact

            self._argument = compact(self._argument)  # each form frees the one before
            self._argument = slot.parse(self._argument)
            agent.ask(self._argument)
        elif command == "cancel":
            agent.cancel()
        elif command == "end":
            agent.end_session()
        elif command == "theme":
            outcome = agent.set_theme(self._argument.lower())
            console.event("theme").put("status", outcome).put("theme", agent.theme()).send()
        elif command == "brightness":
            agent.set_brightness(self._number())
            console.event("brightness").put("percent", agent.brightness()).send()
        elif command == "press":
            count = self._buttons.count
            if not 0 < self._number() <= count:
                raise ValueError("press needs a button's number, from 1 to %d" % count)
            self._buttons.press(self._number() - 1)
        elif command == "page":
            self._turn_page(self._argument.lower())
        elif command == "picture":
            from ..display.picture import show

            show(self._own_screen())
            console.event("picture").send()
        elif command == "screenshot":
            from ..drivers.screenshot import start

            self.job = start(self._presenter.screen, console)
        elif command == "setup":
            leave_for({"name": "setup"})
        elif command == "status":
            self._status.print()
        elif command:
            raise ValueError(_USAGE)

    def _turn_page(self, direction: str) -> None:
        from ..display.navigation import turn

        if direction not in ("next", "previous"):
            raise ValueError("page needs next or previous")
        screen = self._own_screen()
        turn(screen, 1 if direction == "next" else -1)
        screen.tick(ticks_ms())
        event = self._presenter.console.event("page").put("page", screen.view.transcript.page + 1)
        event.put("pages", screen.view.transcript.pages()).send()

    def _own_screen(self) -> Any:
        if not self._presenter.screen.panel:
            raise ValueError("the agent does not draw on this board's display")
        return self._presenter.screen

    def _number(self) -> int:
        """The argument, or -1 if it is no number."""
        return int(self._argument) if self._argument.isdigit() else -1
