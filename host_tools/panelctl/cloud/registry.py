"""The devices that may log in, and the check of a signed login."""

import base64
import hmac
import json
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from panelctl import paths
from panelctl.device.config import DeviceConfig
from panelctl.errors import PanelError

_FORMAT = 1
_DIGESTS = {"hmacsha256": "sha256", "hmacsha1": "sha1"}


@dataclass(frozen=True)
class Identity:
    product_id: str
    device_name: str
    secret: str = field(repr=False)

    @classmethod
    def of(cls, config: DeviceConfig) -> "Identity":
        return cls(config.product_id, config.device_name, config.device_secret)

    @property
    def client_id(self) -> str:
        return f"{self.product_id}&{self.device_name}"

    @property
    def path(self) -> str:
        """How its topics end."""
        return f"{self.product_id}/{self.device_name}"

    def down_topic(self, route: str) -> str:
        head = "$ext" if route == "ntp" else "$thing"
        return f"{head}/down/{route}/{self.path}"

    def login_problem(self, user: str, password: str) -> str | None:
        fields = user.split(";")
        if len(fields) != 4 or fields[0] != self.client_id:
            return "the user name must be the client id, application id, connection id and expiry"
        if not re.fullmatch(r"[0-9]{1,19}", fields[3]) or int(fields[3]) <= time.time():
            return "the expiry must be Unix seconds in the future"
        signature, _, method = password.partition(";")
        if method not in _DIGESTS:
            return "the password must end in ;hmacsha256 or ;hmacsha1"
        expected = hmac.new(base64.b64decode(self.secret), user.encode(), _DIGESTS[method])
        if not hmac.compare_digest(expected.hexdigest().encode(), signature.encode()):
            return "the signature does not match the device's secret"
        return None


def load(path: Path) -> list[Identity]:
    try:
        content = json.loads(path.read_text())
        if content["format"] != _FORMAT:
            raise PanelError(f"{path} is from a later release. Upgrade panelctl.")
        return [Identity(**device) for device in content["devices"]]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError) as error:
        raise PanelError(f"{path} is damaged ({error}). Mend it, or move it away.") from None


def register(path: Path, identity: Identity) -> None:
    devices = {device.client_id: device for device in (*load(path), identity)}
    content = {"format": _FORMAT, "devices": [vars(device) for device in devices.values()]}
    paths.write_atomically(path, json.dumps(content, indent=2).encode(), private=True)
