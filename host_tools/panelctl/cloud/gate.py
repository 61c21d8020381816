"""Stands in front of Mosquitto: checks the signed login, and breaks the network on request."""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from panelctl.cloud import packets
from panelctl.cloud.broker import TOPIC_HEADS, Broker
from panelctl.cloud.packets import BadPacketError, Kind, Login, Packet
from panelctl.cloud.registry import Identity
from panelctl.errors import PanelError
from panelctl.journal import Journal

_LOGIN_SECONDS = 10
_MQTT_3_1_1 = 4
_WRONG_VERSION, _BAD_LOGIN, _NOT_AUTHORISED = 1, 4, 5
_SUBSCRIPTION_REFUSED = b"\x80"


class NetworkFault(StrEnum):
    """Each holds until another is set."""

    NONE = "none"
    DOWN = "down"  # connections are closed, and new ones at once
    SILENT = "silent"  # nothing passes either way, and nothing closes
    DEAF = "deaf"  # what the device publishes is lost; pings still work
    REFUSE_LOGIN = "refuse_login"
    NO_PUBACK = "no_puback"
    NO_SUBACK = "no_suback"
    HALF_PACKET = "half_packet"  # half of a message to the device, then silence
    CLOSE_MID_PACKET = "close_mid_packet"


@dataclass(frozen=True)
class Passage:
    """A packet that reached the gate."""

    client_id: str
    from_device: bool
    packet: Packet


class Gate:
    def __init__(
        self,
        broker: Broker,
        find: Callable[[str], Identity | None],
        logged_in: Callable[[Identity], None],
        complain: Callable[[str, str], None],
        left: Callable[[Identity], None],
    ) -> None:
        self.port = 0
        self.fault = NetworkFault.NONE
        self.delay_seconds = 0.0  # for each message to a device
        self.passages: Journal[Passage] = Journal()
        self._broker = broker
        self._find = find
        self._logged_in = logged_in
        self._complain = complain
        self._left = left
        self._latest: dict[str, asyncio.StreamWriter] = {}  # by client id
        self._connections: set[asyncio.Task[None]] = set()

    async def open(self, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        try:
            self._server = await asyncio.start_server(self._accept, host, port, ssl=tls)
        except OSError as error:
            raise PanelError(
                f"Cannot listen on {host}:{port}: {error.strerror or error}. "
                "Stop what is using it, or choose another address or port."
            ) from None
        self.port = self._server.sockets[0].getsockname()[1]

    async def close(self) -> None:
        self._server.close()
        self.cut()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def set_fault(self, fault: NetworkFault) -> None:
        self.fault = fault
        if fault in (NetworkFault.DOWN, NetworkFault.REFUSE_LOGIN):
            self.cut()

    def cut(self) -> None:
        """Closes every connection, once."""
        for connection in self._connections:
            connection.cancel()

    def connection_count(self) -> int:
        return len(self._connections)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self.fault == NetworkFault.DOWN:
            return
        client_id = ""
        try:
            packet = await asyncio.wait_for(packets.read(reader), _LOGIN_SECONDS)
            login = Login.parse(packet)
            client_id = login.client_id
            self.passages.add(Passage(client_id, True, packet))
            if self.fault == NetworkFault.SILENT:
                await reader.read()
            elif identity := self._admit(login, writer):
                await self._relay(identity, login, reader, writer)
        except BadPacketError as error:
            self._complain(client_id, str(error))
        except (OSError, EOFError):
            pass

    def _admit(self, login: Login, writer: asyncio.StreamWriter) -> Identity | None:
        identity = self._find(login.client_id)
        problem: str | None
        if login.level != _MQTT_3_1_1:
            code, problem = _WRONG_VERSION, "it must use MQTT 3.1.1"
        elif not identity:
            code, problem = _NOT_AUTHORISED, "no such device is registered"
        else:
            code, problem = _BAD_LOGIN, identity.login_problem(login.user, login.password)
        if problem:
            self._complain(login.client_id, f"login refused: {problem}")
        elif self.fault != NetworkFault.REFUSE_LOGIN:
            return identity
        writer.write(Packet(Kind.CONNACK << 4, bytes([0, code])).encode())
        return None

    async def _relay(
        self,
        identity: Identity,
        login: Login,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        from_broker, to_broker = await asyncio.open_connection("127.0.0.1", self._broker.port)
        to_broker.write(login.with_account(identity.client_id, self._broker.password).encode())
        self._latest[identity.client_id] = writer
        self._logged_in(identity)
        directions = [
            asyncio.create_task(self._carry_up(identity, reader, to_broker, writer)),
            asyncio.create_task(self._carry_down(identity, from_broker, writer)),
        ]
        try:
            ended, _ = await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
            with suppress(OSError, EOFError):
                ended.pop().result()
            if self.fault == NetworkFault.SILENT and not directions[0].done():
                await directions[0]  # not even the broker's close gets through
        finally:
            if self._latest[identity.client_id] is writer:  # else a newer login has taken over
                self._left(identity)
            to_broker.close()
            for direction in directions:
                direction.cancel()
            await asyncio.gather(*directions, return_exceptions=True)

    async def _carry_up(
        self,
        identity: Identity,
        reader: asyncio.StreamReader,
        to_broker: asyncio.StreamWriter,
        to_device: asyncio.StreamWriter,
    ) -> None:
        while True:
            packet = await packets.read(reader)
            self.passages.add(Passage(identity.client_id, True, packet))
            is_publish = packet.kind == Kind.PUBLISH
            if self.fault == NetworkFault.SILENT or (
                is_publish and self.fault == NetworkFault.DEAF
            ):
                continue
            if is_publish and not _may_use(identity, packet.topic(), "up"):
                self._complain(identity.client_id, f"may not publish to {packet.topic()}")
            elif packet.kind == Kind.SUBSCRIBE:
                filters = packet.filters()
                if not all(_may_use(identity, topic, "down") for topic in filters):
                    self._complain(identity.client_id, f"may not subscribe to {', '.join(filters)}")
                    refusal = packet.body[:2] + _SUBSCRIPTION_REFUSED * len(filters)
                    to_device.write(Packet(Kind.SUBACK << 4, refusal).encode())
                    continue
            to_broker.write(packet.encode())
            await to_broker.drain()

    async def _carry_down(
        self, identity: Identity, from_broker: asyncio.StreamReader, to_device: asyncio.StreamWriter
    ) -> None:
        withheld = {NetworkFault.NO_PUBACK: Kind.PUBACK, NetworkFault.NO_SUBACK: Kind.SUBACK}
        while True:
            packet = await packets.read(from_broker)
            if self.fault == NetworkFault.SILENT or withheld.get(self.fault) == packet.kind:
                continue
            content = packet.encode()
            if packet.kind == Kind.PUBLISH and self.delay_seconds:
                await asyncio.sleep(self.delay_seconds)
            halves = self.fault in (NetworkFault.HALF_PACKET, NetworkFault.CLOSE_MID_PACKET)
            if packet.kind == Kind.PUBLISH and halves:
                to_device.write(content[: len(content) // 2])
                if self.fault == NetworkFault.HALF_PACKET:
                    await asyncio.Future()
                return
            self.passages.add(Passage(identity.client_id, False, packet))
            to_device.write(content)
            await to_device.drain()


def _may_use(identity: Identity, topic: str, direction: str) -> bool:
    head, *levels = topic.split("/")
    return head in TOPIC_HEADS and levels[:1] == [direction] and topic.endswith(f"/{identity.path}")
