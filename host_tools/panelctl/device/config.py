"""device.toml: who a board is, and where it connects."""

import base64
import re
import secrets
import ssl
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from panelctl.device import toml_file
from panelctl.device.toml_file import AnyCase, Exact, Flag, Number, Table, Trimmed
from panelctl.errors import PanelError

Proof = Literal["none", "ack", "registers", "pixels"]
Modality = Literal["text", "image", "audio", "video", "file"]

DEFAULT_TIME_SERVER = "pool.ntp.org"
_PLAIN_PORT = 1883
_TLS_PORT = 8883
_SSID_BYTES = 32
_PASSWORD_BYTES = 64
_CA_BYTES = 8_192
_HOST = r"[A-Za-z0-9_.-]+"


def _matching(pattern: str, advice: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


def _for_driver(value: str, limit: int, encoding: str = "utf-8") -> str:
    try:
        size = len(value.encode(encoding))
    except UnicodeEncodeError:
        raise ValueError(f"has a character that {encoding.upper()} lacks") from None
    if size > limit:
        raise ValueError(f"must be at most {limit} bytes in {encoding.upper()}")
    if "\0" in value:
        raise ValueError("cannot hold a NUL character, which the Wi-Fi driver stops at")
    return value


def _base64(secret: str) -> str:
    try:
        if base64.b64decode(secret, validate=True):
            return secret
    except ValueError:
        pass
    raise ValueError("must be Base64. Copy all of it from the platform, with any = at its end")


Name = Annotated[Trimmed, _matching(r"[A-Za-z0-9_-]{1,128}", "must be 1 to 128 of A-Z a-z 0-9 _ -")]
Prompt = Annotated[Trimmed, _matching(r"[^\0]{1,500}", "each must be 1 to 500 characters")]


class Wifi(Table):
    ssid_encoding: Annotated[Literal["utf-8", "gbk"], AnyCase] = "utf-8"
    ssid: Annotated[Exact, Field(min_length=1)]
    password: Annotated[Exact, Field(repr=False)] = ""

    @field_validator("ssid")
    @classmethod
    def _name_fits(cls, ssid: str, info: ValidationInfo) -> str:
        return _for_driver(ssid, _SSID_BYTES, info.data.get("ssid_encoding", "utf-8"))

    @field_validator("password")
    @classmethod
    def _password_fits(cls, password: str) -> str:
        return _for_driver(password, _PASSWORD_BYTES)

    def for_firmware(self) -> dict[str, str]:
        wifi = {"ssid": self.ssid, "password": self.password}
        name = self.ssid.encode(self.ssid_encoding)
        return wifi if name == self.ssid.encode() else {**wifi, "ssid_hex": name.hex()}


class Mqtt(Table):
    host: Annotated[
        Trimmed,
        _matching(_HOST, "must be a host name or IPv4 address alone, with no mqtt:// or :port"),
        AfterValidator(str.lower),
    ]
    port: Annotated[Number, Field(ge=1, le=65535)] | None = None
    keepalive: Annotated[Number, Field(ge=1, le=65535)] = 30
    tls: Flag = False
    ca_file: Trimmed | None = None

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.host == "0.0.0.0":
            raise ValueError(
                "host must be an address that the board can reach, which 0.0.0.0 is not"
            )
        if self.tls and not self.ca_file:
            raise ValueError("tls = true needs ca_file, since a board has no CAs of its own")
        if self.ca_file and not self.tls:
            raise ValueError("ca_file is set, but the link would be plain text. Add tls = true")
        return self

    @property
    def effective_port(self) -> int:
        return self.port or (_TLS_PORT if self.tls else _PLAIN_PORT)


class AgentOptions(Table):
    prompts: Annotated[list[Prompt], Field(min_length=1)] = ["Switch to the {other} theme."]
    require_proof: Annotated[Proof, AnyCase] = "none"
    language: Annotated[Literal["en", "zh"], AnyCase] = "en"
    session_sync: Flag = False
    input_modalities: list[Annotated[Modality, AnyCase]] = ["text"]
    sntp: (
        Annotated[Trimmed, _matching(_HOST + r"(:\d{1,5})?", "must be HOST or HOST:PORT")] | None
    ) = None

    @model_validator(mode="after")
    def _takes_text(self) -> Self:
        if "text" not in self.input_modalities:
            raise ValueError('input_modalities must include "text"')
        return self


class DeviceConfig(Table):
    product_id: Name
    device_name: Name
    device_secret: Annotated[Trimmed, Field(repr=False), AfterValidator(_base64)]
    wifi: Wifi
    mqtt: Mqtt
    agent: AgentOptions = AgentOptions()

    def for_firmware(self) -> dict[str, Any]:
        """The `device` part of settings.json."""
        mqtt = self.mqtt
        return {
            **self.model_dump(include={"product_id", "device_name", "device_secret"}),
            "wifi": self.wifi.for_firmware(),
            **self.agent.model_dump(),
            "sntp": self.agent.sntp or (DEFAULT_TIME_SERVER if mqtt.tls else None),
            "mqtt": {
                **mqtt.model_dump(include={"host", "keepalive", "tls"}),
                "port": mqtt.effective_port,
                "ca": _read_authority(Path(mqtt.ca_file)) if mqtt.ca_file else None,
            },
        }


def load(path: Path) -> DeviceConfig:
    if not path.exists():
        raise PanelError(f"There is no {path}. Write one with: panelctl init")
    content = toml_file.read(path)
    mqtt = content.get("mqtt")
    if isinstance(mqtt, dict) and isinstance(mqtt.get("ca_file"), str):
        mqtt["ca_file"] = str(path.parent / Path(mqtt["ca_file"].strip()).expanduser())
    return toml_file.validate(DeviceConfig, content, path)


def new_secret() -> str:
    return base64.b64encode(secrets.token_bytes(20)).decode()


def for_loopback(port: int, **changes: Any) -> DeviceConfig:
    """A made-up device, for a virtual board and a platform on this machine."""
    content = {
        "product_id": "P01",
        "device_name": "dev1",
        "device_secret": new_secret(),
        "wifi": {"ssid": "lab", "password": "virtual-air"},
        **changes,
        "mqtt": {"host": "127.0.0.1", "port": port, **changes.get("mqtt", {})},
    }
    return toml_file.validate(DeviceConfig, content, "The device's settings")


def _read_authority(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
        blocks = re.findall(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", text, re.S)
        pem = "\n".join(blocks) + "\n"
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError, TypeError):
        raise PanelError(f"mqtt.ca_file: {path} holds no certificate in PEM form.") from None
    except OSError as error:
        raise PanelError(f"mqtt.ca_file: cannot read {path}: {error.strerror}.") from None
    if len(pem) > _CA_BYTES:
        raise PanelError(
            f"mqtt.ca_file: {path} is too large for a board. Keep the broker's CA only."
        )
    return pem
