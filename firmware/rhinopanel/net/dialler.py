"""From nothing to a subscribed link: Wi-Fi, name, clock, TLS, login, topics.

Each wait is a `yield` with a deadline, so the agent's loop goes on meanwhile.
"""

import os
import socket
from binascii import hexlify
from time import ticks_diff, ticks_ms

import network
from micropython import const

from .. import settings
from . import login
from .client import Client

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Generator

    from .connection import Connection

    Steps = Generator[None, None, None]

_SSID_SIZE = const(32)
_WIFI_SETTLE_MS = const(200)
_WIFI_TIMEOUT_MS = const(20_000)
_WIFI_VERDICT_MS = const(4_000)  # a router that is starting up refuses a right password at first
_BROKER_TIMEOUT_MS = const(10_000)
_TLS_TIMEOUT_MS = const(20_000)
_LOOK_UP_EVERY = const(4)  # failures; the last address serves in between, as a lookup blocks
_SNTP_PORT = const(123)

_CONNACK = const(2)
_SUBACK = const(9)
_SUBSCRIPTION_REFUSED = const(0x80)
_REQUIRED_TOPICS = const(2)
_REFUSALS = (
    "the broker does not speak MQTT 3.1.1",
    "the broker rejects the client id",
    "the broker is unavailable",
    "check device_secret and the ids",
    "not authorised. Check the ids and device_secret",
)


class _DialError(Exception):
    """Its arguments are the step and the problem."""


class Dialler:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._link = connection.link
        self._device = settings.load()["device"]
        self._logged_in = False
        self._grants: dict[int, int] = {}

    def dial(self) -> Steps:
        """Ends with the link subscribed, or with `link.failure` set."""
        link = self._link
        link.on_packet = self._take_packet
        try:
            yield from self._join_wifi()
            self._connection.state = "connecting"
            self._resolve()
            yield from self._set_clock()
            yield from self._log_in()
        except _DialError as error:
            link.drop(*error.args)
        except OSError as error:
            link.drop("broker", "Cannot reach the broker: %s." % error)
        link.on_packet = None

    def _join_wifi(self) -> Steps:
        station = self._connection.station
        ssid = self._device["wifi"]["ssid"]
        # After a name of the full length, the port reads on into the password.
        if station.isconnected() and station.config("ssid").encode()[:_SSID_SIZE] == ssid.encode():
            return
        self._connection.state = "joining"
        try:
            if station.status() != network.STAT_IDLE:
                station.disconnect()  # an earlier attempt, even from before a soft reset
                yield from _wait(lambda: False, _WIFI_SETTLE_MS)
            station.connect(ssid, self._device["wifi"]["password"])
        except OSError as error:
            raise _DialError("wifi", "Wi-Fi failed: %s." % error) from None
        problems = {
            network.STAT_WRONG_PASSWORD: 'Wrong Wi-Fi password for "%s".',
            network.STAT_NO_AP_FOUND: 'Wi-Fi network "%s" not found. It must be 2.4 GHz.',
        }
        yield from _wait(station.isconnected, _WIFI_VERDICT_MS)
        yield from _wait(
            lambda: station.isconnected() or station.status() in problems, _WIFI_TIMEOUT_MS
        )
        if not station.isconnected():
            # With WPA2, a wrong password often shows only as a handshake that never ends.
            problem = problems.get(station.status(), 'Cannot join Wi-Fi "%s". Check the password.')
            raise _DialError("wifi", problem % ssid)

    def _resolve(self) -> None:
        connection = self._connection
        if connection.address and (connection.failures + 1) % _LOOK_UP_EVERY:
            return
        host = self._device["mqtt"]["host"]
        connection.address = _look_up(host) or connection.address
        if not connection.address:
            raise _DialError("dns", 'Cannot find "%s". Check mqtt.host and the DNS server.' % host)

    def _set_clock(self) -> Steps:
        """A certificate's dates are checked, so TLS needs this. Failing is no reason to stop."""
        server = self._device["sntp"]
        if not server or self._connection.core.clock.known():
            return
        host, _, port = server.partition(":")
        address = _look_up(host)
        if address:
            from . import sntp

            unix_ms = yield from sntp.ask((address, int(port or _SNTP_PORT)))
            if unix_ms:
                self._connection.core.clock.set(unix_ms)

    def _log_in(self) -> Steps:
        link = self._link
        mqtt = self._device["mqtt"]
        client_id = "%s&%s" % (self._device["product_id"], self._device["device_name"])
        connection_id = hexlify(os.urandom(3)).decode()[:5]
        user, password = login.credentials(client_id, self._device["device_secret"], connection_id)
        address = self._connection.address
        client = Client(
            link.outbox, client_id, address, mqtt["port"], user, password, mqtt["keepalive"]
        )
        stream = client.queue_connect()
        link.attach(_secure(stream, mqtt) if mqtt["tls"] else stream, stream)

        timeout_ms = _TLS_TIMEOUT_MS if mqtt["tls"] else _BROKER_TIMEOUT_MS
        yield from self._expect(lambda: self._logged_in, timeout_ms)

        packet_ids = [client.queue_subscribe(topic) for topic in link.down_topics]
        link.flush()
        yield from self._expect(lambda: len(self._grants) == len(packet_ids), _BROKER_TIMEOUT_MS)
        for packet_id in packet_ids[:_REQUIRED_TOPICS]:
            if self._grants.get(packet_id, _SUBSCRIPTION_REFUSED) == _SUBSCRIPTION_REFUSED:
                raise _DialError("login", "The broker refused this device its own topics.")

    def _expect(self, arrived: Callable[[], bool], timeout_ms: int) -> Steps:
        link = self._link
        yield from _wait(lambda: arrived() or bool(link.failure), timeout_ms)
        if not arrived():
            mqtt = self._device["mqtt"]
            problem = "No answer from the broker at %s:%d." % (mqtt["host"], mqtt["port"])
            raise _DialError("broker", problem)

    def _take_packet(self, kind: int, body: int) -> None:
        code = body & 0xFF
        if kind == _SUBACK:
            self._grants[body >> 8] = code
        elif kind == _CONNACK and code:
            reason = _REFUSALS[min(code, len(_REFUSALS)) - 1]
            self._link.drop("login", "Login refused: %s." % reason)
        elif kind == _CONNACK:
            self._logged_in = True


def _wait(done: Callable[[], bool], timeout_ms: int) -> Steps:
    start = ticks_ms()
    while not done() and ticks_diff(ticks_ms(), start) < timeout_ms:
        yield


def _look_up(host: str) -> str | None:
    """Blocks, for several seconds if DNS is dead. The port has no other way."""
    try:
        return socket.getaddrinfo(host, 0, socket.AF_INET)[0][-1][0]
    except (OSError, IndexError):
        return None


def _secure(stream: socket.socket, mqtt: dict) -> socket.socket:
    """The handshake is left to the link's writes: done here, it would have no time limit."""
    import tls

    try:
        context = tls.SSLContext(tls.PROTOCOL_TLS_CLIENT)
        context.verify_mode = tls.CERT_REQUIRED  # type: ignore[attr-defined]
        context.load_verify_locations(mqtt["ca"].encode())
        return context.wrap_socket(
            stream, server_hostname=mqtt["host"], do_handshake_on_connect=False
        )
    except (OSError, ValueError) as error:
        stream.close()
        raise _DialError("tls", "Cannot start TLS: %s." % error) from None
