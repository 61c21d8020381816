"""Output that never makes its writer wait, for a program that must outlast its reader's pauses."""

import io
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from panelctl import terminal

_WRITES_KEPT = 2_000
_LAST_WORDS_SECONDS = 1


@contextmanager
def standard_streams() -> Iterator[None]:
    """Within it, no `print`, log record or line of `terminal` can block."""
    with (
        closing(_Spool(sys.stdout)) as output,
        closing(_Spool(sys.stderr)) as errors,
        redirect_stdout(output),
        redirect_stderr(errors),
    ):
        yield


class _Spool(io.StringIO):
    """A thread of its own does the writing. What that cannot keep up with is counted and lost."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        stream.flush()
        self._stream = stream
        self._texts: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._lines_lost = 0
        self._thread = threading.Thread(target=self._pass_on, daemon=True)
        self._thread.start()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, text: str) -> int:
        if self._texts.qsize() >= _WRITES_KEPT:
            self._lines_lost += text.count("\n")
            return len(text)
        if lost := self._lines_lost:
            self._lines_lost -= lost
            self._texts.put(f"({lost:,} lines were lost here, since nothing was reading them)\n")
        self._texts.put(text)
        return len(text)

    def close(self) -> None:
        self._texts.put(None)
        self._thread.join(_LAST_WORDS_SECONDS)
        super().close()

    def _pass_on(self) -> None:
        # Unbuffered, because Python cannot exit while a blocked thread holds a buffer's lock.
        with open(self._stream.fileno(), "wb", buffering=0, closefd=False) as file:
            while (text := self._texts.get()) is not None:
                content = text.encode(self._stream.encoding, "backslashreplace")
                try:
                    while content:
                        content = content[file.write(content) :]
                except OSError:
                    terminal.reader_has_left()
                    return
