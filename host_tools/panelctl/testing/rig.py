"""A board under test with its platform: a new virtual one, or whatever is on a port."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from panelctl import terminal
from panelctl.cloud.exchange import hide
from panelctl.cloud.platform import LOOPBACK
from panelctl.cloud.registry import Identity
from panelctl.device import boards, bundle, deploy, picture
from panelctl.device import config as device_config
from panelctl.device.config import DeviceConfig
from panelctl.device.console import BoardConsole
from panelctl.device.repl import Repl
from panelctl.errors import PanelError
from panelctl.testing.stage import Stage
from panelctl.virtual.board import VirtualBoard

_RECOVERY_SECONDS = 90  # the agent's longest pause between attempts, and a connection


@dataclass
class Rig:
    platform: Stage
    console: BoardConsole
    config: DeviceConfig
    virtual: VirtualBoard | None

    def restore(self) -> None:
        """Brings a board that the last test used back to an idle session."""
        self.platform.restore()
        self.console.send("cancel")
        self.console.wait_until_ready(_RECOVERY_SECONDS)
        self.console.skip_to_now()

    def restart(self) -> None:
        """Resets the board, as `mpremote reset` does, and waits for a session."""
        with self.console.released():
            with Repl(self.console.port) as repl:
                repl.restart()
            deploy.wait_for_agent(self.console.port)
        self.restore()

    def evidence(self) -> str:
        """The serial tail and the MQTT exchange, without secrets."""
        text = f"{self.console.tail()}\n{self.platform.tail()}".strip()
        return terminal.printable(hide(text, self.config.secrets()))

    def save_picture(self, path: Path) -> None:
        """Of the glass, or of a real panel's memory if that can be read."""
        with suppress(PanelError):
            image = self.virtual.glass() if self.virtual else picture.screenshot(self.console)
            path.parent.mkdir(parents=True, exist_ok=True)
            image.save(path)


@contextmanager
def virtual_rig(
    board: str = boards.DEFAULT_BOARD,
    config: dict[str, Any] | None = None,
    tls: Any = None,
    reviewed_tools: Iterable[str] = (),
    **options: Any,
) -> Iterator[Rig]:
    """`config` changes device.toml, the next two are the platform's, the rest VirtualBoard's."""
    with Stage(tls=tls) as platform, tempfile.TemporaryDirectory(prefix="panelctl-") as folder:
        platform.policy.reviewed_tools.update(reviewed_tools)
        settings = device_config.for_loopback(platform.port, **(config or {}))
        platform.register(Identity.of(settings))
        with (
            VirtualBoard(Path(folder), boards.load(board), settings, **options) as virtual,
            BoardConsole(virtual.port) as console,
        ):
            yield Rig(platform, console, settings, virtual)


@contextmanager
def attached_rig(port: str, board: str, config: Path | None, *, flash: bool) -> Iterator[Rig]:
    """The platform listens where the config says that the broker is."""
    settings = device_config.load(config) if config else None
    if settings and settings.mqtt.tls:
        raise PanelError(f"{config} asks for TLS, but tests use the local platform without it.")
    host, mqtt_port = (
        (settings.mqtt.host, settings.mqtt.effective_port) if settings else (LOOPBACK, 0)
    )
    with Stage(host=host, port=mqtt_port) as platform:
        settings = settings or device_config.for_loopback(platform.port)
        platform.register(Identity.of(settings))
        if not config and not (flash and deploy.is_virtual(port)):
            raise PanelError(
                "A real board needs your Wi-Fi and this computer's address. Write them down with "
                "panelctl init, and pass the file as --panel-config, or as CONFIG to make."
            )
        if flash:
            description = boards.load(board)
            deploy.install(port, description, bundle.data(description, settings))
        deploy.wait_for_agent(port)
        with BoardConsole(port) as console:
            yield Rig(platform, console, settings, None)
