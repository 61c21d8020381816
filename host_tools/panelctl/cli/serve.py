import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from panelctl import paths, terminal
from panelctl.cli.options import DEFAULT_CONFIG
from panelctl.cloud import registry
from panelctl.cloud.platform import LOOPBACK, Platform
from panelctl.device import config as device_config

_DEFAULT_MQTT_PORT = 1883


def command(
    listen: Annotated[
        str, Option(help="The address for MQTT, such as 0.0.0.0 for the LAN.")
    ] = LOOPBACK,
    mqtt_port: Annotated[int | None, Option(help="By default the config's, or 1883.")] = None,
    config: Annotated[
        Path | None, Option(help="Let this device in. By default ./device.toml.")
    ] = None,
) -> None:
    """Run the local platform until Ctrl-C."""
    config = config or (DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None)
    settings = device_config.load(config) if config else None
    if mqtt_port is None:
        mqtt_port = settings.mqtt.effective_port if settings else _DEFAULT_MQTT_PORT
    identities = registry.load(paths.registry()) + (
        [registry.Identity.of(settings)] if settings else []
    )
    with suppress(KeyboardInterrupt), Platform(identities, host=listen, port=mqtt_port) as platform:
        platform.exchange.listeners.append(lambda entry: terminal.say(entry.describe()))
        platform.violations.listeners.append(lambda violation: terminal.say(violation, "red"))
        terminal.say(
            f"MQTT is on {listen}:{platform.port}, for: {', '.join(platform.devices) or 'nobody'}"
        )
        while True:
            time.sleep(1)
