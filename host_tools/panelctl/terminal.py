"""Prints for people. Text from a board or a platform can never steer the terminal."""

import _thread
import unicodedata

from rich.console import Console


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """The reader has left, as `head` does. Any thread may notice; the main one must unwind."""
        self.quiet = True
        _thread.interrupt_main()


output = _Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
progress = _Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)


def printable(text: object) -> str:
    """Control characters, other than line feeds, are shown as escapes."""
    return "".join(
        ascii(letter)[1:-1]
        if letter != "\n" and unicodedata.category(letter) in ("Cc", "Cs")
        else letter
        for letter in str(text)
    )


def say(text: object, style: str | None = None, end: str = "\n") -> None:
    output.print(printable(text), style=style, end=end)


def note(text: object, style: str = "dim") -> None:
    """Progress and errors go to standard error."""
    progress.print(printable(text), style=style)
