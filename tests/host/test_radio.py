"""The virtual radio, asked as its stand-in asks it."""

import pytest

from panelctl.virtual import radio as radio_module
from panelctl.virtual.radio import Radio, WifiStatus

ACTIVATE, CONNECT, DISCONNECT = 1, 2, 3
STUDY = "书房".encode("gbk")


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(radio_module, "time", Clock())
    return radio_module.time


def join(radio, name, password, speed=1):
    radio.handle(ACTIVATE, 1, "")
    radio.handle(DISCONNECT, 0, "")
    assert radio.handle(CONNECT, 0, f"{speed},{name.hex()},{password.hex()}") == (0, "")


def test_a_failure_stays_until_there_is_an_address(clock):
    radio = Radio()
    radio.before_join = [
        (WifiStatus.CONNECTING, 1),
        (WifiStatus.WRONG_PASSWORD, 1),
        (WifiStatus.NO_AP_FOUND, 1),
        (WifiStatus.CONNECTING, 2),
    ]
    join(radio, b"lab", b"", speed=2)
    seen = []
    for board_seconds in range(6):
        clock.now = (board_seconds + 0.5) / 2
        seen.append(radio.status())
    assert seen == [1001, 202, 201, 201, 201, 1010]


@pytest.mark.parametrize(
    ("name", "password", "status"),
    [
        (STUDY, b"right", WifiStatus.GOT_IP),
        (STUDY, b"wrong", WifiStatus.WRONG_PASSWORD),
        ("书房".encode(), b"right", WifiStatus.NO_AP_FOUND),
    ],
)
def test_only_the_networks_in_range_are_joined(clock, name, password, status):
    radio = Radio()
    radio.networks = {STUDY: "right"}
    join(radio, name, password)
    clock.now = 1
    assert radio.status() == status
