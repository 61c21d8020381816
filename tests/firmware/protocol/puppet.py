"""Runs on MicroPython: the real protocol core, screen and theme tool, moved by harness.py.

The link, the clock and the panel are the only fakes. Commands come on standard input, and
all that happens goes out as console events, the last of them `done`.
"""

import json
import random
import sys

import vfs
from framebuf import GS2_HMSB, FrameBuffer

TICKS_PERIOD = 1 << 30  # as on an ESP32
FRAME_HEADER_SIZE = 8
SLOW_REPAINT_MS = 2_001
GLYPH_SIZE = 8


class Clock:
    """Stands in for `time`. It starts just before the wrap, so that timers span it."""

    now = TICKS_PERIOD - 1

    def ticks_us(self):
        return self.now * 1000 % TICKS_PERIOD

    def ticks_add(self, ticks, delta):
        return (ticks + delta) % TICKS_PERIOD

    def ticks_diff(self, later, earlier):
        return (later - earlier + TICKS_PERIOD // 2) % TICKS_PERIOD - TICKS_PERIOD // 2

    def advance(self, duration_ms):
        self.now = self.ticks_add(self.now, duration_ms)


class Machine:
    Pin = None  # settings.py imports it, and saving a theme does not use it


clock = sys.modules["time"] = Clock()
sys.modules["machine"] = Machine()

from rhinopanel.console import Console  # noqa: E402
from rhinopanel.display import design  # noqa: E402
from rhinopanel.display.screen import Screen  # noqa: E402
from rhinopanel.presenter import Presenter  # noqa: E402
from rhinopanel.protocol.channel import Channel  # noqa: E402
from rhinopanel.protocol.core import Core  # noqa: E402
from rhinopanel.protocol.envelope import Envelope  # noqa: E402
from rhinopanel.tools.theme import ThemeTool  # noqa: E402
from rhinopanel.wire.writer import Writer  # noqa: E402

console = Console()


class Glyphs:
    width = height = GLYPH_SIZE
    advances = bytes([GLYPH_SIZE] * 257)

    def load(self, code):
        return FrameBuffer(bytearray(GLYPH_SIZE * GLYPH_SIZE), GLYPH_SIZE, GLYPH_SIZE, GS2_HMSB)


class Panel:
    """Holds the colour behind the footer, which is drawn last and is black in the dark theme."""

    def __init__(self, proof):
        self.proof = proof
        self.fault = None
        self.written = False
        self._sent = self._held = None

    def theme(self):
        return "light" if self._held else "dark"

    def draw(self, row):
        if self.fault == "unplugged":
            raise OSError("no answer on the bus")
        self.written = True
        self._sent = row.background
        if self.fault not in ("stuck", "reset"):
            self._held = row.background

    def flush(self):
        if self.fault == "slow":
            clock.advance(SLOW_REPAINT_MS)

    def verify(self):
        return self.proof == "none" or self._held == self._sent

    def restart(self):
        if self.fault == "reset":
            self.fault = None


class Link:
    def __init__(self, panel):
        self.dropped = False
        self._panel = panel

    def open(self, route):
        self._route, self._writer = route, Writer(64)
        return self._writer

    def publish(self):
        payload = self._writer.buffer[: self._writer.length].hex()
        event = console.event("sent").put("route", self._route).put("payload", payload)
        event.put("glass", self._panel.theme()).send()

    def drop(self, step, problem):
        self.dropped = True
        console.event("link_dropped").put("message", problem).send()


class Puppet:
    """Each method without an underscore is a command."""

    def __init__(self, nonce, seed, modalities, sync, proof, required_proof):
        random.seed(seed)  # for the jitter of pauses
        self._panel = Panel(proof)
        themes = {name: design.styles(name, True) for name in design.COLOURS}
        layout = design.layout(128, 32, False, GLYPH_SIZE)
        screen = Screen(self._panel, Glyphs(), layout, themes, "light")
        screen.switch("light")
        self._presenter = Presenter(console, screen)
        self._link = Link(self._panel)
        self._channel = Channel(self._link, self._presenter, nonce)
        self._message = Envelope()
        self._core = Core(self._channel, self._message, modalities, sync)
        tool = ThemeTool(screen, required_proof)
        self._core.tools.add("set_local_display_theme", self._watched(tool.run), tool.read, 1)
        self._core.handlers["setTheme"] = self._watched(tool.act)
        self._held_actions = []
        self._core.handlers["later"] = self._watched(self._held_actions.append)
        self._core.handlers["raises"] = self._watched(lambda action: 1 // 0)

    def connect(self):
        self._core.connected()

    def disconnect(self):
        self._core.disconnected()

    def receive(self, route, text, retained):
        payload = text.encode()
        self._message.start(len(payload))
        self._message.feed(payload, 0, len(payload))
        self._core.receive(route, retained)

    def wait(self, duration_ms, tick_ms):
        while duration_ms:
            clock.advance(min(tick_ms, duration_ms))
            duration_ms -= min(tick_ms, duration_ms)
            self._channel.now = clock.now
            self._core.tick()
            if self._link.dropped:
                self._link.dropped = False
                self.disconnect()

    def ask(self, parts_as_json):
        try:
            self._core.ask(json.loads(parts_as_json))
        except ValueError as error:
            console.error(str(error))

    def cancel(self):
        self._core.turn.cancel()

    def end_session(self):
        self._core.end_session()

    def break_panel(self, fault):
        self._panel.fault = fault

    def add_tool(self, name):
        """A vendor's tool, which returns its argument `result`, and raises without one."""
        self._core.tools.add(name, self._watched(lambda given: given["result"]), None, 1)

    def finish_action(self, index, data):
        self._held_actions[index].succeed(data)

    def _watched(self, function):
        def watched(argument):
            console.event("ran").put("id", self._message.call_id).send()
            return function(argument)

        return watched

    def _obey(self, name, arguments):
        self._channel.now = clock.now
        self._presenter.tick()
        getattr(self, name)(*arguments)
        event = console.event("done").put("ready", self._core.session.ready())
        event.put("busy", self._core.turn.busy()).put("glass", self._panel.theme()).send()


def read_frame():
    header = sys.stdin.buffer.read(FRAME_HEADER_SIZE)
    return json.loads(sys.stdin.buffer.read(int(header))) if header else None


vfs.mount(vfs.VfsPosix(sys.argv[1]), "/panel")
puppet = Puppet(**read_frame())
while command := read_frame():
    puppet._obey(command[0], command[1:])
