import asyncio
import re
import socket
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from panelctl import paths, terminal, user_files
from panelctl.cli import model_options
from panelctl.cli.model_options import ModelName, ModelUrl, PromptFile, ToolsFile
from panelctl.cli.options import DEFAULT_CONFIG
from panelctl.cloud import registry
from panelctl.cloud.platform import LOOPBACK, Platform
from panelctl.cloud.registry import Identity
from panelctl.device import boards
from panelctl.device import config as device_config
from panelctl.device.console import BoardConsole
from panelctl.errors import PanelError
from panelctl.virtual.board import VirtualBoard
from panelctl.web.board import ShownBoard

_DEFAULT_MQTT_PORT = 1883
_DEFAULT_HTTP_PORT = 8180
_HIGHEST_PORT = 65_535
_EVERY_ADDRESS = "0.0.0.0"
_REGISTRY_CHECK_SECONDS = 0.25
_VIRTUAL_KEEPALIVE_SECONDS = 10  # so that a visitor soon sees a silent link given up


def command(
    virtual: Annotated[
        str | None, Option(metavar="BOARD", help="Start this virtual board, and show it.")
    ] = None,
    port: Annotated[str | None, Option(help="Show the board on this serial port.")] = None,
    listen: Annotated[
        str,
        Option(metavar="ADDRESS[:PORT]", help="For MQTT alone, such as 0.0.0.0 for the LAN."),
    ] = LOOPBACK,
    mqtt_port: Annotated[
        int | None, Option(min=0, max=_HIGHEST_PORT, help="By default the config's, or 1883.")
    ] = None,
    http_port: Annotated[
        int | None,
        Option(min=0, max=_HIGHEST_PORT, help="For the page. By default 8180; 0 is any free one."),
    ] = None,
    config: Annotated[
        Path | None, Option(help="Let this device in. By default ./device.toml.")
    ] = None,
    main: Annotated[
        Path | None, Option(help="Run this program on the virtual board, as its main.py.")
    ] = None,
    model: ModelName = None,
    model_url: ModelUrl = None,
    prompt: PromptFile = None,
    tools: ToolsFile = None,
) -> None:
    """Run the local platform and its live page until Ctrl-C."""
    from panelctl.web.server import serving  # aiohttp would slow the start of every command

    if virtual is not None and port is not None:
        raise PanelError("The page shows one board. Give --virtual or --port, and not both.")
    if main and virtual is None:
        raise PanelError("--main is for a virtual board. Add --virtual cyd, or flash it instead.")
    files = {"main.py": user_files.read_bytes(main)} if main else {}
    answering = model_options.read(model, model_url, prompt, tools)
    description = None if virtual is None else boards.load(virtual)
    host, mqtt_port = _split_address(listen, mqtt_port)
    config = config or (DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None)
    settings = device_config.load(config) if config else None
    if mqtt_port is None:
        usual = settings.mqtt.effective_port if settings else _DEFAULT_MQTT_PORT
        # A real board knows one port only. A virtual one is told whichever is taken.
        mqtt_port = _or_any_free(host, usual) if description else usual
    registered = registry.load(paths.registry())
    platform = Platform(registered, host=host, port=mqtt_port)
    if settings:
        platform.admit(settings)
    answering.apply(platform.policy)

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(platform)
        asyncio.run_coroutine_threadsafe(_admit_new_devices(platform, registered), platform.loop)
        simulated = (
            _start_virtual(stack, platform, host, description, files) if description else None
        )
        shown = None
        if (serial_port := simulated.port if simulated else port) is not None:
            console = stack.enter_context(BoardConsole(serial_port))
            shown = stack.enter_context(ShownBoard(console, simulated))
        if http_port is None:
            http_port = _or_any_free(LOOPBACK, _DEFAULT_HTTP_PORT)
        address = stack.enter_context(serving(platform, shown, http_port))
        devices = ", ".join(platform.devices) or "nobody yet (see panelctl init)"
        terminal.say(f"MQTT is on {host}:{platform.port}, for: {devices}")
        terminal.say(answering.describe())
        terminal.say(f"The page is at {address}", "bold")
        platform.call(_print_traffic, platform)
        (simulated or threading.Event()).wait()


def _split_address(listen: str, mqtt_port: int | None) -> tuple[str, int | None]:
    parts = re.fullmatch(r"([\w-]{1,63}(?:\.[\w-]{1,63})*)(?::(\d{1,5}))?", listen, re.ASCII)
    if not parts or int(parts[2] or 0) > _HIGHEST_PORT:
        raise PanelError(
            f"--listen cannot be {listen!r}. Give a host name or an IPv4 address, with or without "
            "a port, such as 0.0.0.0 or 0.0.0.0:1883."
        )
    if parts[2] and mqtt_port not in (None, int(parts[2])):
        raise PanelError("--listen and --mqtt-port name different ports. Give one of them.")
    return parts[1], int(parts[2]) if parts[2] else mqtt_port


def _or_any_free(host: str, port: int) -> int:
    with suppress(OSError), socket.create_server((host, port)):
        return port
    return 0


def _start_virtual(
    stack: ExitStack,
    platform: Platform,
    host: str,
    description: boards.Board,
    files: dict[str, bytes],
) -> VirtualBoard:
    mqtt = {
        "host": LOOPBACK if host == _EVERY_ADDRESS else host,
        "keepalive": _VIRTUAL_KEEPALIVE_SECONDS,
    }
    # Under the usual name it would take the place of the first device that init registers.
    settings = device_config.for_loopback(platform.port, device_name="virtual", mqtt=mqtt)
    platform.call(platform.register, Identity.of(settings))
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="panelctl-"))
    return stack.enter_context(VirtualBoard(Path(folder), description, settings, files=files))


def _print_traffic(platform: Platform) -> None:
    """Begins with what passed during the start, which would have buried the page's address."""
    for entry in platform.exchange.since():
        terminal.say(entry.describe())
    for violation in platform.violations.since():
        terminal.say(violation, "red")
    platform.exchange.listeners.append(lambda entry: terminal.say(entry.describe()))
    platform.violations.listeners.append(lambda violation: terminal.say(violation, "red"))


async def _admit_new_devices(platform: Platform, known: list[Identity]) -> None:
    last_problem = None
    while True:
        await asyncio.sleep(_REGISTRY_CHECK_SECONDS)
        try:
            listed = registry.load(paths.registry())
        except (PanelError, OSError) as error:
            if str(error) != last_problem:
                terminal.note(last_problem := str(error), "yellow")
            continue
        for identity in listed:
            if identity not in known:
                platform.register(identity)
                terminal.say(f"{identity.client_id} may now log in.")
        known, last_problem = listed, None
