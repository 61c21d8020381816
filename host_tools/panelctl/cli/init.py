from pathlib import Path
from typing import Annotated, Any

import tomlkit
import typer
from typer import Option

from panelctl import paths, terminal
from panelctl.cli.options import DEFAULT_CONFIG, ConfigFile
from panelctl.cloud import registry
from panelctl.device import toml_file
from panelctl.device.config import DeviceConfig, new_secret
from panelctl.errors import PanelError


def command(
    product_id: Annotated[str | None, Option(help="From the platform.")] = None,
    device_name: Annotated[str | None, Option(help="From the platform.")] = None,
    device_secret: Annotated[
        str | None, Option(envvar="PANELCTL_DEVICE_SECRET", help="By default, a new one.")
    ] = None,
    ssid: Annotated[str | None, Option(help="The Wi-Fi network, on 2.4 GHz.")] = None,
    password: Annotated[
        str | None, Option(envvar="PANELCTL_WIFI_PASSWORD", help="Its password.")
    ] = None,
    host: Annotated[str | None, Option(help="The MQTT broker, as the board reaches it.")] = None,
    mqtt_port: Annotated[int | None, Option(help="By default 1883, or 8883 with TLS.")] = None,
    ca_file: Annotated[Path | None, Option(help="Use TLS, and trust this CA.")] = None,
    register: Annotated[
        bool, Option("--register", help="Let it log in to panelctl serve.")
    ] = False,
    config: ConfigFile = DEFAULT_CONFIG,
    force: Annotated[
        bool, Option("--force", help="Replace the file, and the registration.")
    ] = False,
) -> None:
    """Write device.toml. Asks for everything, unless --ssid and --host are given."""
    if config.exists() and not force:
        raise PanelError(f"{config} exists, and may hold a secret. Edit it, or add --force.")
    product_id, device_name = product_id or "P01", device_name or "dev1"
    if ssid is None or host is None:
        try:
            product_id = typer.prompt("Product id", product_id)
            device_name = typer.prompt("Device name", device_name)
            device_secret = device_secret or _ask_hidden(
                "Device secret (empty for the local platform)"
            )
            ssid = ssid or typer.prompt("Wi-Fi name")
            password = password or _ask_hidden("Wi-Fi password")
            host = host or typer.prompt("Broker (for the local platform, this computer's address)")
        except typer.Abort:
            raise PanelError("Nothing was written. In a script, give --ssid and --host.") from None

    mqtt: dict[str, Any] = {"host": host, **({"port": mqtt_port} if mqtt_port is not None else {})}
    if ca_file:
        mqtt |= {"tls": True, "ca_file": str(ca_file.absolute())}
    content = {
        "product_id": product_id,
        "device_name": device_name,
        "device_secret": device_secret or new_secret(),
        "wifi": {"ssid": ssid, "password": password or ""},
        "mqtt": mqtt,
    }
    settings = toml_file.validate(DeviceConfig, content, "What you gave")
    settings.for_firmware()  # reads the CA's file, so that a wrong one is named now
    identity = registry.Identity.of(settings)
    register = register or not device_secret  # no other platform can know a secret made here
    if register and not force:
        _check_name_is_free(identity)
    paths.write_atomically(config, tomlkit.dumps(content).encode(), private=True)
    terminal.say(f"Wrote {config}, readable by you alone.")
    if register:
        registry.register(paths.registry(), identity)
        terminal.say("Registered the device with the local platform: start it with panelctl serve.")


def _check_name_is_free(identity: registry.Identity) -> None:
    for known in registry.load(paths.registry()):
        if known.client_id == identity.client_id and known != identity:
            raise PanelError(
                f"{identity.device_name} is registered with another secret, and that board would "
                "be locked out. Choose another --device-name, or add --force."
            )


def _ask_hidden(question: str) -> str:
    return str(typer.prompt(question, "", hide_input=True, show_default=False))
