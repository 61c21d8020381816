"""`network` as an ESP32 has it. The radio is on the host, where it outlives a soft reset."""

import harness
from micropython import const

STA_IF = const(0)
STAT_NO_AP_FOUND = const(201)
STAT_WRONG_PASSWORD = const(202)
STAT_IDLE = const(1000)
STAT_CONNECTING = const(1001)
STAT_GOT_IP = const(1010)

_STATUS = const(0)
_ACTIVATE = const(1)
_CONNECT = const(2)
_DISCONNECT = const(3)


class WLAN:
    IF_STA = STA_IF

    def __init__(self, interface: int = STA_IF) -> None:
        pass

    def active(self, on: bool) -> None:
        harness.ask(harness.WIFI, _ACTIVATE, on, 0)

    def connect(self, ssid: str, key: str = "") -> None:
        _, error = harness.ask_text(harness.WIFI, _CONNECT, ssid + "\0" + key)
        if error:
            raise OSError(error)

    def disconnect(self) -> None:
        harness.ask(harness.WIFI, _DISCONNECT, 0, 0)

    def status(self) -> int:
        return harness.ask(harness.WIFI, _STATUS, 0, 0)

    def isconnected(self) -> bool:
        return self.status() == STAT_GOT_IP

    def config(self, name: str) -> str:
        if name != "ssid":
            raise ValueError("unknown config param")
        return harness.ask_text(harness.WIFI, _STATUS, "")[1]
