"""The console's commands, all but `status`. Loaded for a line, then unloaded."""

import json

from micropython import const

from .wire import slot
from .wire.reader import BARE_SIZE, COMPACT, ROOT, Reader

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .agent import Agent

_USAGE = "ask TEXT, send JSON, cancel, end, theme dark|light, press N, status, screenshot"
_ESCAPE_GROWTH = const(4)  # from \n to \u000a
_FIELD_OVERHEAD = const(40)


def execute(agent: Agent) -> None:
    """Carries out the console's line."""
    try:
        words = agent._console.take_line().strip().split(None, 1) or [""]
        _execute(agent, words[0].lower(), words[1] if len(words) > 1 else "")
    except UnicodeError:
        agent._console.error("the line is not UTF-8: set the terminal to UTF-8")
    except ValueError as error:
        agent._console.error(str(error))


def _execute(agent: Agent, command: str, argument: str) -> None:
    if command == "ask":
        if not argument:
            raise ValueError("ask needs a question, such as: ask Switch to the dark theme")
        agent.ask(argument)
    elif command == "send":
        agent.ask(_parse(argument))
    elif command == "cancel":
        agent.cancel()
    elif command == "end":
        agent.end_session()
    elif command == "theme":
        outcome = agent.set_theme(argument.lower())
        agent._console.event("theme").put("status", outcome).put("theme", agent.theme()).send()
    elif command == "press":
        if not argument.isdigit() or not 0 < int(argument) <= agent._buttons.count:
            raise ValueError("press needs a button's number, from 1 to %d" % agent._buttons.count)
        agent._press(int(argument) - 1)
    elif command == "status":
        agent._print_status()
    elif command == "screenshot":
        _start_screenshot(agent)
    elif command:
        raise ValueError("unknown command. Try: " + _USAGE)


def _parse(text: str) -> Any:
    """Through the strict reader, since `json` takes broken text and splits escaped emoji."""
    document = ('{"line":{"value":%s}}' % text).encode()
    capacity = len(document) + _ESCAPE_GROWTH * text.count("\\")
    reader = Reader(BARE_SIZE + _FIELD_OVERHEAD + capacity)
    compact = reader.field(ROOT, "line", COMPACT, capacity)
    reader.start(len(document))
    reader.feed(document, 0, len(document))
    if reader.finish():
        raise ValueError("send needs a list of parts, as JSON in UTF-8")
    return json.loads(slot.text(compact))["value"]


def _start_screenshot(agent: Agent) -> None:
    from .display.screenshot import print_lines

    panel = agent._screen.panel
    if not panel or panel.proof != "pixels":
        raise ValueError("this panel's pixels cannot be read: its proof is " + agent._screen.proof)
    agent._screen.tick(agent._channel.now)
    agent._screenshot = print_lines(panel, agent._console)
