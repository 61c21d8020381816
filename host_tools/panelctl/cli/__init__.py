"""The command line: one thin module a command."""

import signal
import sys
from importlib import import_module

import typer

from panelctl import terminal
from panelctl.errors import PanelError

_COMMANDS = (
    *("demo", "init", "boards", "flash", "export", "doctor"),
    *("ask", "status", "logs", "screenshot"),
    *("serve", "virtual", "fault", "conform", "bench"),
)


def build() -> typer.Typer:
    app = typer.Typer(
        help="Flash, run and test rhinopanel on ESP32 boards with a display.",
        no_args_is_help=True,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        pretty_exceptions_enable=False,  # they print local variables, which hold secrets
    )
    for name in _COMMANDS:
        app.command(name)(import_module(f"panelctl.cli.{name}").command)
    return app


def main() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)  # so each unwinds, and ends its children
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        build()()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (PanelError, OSError) as error:
        terminal.note(f"error: {error}", style="red")
        sys.exit(1)
