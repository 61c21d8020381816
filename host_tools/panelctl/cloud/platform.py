"""The local platform: broker, gate and devices, on an event loop of their own."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Callable, Coroutine, Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any, ParamSpec, Self, TypeVar

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from panelctl.cloud.broker import PLATFORM_USER, Broker
from panelctl.cloud.binding import Binding
from panelctl.cloud.policy import Policy
from panelctl.cloud.device import Device
from panelctl.cloud.exchange import Entry, Violation
from panelctl.cloud.gate import Gate, NetworkFault
from panelctl.cloud.registry import Identity
from panelctl.errors import PanelError
from panelctl.journal import Journal

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 30
_TAIL_ENTRIES = 25


class Platform:
    """Use it as a context manager. Port 0 takes a free one.

    Its methods are for other threads. Reach anything else on it through `call` or `run`.
    """

    def __init__(
        self,
        identities: Iterable[Identity] = (),
        *,
        host: str = LOOPBACK,
        port: int = 0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.policy = Policy()
        self.has_signalling = True  # without it, AI requests get no answer at all
        self.binding = Binding()
        self.devices: dict[str, Device] = {}
        self.exchange: Journal[Entry] = Journal()
        self.violations: Journal[Violation] = Journal()
        self._identities = list(identities)
        self._listen = (host, port, tls)
        self._subscribed = threading.Event()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.broker = Broker()
            stack.callback(self.broker.close)
            for identity in self._identities:
                self.register(identity)
            self.broker.start()
            self._start_loop(stack)
            self._connect()
            stack.callback(self._disconnect)
            self.gate = Gate(self.broker, self._find, self._logged_in, self._complain, self._left)
            self.run(self.gate.open(*self._listen))
            stack.callback(lambda: self.run(self.gate.close()))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def port(self) -> int:
        """Where devices connect."""
        return self.gate.port

    def register(self, identity: Identity) -> Device:
        publish = partial(self.publish, identity)
        device = Device(identity, self.policy, publish, self.violations.add)
        self.devices = {**self.devices, identity.client_id: device}
        self.broker.admit(each.identity for each in self.devices.values())
        return device

    def run(self, work: Coroutine[Any, Any, Result], timeout: float = _PATIENCE_SECONDS) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(timeout)

    def call(
        self,
        function: Callable[Arguments, Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        async def work() -> Result:
            return function(*args, **kwargs)

        return self.run(work())

    def publish(
        self, identity: Identity, route: str, payload: bytes, *, retain: bool = False
    ) -> None:
        """Sends any bytes to a device. Safe on any thread."""
        self.exchange.add(Entry(identity.client_id, "down", route, payload))
        self._client.publish(identity.down_topic(route), payload, qos=1, retain=retain)

    def set_fault(self, fault: NetworkFault | str) -> None:
        self.call(self.gate.set_fault, NetworkFault(fault))

    def cut(self) -> None:
        """Closes every device's connection, once."""
        self.call(self.gate.cut)

    def restart_broker(self) -> None:
        self._disconnect()
        self.broker.stop()
        self.broker.start()
        self._connect()

    def tail(self) -> str:
        lines = [entry.describe() for entry in self.exchange.since()[-_TAIL_ENTRIES:]]
        return "\nThe last MQTT messages:\n  " + "\n  ".join(lines) if lines else ""

    def _start_loop(self, stack: ExitStack) -> None:
        started = threading.Event()

        async def serve() -> None:
            self.loop = asyncio.get_running_loop()
            self._stop = asyncio.Event()
            started.set()
            await self._stop.wait()

        thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
        thread.start()
        started.wait()
        stack.callback(thread.join)
        stack.callback(self.loop.call_soon_threadsafe, self._stop.set)

    def _connect(self) -> None:
        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id=PLATFORM_USER)
        client.username_pw_set(PLATFORM_USER, self.broker.password)
        client.max_inflight_messages = 0
        client.on_socket_open = lambda _client, _data, stream: send_at_once(stream)
        client.on_subscribe = lambda *_: self._subscribed.set()
        client.on_message = lambda _client, _data, message: self._arrived(message)
        self._subscribed.clear()
        client.connect(LOOPBACK, self.broker.port)
        client.subscribe([("$thing/up/#", 1), ("$ext/up/#", 1)])
        client.loop_start()
        if not self._subscribed.wait(_PATIENCE_SECONDS):
            self._disconnect()
            raise PanelError("The local platform could not subscribe to its own broker.")

    def _disconnect(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _arrived(self, message: MQTTMessage) -> None:
        _, _, route, product_id, device_name = message.topic.split("/")
        entry = Entry(f"{product_id}&{device_name}", "up", route, bytes(message.payload))
        self.loop.call_soon_threadsafe(self._receive, entry)

    def _receive(self, entry: Entry) -> None:
        self.exchange.add(entry)
        device = self.devices[entry.endpoint]
        match entry.route, entry.method:
            case "signaling" | "message", _ if not self.has_signalling:
                pass
            case "service", "appBindToken":
                device.serve(entry, partial(self.binding.take_token, entry.endpoint), entry.method)
            case _:
                device.receive(entry)

    def _find(self, client_id: str) -> Identity | None:
        return self.devices[client_id].identity if client_id in self.devices else None

    def _logged_in(self, identity: Identity) -> None:
        self.devices[identity.client_id].logged_in()

    def _left(self, identity: Identity) -> None:
        self.devices[identity.client_id].left()

    def _complain(self, client_id: str, problem: str) -> None:
        self.violations.add(Violation(client_id, problem))


def send_at_once(stream: Any) -> None:
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
