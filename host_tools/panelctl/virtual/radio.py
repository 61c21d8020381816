"""The board's Wi-Fi and its name server. Any network can be joined until a fault says otherwise."""

import socket
import time
from enum import IntEnum

_STATUS, _ACTIVATE, _CONNECT, _DISCONNECT = range(4)
_SSID_BYTES = 32
_JOIN_SECONDS = 0.02
_DEAD_DNS_STALL_MS = 5_000


class WifiStatus(IntEnum):
    NO_AP_FOUND = 201
    WRONG_PASSWORD = 202
    IDLE = 1000
    CONNECTING = 1001
    GOT_IP = 1010


class Radio:
    def __init__(self) -> None:
        self.fault: WifiStatus | None = None  # what joining ends in, instead of an address
        self.dns_is_dead = False
        self.hosts = {"localhost": "127.0.0.1"}
        self.joins: list[tuple[str, str]] = []
        self.lookups: list[str] = []
        self.reset()

    def reset(self) -> None:
        self._active = False
        self._joined_at: float | None = None

    def status(self) -> WifiStatus:
        if self._joined_at is None:
            return WifiStatus.IDLE
        if time.monotonic() < self._joined_at:
            return WifiStatus.CONNECTING
        return self.fault or WifiStatus.GOT_IP

    def handle(self, request: int, argument: int, text: str) -> tuple[int, str]:
        if request == _ACTIVATE:
            self._active = bool(argument)
        elif request == _DISCONNECT:
            self._joined_at = None
        elif request == _CONNECT:
            return 0, self._connect(*text.split("\0", 1))
        ssid, password = self.joins[-1] if self.joins else ("", "")
        # The port reads the name as a C string, and one of full length has no terminator.
        return self.status(), ssid + password if len(ssid.encode()) == _SSID_BYTES else ssid

    def look_up(self, name: str) -> tuple[int, str]:
        """How long the lookup blocks, in milliseconds, and the address if there is one."""
        self.lookups.append(name)
        if self.dns_is_dead:
            return _DEAD_DNS_STALL_MS, ""
        if name in self.hosts:
            return 0, self.hosts[name]
        # TLS here goes by the host's clock, so no public time server need be troubled.
        if name.endswith((".ntp.org", ".invalid")):
            return 0, ""
        try:
            return 0, socket.gethostbyname(name)
        except (OSError, UnicodeError):
            return 0, ""

    def _connect(self, ssid: str, password: str) -> str:
        if not self._active:
            return "Wifi Not Started"
        if self.status() not in (WifiStatus.IDLE, WifiStatus.GOT_IP):
            return "Wifi Internal Error"  # the driver is still retrying the last request
        self.joins.append((ssid, password))
        self._joined_at = time.monotonic() + _JOIN_SECONDS
        return ""
