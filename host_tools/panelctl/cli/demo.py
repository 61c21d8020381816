import tempfile
import time
from pathlib import Path
from typing import Annotated

from PIL import Image
from typer import Option

from panelctl import terminal
from panelctl.cli.options import BoardName
from panelctl.cloud.exchange import Entry
from panelctl.cloud.platform import Platform
from panelctl.cloud.registry import Identity
from panelctl.device import boards, config, picture
from panelctl.device.console import BoardConsole
from panelctl.errors import PanelError
from panelctl.virtual.board import VirtualBoard

_QUESTIONS = {"dark": "Switch to the dark theme, please.", "light": "请切换到浅色主题。"}
_LAST_ROWS_SECONDS = 0.3


def command(
    board: BoardName = boards.DEFAULT_BOARD,
    out: Annotated[Path, Option(help="Where dark.png and light.png go.")] = Path("build/demo"),
) -> None:
    """Run a virtual board against the local platform: ask for dark, then light."""
    description = boards.load(board)
    out.mkdir(parents=True, exist_ok=True)
    terminal.note(f"Starting the local platform and a virtual {description.name} ...")
    with Platform() as platform, tempfile.TemporaryDirectory() as folder:
        settings = config.for_loopback(platform.port)
        platform.register(Identity.of(settings))
        platform.exchange.listeners.append(_print_message)
        with (
            VirtualBoard(Path(folder), description, settings) as virtual,
            BoardConsole(virtual.port) as console,
        ):
            console.wait_until_ready()
            for theme, question in _QUESTIONS.items():
                terminal.say(f"\nask {question}", "bold")
                call = next(
                    (e for e in list(console.converse(question, 30)) if e["event"] == "tool"), {}
                )
                time.sleep(_LAST_ROWS_SECONDS)
                _judge(theme, call, virtual.glass(), out / f"{theme}.png")
        for violation in platform.violations.since():
            raise PanelError(f"The platform found a fault: {violation}")


def _print_message(entry: Entry) -> None:
    if entry.method != "respTextDelta":
        terminal.say(f"  {entry.describe(110)}", "cyan" if entry.direction == "up" else None)


def _judge(theme: str, call: dict[str, str], glass: Image.Image, path: Path) -> None:
    glass.save(path)
    seen = picture.theme_of(glass)
    if call.get("status") != "succeeded" or seen != theme:
        raise PanelError(
            f"Asked for {theme}: the call ended as {call.get('status', 'never made')}, and the "
            f"glass looks {seen or 'like neither theme'}. See {path}, and check the board file."
        )
    terminal.say(f"The glass is {theme}, with proof {call['proof']}: {path}", "green")
