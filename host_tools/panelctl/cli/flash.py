import time
from pathlib import Path
from typing import Annotated

from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn
from typer import Option

from panelctl import terminal
from panelctl.cli.options import DEFAULT_CONFIG, BoardName, ConfigFile, Font, Port
from panelctl.device import boards, bundle, deploy, ports
from panelctl.device import config as device_config
from panelctl.device import image as micropython_image
from panelctl.errors import PanelError

_FIRST_BOOT_SECONDS = 3  # a new image formats its file system


def command(
    port: Port = None,
    board: BoardName = boards.DEFAULT_BOARD,
    config: ConfigFile = DEFAULT_CONFIG,
    font: Font = None,
    image: Annotated[Path | None, Option(help="First write this MicroPython image.")] = None,
    keep_main: Annotated[bool, Option("--keep-main", help="Leave the board's main.py.")] = False,
) -> None:
    """Install the agent on a board, restart it, and wait for it to answer."""
    description = boards.load(board)
    data = bundle.data(description, device_config.load(config), font)
    chosen = ports.choose(port)
    if image:
        micropython_image.write(description, chosen, image)
        time.sleep(_FIRST_BOOT_SECONDS)
        chosen = ports.choose(port)  # native USB comes back as another device

    terminal.note(f"Flashing {description.name} on {chosen} ...")
    columns = (BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=terminal.progress, transient=True) as bar:
        task = bar.add_task("", total=None)
        done = deploy.install(
            chosen,
            description,
            data,
            keep_main=keep_main,
            progress=lambda sent, total: bar.update(task, completed=sent, total=total),
        )
    terminal.say(f"Files uploaded: {done.uploaded}. Unchanged: {done.unchanged}.")
    if done.saved_main:
        terminal.say(f"The board had another main.py, which is now {done.saved_main}.", "yellow")

    status = deploy.wait_for_agent(chosen)
    if status["panel_problem"]:
        raise PanelError(f"The agent runs, but: {status['panel_problem']}")
    terminal.say(f"The agent runs, with proof {status['proof']}. Next: panelctl doctor", "green")
    if status["proof"] != description.proof:
        terminal.say(
            f"This board should give {description.proof}. Check --board and the wiring.", "yellow"
        )
