"""Talks to a running agent over its serial console."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from panelctl.device import ports
from panelctl.errors import PanelError, WaitTimeoutError
from panelctl.journal import Journal

Event = dict[str, Any]

_PIECE_BYTES = 200  # the board's input buffer holds 260
_CHECKPOINT = b"\x16"
_LONGEST_LINE = 4_096
_STATUS_RETRY_SECONDS = 1.0
_REPLY_SECONDS = 140  # the agent gives a silent reply up before this
_TAIL_LINES = 25


class AtReplError(PanelError):
    """The board answers, but the agent is not running."""


class BoardConsole:
    """Every line from the board becomes an event; one that is no JSON is named `output`."""

    def __init__(self, port: str) -> None:
        self.port = port
        self.events: Journal[Event] = Journal()
        self._cursor = 0
        self._sending = threading.Lock()
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._reader.join()
        with suppress(OSError):
            self._serial.rts = False  # before DTR drops, or the board resets
        self._serial.close()

    @contextmanager
    def released(self) -> Iterator[None]:
        """Lets another program, such as mpremote, have the port for a while."""
        self.close()
        try:
            yield
        finally:
            self._open()

    def send(self, line: str) -> None:
        """Sends one command. A long one goes in pieces, each confirmed before the next."""
        content = line.encode(errors="replace")
        if len(content) > _LONGEST_LINE:
            raise PanelError(
                f"That is {len(content):,} bytes, and a board takes {_LONGEST_LINE:,}."
            )
        with self._sending:
            while len(content) > _PIECE_BYTES:
                mark = self.events.mark()
                self.write(content[:_PIECE_BYTES] + _CHECKPOINT)
                self.wait("received", since=mark, timeout=30)
                content = content[_PIECE_BYTES:]
            self.write(content + b"\r")

    def write(self, content: bytes) -> None:
        try:
            self._serial.write(content)
        except OSError as error:
            raise PanelError(f"Cannot write to {self.port}: {error}. Check the cable.") from None

    def ask(self, text: str) -> None:
        """Sends a question without waiting for its reply."""
        if text.isprintable():
            self.send(f"ask {text}")
        else:  # a line break or Ctrl-C must stay text
            parts = json.dumps([{"type": "text", "text": text}], ensure_ascii=False)
            self.send("send " + parts.replace("\x7f", "\\u007f"))

    def wait(
        self, *names: str, timeout: float = 10, since: int | None = None, **fields: object
    ) -> Event:
        """The next event with one of these names and all these fields.

        Each call goes on from the event that the last returned, unless `since` gives a mark.
        """

        def wanted(event: Event) -> bool:
            if event["event"] == "disconnected":
                raise PanelError(f"{self.port} went away: {event['message']}")
            named = not names or event["event"] in names
            return named and all(event.get(key) == value for key, value in fields.items())

        found = self.events.find(wanted, self._cursor if since is None else since, timeout)
        if not found:
            what = " ".join([" or ".join(names) or "event", *map(str, fields.items())])
            raise WaitTimeoutError(f"No {what} from {self.port} in {timeout:g} s.{self.tail()}")
        if since is None:
            self._cursor = found[1]
        return found[0]

    def skip_to_now(self) -> None:
        """Makes `wait` ignore all that has come so far."""
        self._cursor = self.events.mark()

    def status(self, timeout: float = 15) -> Event:
        """Asks again and again, since opening a port resets some boards."""
        deadline = time.monotonic() + timeout
        mark = self.events.mark()
        while time.monotonic() < deadline:
            self.send("status")
            with suppress(WaitTimeoutError):
                return self.wait("status", since=mark, timeout=_STATUS_RETRY_SECONDS)
            if any(
                event.get("text", "").startswith("NameError") for event in self.events.since(mark)
            ):
                raise AtReplError(
                    f"The board on {self.port} is at the REPL, and the agent is not running. "
                    "Reset the board, or install the agent with: panelctl flash"
                )
        raise WaitTimeoutError(
            f"No agent answers on {self.port}. Reset the board, or run: panelctl flash{self.tail()}"
        )

    def wait_until_ready(self, timeout: float = 30) -> None:
        mark = self.events.mark()
        if self.status(timeout)["state"] != "ready":
            self.wait("state", state="ready", since=mark, timeout=timeout)

    def converse(self, text: str, timeout: float = _REPLY_SECONDS) -> Iterator[Event]:
        """Asks, waits for the whole reply, and returns its events."""
        return iter(list(self.stream(text, timeout)))

    def stream(self, text: str, timeout: float = _REPLY_SECONDS) -> Iterator[Event]:
        """Asks, and yields the events of the reply as they come, up to its `reply` event."""
        self.skip_to_now()
        self.ask(text)
        deadline = time.monotonic() + timeout
        sent = False
        while True:
            try:
                event = self.wait(timeout=deadline - time.monotonic())
            except WaitTimeoutError:
                raise WaitTimeoutError(f"No whole reply in {timeout:g} s.{self.tail()}") from None
            if event["event"] == "error" and not sent:
                raise PanelError(f"The board did not take the question: {event['message']}")
            sent = sent or event["event"] == "asked"
            if sent or event["event"] == "problem":
                yield event
            if sent and event["event"] == "reply":
                return

    def tail(self) -> str:
        lines = [describe(event) for event in self.events.since()[-_TAIL_LINES:]]
        return "\nThe last lines from the board:\n  " + "\n  ".join(lines) if lines else ""

    def _open(self) -> None:
        self._serial = ports.open_port(self.port)
        self._closing = threading.Event()
        self._reader = threading.Thread(target=self._read_lines, daemon=True)
        self._reader.start()

    def _read_lines(self) -> None:
        pending = b""
        while not self._closing.is_set():
            try:
                pending += self._serial.read(self._serial.in_waiting or 1)
            except OSError as error:
                self.events.add({"event": "disconnected", "message": str(error)})
                return
            *lines, pending = pending.split(b"\n")
            for line in lines:
                if line.strip():
                    self.events.add(_parse(line.decode(errors="replace").strip("\r")))


def describe(event: Event) -> str:
    """One readable line."""
    if event["event"] == "output":
        return str(event["text"])
    details = " ".join(
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in event.items()
        if key != "event" and value is not None
    )
    return f"{event['event']:<11} {details}".rstrip()


def _parse(line: str) -> Event:
    with suppress(ValueError):
        event = json.loads(line)
        if isinstance(event, dict) and "event" in event:
            return event
    return {"event": "output", "text": line}
