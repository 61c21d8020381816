"""A real Mosquitto on loopback, with one account for the platform and one for each device."""

import base64
import getpass
import hashlib
import os
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from panelctl import toolchain
from panelctl.cloud.registry import Identity
from panelctl.errors import PanelError

PLATFORM_USER = "platform"
TOPIC_HEADS = ("$thing", "$ota", "$shadow", "$log", "$config", "$gateway", "$ext")

_START_SECONDS = 10
_START_ATTEMPTS = 3
_HASH_ROUNDS = 101
# The broker ends when its input closes, so it cannot outlive this process, however that ends.
_LEASH = '"$@" & broker=$!; while read -r _; do kill -HUP $broker; done; kill $broker; wait'


class Broker:
    def __init__(self, *, open_to_all: bool = False) -> None:
        """The benchmarks use an open one, without the gate."""
        self.port = 0
        self._open_to_all = open_to_all
        self.password = secrets.token_hex(16)  # known to the gate and the platform alone
        self._folder = tempfile.TemporaryDirectory(prefix="panelctl-broker-")
        self._process: subprocess.Popen[bytes] | None = None
        self.admit([])

    def admit(self, identities: Iterable[Identity]) -> None:
        """Gives each device an account that reaches its own topics only."""
        users = [PLATFORM_USER]
        rules = [f"user {PLATFORM_USER}", *(f"topic readwrite {head}/#" for head in TOPIC_HEADS)]
        for identity in identities:
            users.append(identity.client_id)
            rules.append(f"user {identity.client_id}")
            for head in TOPIC_HEADS:
                rules.append(f"topic write {head}/up/+/{identity.path}")
                rules.append(f"topic read {head}/down/+/{identity.path}")
        self._write("passwords", [f"{user}:{_hashed(self.password)}" for user in users])
        self._write("rules", rules)
        if self._process and self._process.stdin:
            self._process.stdin.write(b"reload\n")

    def start(self) -> None:
        for _ in range(_START_ATTEMPTS):  # another program can take the port first
            self.port = self.port or free_port()
            if self._launch():
                return
            self.stop()
            self.port = 0
        raise PanelError(f"Mosquitto did not start:\n{self._path('log').read_text()}")

    def stop(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()

    def _launch(self) -> bool:
        accounts = [f"password_file {self._path('passwords')}", f"acl_file {self._path('rules')}"]
        settings = [
            f"listener {self.port} 127.0.0.1",
            *(["allow_anonymous true"] if self._open_to_all else accounts),
            "set_tcp_nodelay true",
            "max_queued_messages 10000",
            "connection_messages false",
            f"user {getpass.getuser()}",
        ]
        self._write("mosquitto.conf", settings)
        command = [str(toolchain.mosquitto()), "-c", str(self._path("mosquitto.conf"))]
        with self._path("log").open("wb") as log:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _LEASH, "sh", *command],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            log_text = self._path("log").read_text()
            if " running" in log_text or "Error" in log_text:
                return " running" in log_text
            time.sleep(0.005)
        return False

    def _path(self, name: str) -> Path:
        return Path(self._folder.name, name)

    def _write(self, name: str, lines: list[str]) -> None:
        self._path(name).touch(0o600)
        self._path(name).write_text("\n".join(lines) + "\n")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _hashed(password: str) -> str:
    salt = os.urandom(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _HASH_ROUNDS)
    return (
        f"$7${_HASH_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"
    )
