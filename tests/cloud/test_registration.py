"""Dynamic registration over MQTT."""

import base64
import hmac
import json
import queue

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from host.plain_device import FIRST, PATIENCE_SECONDS
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from panelctl.cloud.registry import AutoRegister, Identity, Product

SECRET = "bWFkZS11cC1wcm9kdWN0LWtleSE="
DIGITS = "746f073c63b367de3b9aa59c91f1da4a0d69742c"
SEALED = (
    "TmPE68kcss3A6a0xT7Tp1w8I7ZCGQYEbKdEedmeWpm3AMAtP4OTGeaeEY5w0OzcKd5tvEdYc35AtB/2LIoqAzOV4332W"
    "32UKYFPAO7MWe3JifVpBQ95cYQa5MBw1VUBQ"
)


@pytest.fixture
def register(stage):
    stage.registrar.add(Product("P01", SECRET))
    stage.registrar.active.clear()

    def register(name, signature=None, qos=1):
        text = f"deviceName={name}&nonce=12345&productID=P01&timestamp=1800000000"
        digits = hmac.new(SECRET.encode(), text.encode(), "sha1").hexdigest()
        signature = signature or base64.b64encode(digits.encode()).decode()
        proof = {"nonce": 12345, "timestamp": 1800000000, "signature": signature}
        answers = queue.Queue()
        client = Client(CallbackAPIVersion.VERSION2, f"register&P01&{name}")
        client.on_message = lambda _client, _data, message: answers.put(message.payload)
        client.connect("127.0.0.1", stage.port)
        client.subscribe(f"$ext/down/register/P01/{name}", qos)
        request = json.dumps({"msgToken": "r1", "payload": proof})
        client.publish(f"$ext/up/register/P01/{name}", request, qos)
        client.loop_start()
        try:
            return json.loads(answers.get(timeout=PATIENCE_SECONDS))
        finally:
            client.disconnect()
            client.loop_stop()

    return register


def secret_in(answer):
    cipher = Cipher(algorithms.AES(SECRET[:16].encode()), modes.CBC(b"0" * 16))
    plain = cipher.decryptor().update(base64.b64decode(answer["data"]["payload"]))
    return json.loads(plain[: answer["data"]["len"]])["psk"]


@pytest.mark.parametrize("qos", [0, 1])
@pytest.mark.parametrize("signature", [DIGITS, base64.b64encode(DIGITS.encode()).decode()])
def test_the_registration_vector_is_answered_byte_for_byte(register, signature, qos):
    answer = register(FIRST.device_name, signature, qos)
    assert answer == {"msgToken": "r1", "code": 200, "data": {"len": 88, "payload": SEALED}}


def test_a_new_device_gets_the_same_secret_until_it_has_logged_in(register, connect):
    secret = secret_in(register("new"))
    assert secret_in(register("new")) == secret
    assert connect(Identity("P01", "new", secret)).login == "Success"
    assert register("new") == {"msgToken": "r1", "code": 100019}


@pytest.mark.parametrize(
    ("setting", "name", "code", "words"),
    [
        (AutoRegister.OFF, "unknown", 100021, "takes no registration"),
        (AutoRegister.KNOWN_DEVICES, "unknown", 100009, "known devices only"),
        (AutoRegister.KNOWN_DEVICES, "dev1", 100006, "signature"),
        (AutoRegister.ANY_DEVICE, "unknown", 100006, "signature"),
    ],
)
def test_each_refusal_has_its_code_and_creates_nothing(stage, register, setting, name, code, words):
    stage.registrar.add(Product("P01", SECRET, setting))
    assert register(name, "wrong")["code"] == code
    assert words in stage.notices.since()[-1]
    assert "P01&unknown" not in stage.devices


def test_the_log_shows_neither_the_proof_nor_the_answer(stage, register):
    register(FIRST.device_name, DIGITS)
    assert "<- register 200" in stage.tail()
    assert DIGITS[:10] not in stage.tail()
    assert SEALED[:10] not in stage.tail()
