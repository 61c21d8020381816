"""The wiring and the one poll loop. This is the only part that knows all the others."""

import gc
import sys
from select import POLLIN, poll
from time import ticks_add, ticks_diff, ticks_ms

import micropython
from micropython import const

from . import __version__
from .buttons import Buttons
from .console import Console
from .loader import unload
from .net.connection import Connection
from .net.link import Link
from .presenter import Presenter
from .protocol.channel import Channel
from .protocol.core import Core
from .protocol.envelope import Envelope
from .tools.theme import ThemeTool

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .display.foreign import Display
    from .protocol.actions import Handler
    from .protocol.tools import Read, Run

_TICK_MS = const(50)  # timers, buttons and the screen are seen to this often

_heap_total = getattr(micropython, "mem_total", lambda: None)


class Agent:
    """Its methods without an underscore are the firmware's public API: see docs/porting.md."""

    def __init__(self, display: Display | None = None) -> None:
        from . import startup

        settings = startup.load_settings()
        device, board = settings["device"], settings["board"]
        station = startup.start_radio()
        self._console = Console()
        self._screen, problem = startup.build_screen(settings, display)
        required_proof, doubt = startup.judge_proof(self._screen, device["require_proof"])
        self._panel_problem = problem or doubt
        self._presenter = Presenter(self._console, self._screen)
        self._buttons = Buttons(board["buttons"], device["prompts"])
        self._board_name = board["name"]

        self._poller = poll()
        self._poller.register(sys.stdin, POLLIN)
        message = Envelope()
        path = device["product_id"] + "/" + device["device_name"]
        self._link = Link(self._poller, message, path, device["mqtt"]["keepalive"] * 1000)
        self._channel = Channel(self._link, self._presenter, startup.nonce())
        self._core = Core(
            self._channel, message, device["input_modalities"], device["session_sync"]
        )
        self._link.on_message = self._core.receive
        self._connection = Connection(station, self._link, self._core, self._presenter)

        self._theme_tool = ThemeTool(self._screen, required_proof)
        self.add_tool("set_local_display_theme", self._theme_tool.run, self._theme_tool.read)
        self.add_action("setTheme", self._theme_tool.act)

        self._screenshot: Iterator[None] | None = None
        self._typing = False
        self._next_tick = self._channel.now = ticks_ms()
        startup.finish(self._console, self._screen, self._panel_problem, board)

    def add_tool(self, name: str, run: Run, read: Read | None = None, revision: int = 1) -> None:
        """Offers a frontend tool, from the next session on.

        `read(arguments)` returns what `run` is to be called with, or None to refuse the call.
        `run` returns the result, or FAILED or UNKNOWN.
        """
        self._core.tools.add(name, run, read, revision)

    def add_action(self, name: str, handler: Handler) -> None:
        """`handler(action)` calls `action.succeed` or `action.fail`, at once or later."""
        self._core.handlers[name] = handler

    def ask(self, question: str | list) -> None:
        """Asks with a text or a list of parts. Raises ValueError if that cannot be sent."""
        self._channel.now = ticks_ms()
        self._core.ask(
            [{"type": "text", "text": question}] if isinstance(question, str) else question
        )

    def cancel(self) -> None:
        self._channel.now = ticks_ms()
        self._core.turn.cancel()

    def end_session(self) -> None:
        """Ends the conversation. A new one follows."""
        self._channel.now = ticks_ms()
        self._core.end_session()

    def set_theme(self, theme: str) -> str:
        """Switches and saves the theme. Returns SUCCEEDED, FAILED or UNKNOWN."""
        if theme not in ("dark", "light"):
            raise ValueError("the theme must be dark or light")
        outcome = self._theme_tool.switch(theme)
        self._save_theme()
        return outcome

    def theme(self) -> str:
        return self._screen.theme

    def state(self) -> str:
        """One of joining, connecting, opening, ready and busy."""
        if self._connection.state != "online":
            return self._connection.state
        if not self._core.session.ready():
            return "opening"
        return "busy" if self._core.turn.busy() else "ready"

    def step(self, wait_ms: int = 0) -> None:
        """Does what is due, after waiting up to `wait_ms` for something to do."""
        typed = False
        linked = self._link.has_backlog()
        wait_ms = min(wait_ms, ticks_diff(self._next_tick, ticks_ms()))
        if linked or self._screenshot or wait_ms < 0:
            wait_ms = 0
        for ready in self._poller.ipoll(wait_ms):
            if ready[0] is sys.stdin:
                typed = True
            else:
                linked = True
        self._serve(linked, typed)

    def _serve(self, linked: bool, typed: bool) -> None:
        now = self._channel.now = ticks_ms()
        if linked:
            self._link.service()
            self._connection.advance()
        if typed:
            self._read_console()
        if self._screenshot:
            self._continue_screenshot()
        if not 0 < ticks_diff(self._next_tick, now) <= _TICK_MS:
            self._tick()
        state = self.state()
        if state != self._presenter.state:
            self._presenter.enter(state)
        if self._presenter.reply_ended:
            self._presenter.reply_ended = False
            self._save_theme()

    def _tick(self) -> None:
        now = self._channel.now = ticks_ms()
        self._next_tick = ticks_add(now, _TICK_MS)
        self._connection.tick(now)
        self._core.tick()
        self._presenter.tick()
        button = self._buttons.pressed()
        if button is not None:
            self._press(button)
        # Drawing takes longer than the port's 260 bytes of buffer last.
        if not self._typing and not self._screenshot:
            self._screen.tick(now)
        self._typing = False

    def _press(self, button: int) -> None:
        if self._core.turn.busy() or self._core.turn.waiting:
            self.cancel()
            return
        try:
            self.ask(self._buttons.prompt(button, self.theme()))
        except ValueError as error:
            self._console.error(str(error))

    def _save_theme(self) -> None:
        try:
            self._theme_tool.save()
        except OSError as error:
            self._console.error("the theme could not be saved: %s" % error)

    def _read_console(self) -> None:
        console = self._console
        complete = console.read()
        self._typing = not complete
        if not complete:
            return
        if console.line == b"status":  # asking for the heap's figures must not change them
            console.skip_line()
            self._print_status()
        else:
            from . import commands

            commands.execute(self)
            unload("commands")

    def _continue_screenshot(self) -> None:
        try:
            next(self._screenshot)  # type: ignore[arg-type]
            return
        except OSError as error:
            self._console.error("the panel stopped answering: %s" % error)
        except StopIteration:
            pass
        self._screenshot = None
        unload("display.screenshot")

    def _print_status(self) -> None:
        with_garbage = gc.mem_alloc()
        gc.collect()
        event = self._console.event("status").put("version", __version__)
        event.put("board", self._board_name).put("buttons", self._buttons.count)
        event.put("theme", self.theme()).put("proof", self._screen.proof)
        event.put("panel_problem", self._panel_problem).put("state", self.state())
        event.put("step", self._presenter.step).put("problem", self._presenter.problem)
        event.put("clock", self._core.clock.known()).put("tool_runs", self._core.calls.runs)
        event.put("dropped", self._presenter.drops).put("switch_us", self._theme_tool.switch_us)
        event.put("heap_used", gc.mem_alloc()).put("heap_freed", with_garbage - gc.mem_alloc())
        event.put("heap_total", _heap_total()).send()
