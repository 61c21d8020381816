"""Uploads: prepare, PUT, complete, and the input that names the result."""

import base64
import hashlib
import json
import time

import pytest
from host.plain_device import FIRST, SECOND, signed

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 200
USER = f"{FIRST.client_id};12010126;abcde;2147483647"


class Uploader:
    def __init__(self, port, device, fetch):
        self.password = signed(FIRST, USER)
        self._url = f"http://127.0.0.1:{port}/api/v1/things/device/edge/content/"
        self._device = device
        self._fetch = fetch

    def prepare(self, content=PNG, **changes):
        facts = {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        names = {"requestId": "r1", "name": "a.png", "mimeType": "image/png"}
        return self._post("prepare", names | facts | changes)

    def put(self, ticket, content=PNG, **headers):
        headers = {"Content-Type": "image/png"} | headers
        return self._fetch(ticket["uploadUrl"], "PUT", content, headers).status

    def complete(self, ticket):
        return self._post("complete", {key: ticket[key] for key in ("contentRef", "uploadReceipt")})

    def upload(self):
        ticket = self.prepare()["data"]
        assert self.put(ticket) == 200
        return self.complete(ticket)["data"]

    def _post(self, step, params):
        credentials = base64.b64encode(f"{USER}:{self.password}".encode()).decode()
        body = json.dumps({"sessionId": self._device.session_id} | params)
        response = self._fetch(
            self._url + step, "POST", body, {"Authorization": f"Basic {credentials}"}
        )
        assert response.status == 200
        return json.load(response)


@pytest.fixture
def uploader(stage, device, fetch):
    return Uploader(stage.port, device, fetch)


def part(ready):
    return {key: ready[key] for key in ("type", "contentRef", "mimeType")}


def test_an_upload_reaches_the_responder(stage, device, uploader):
    ready = uploader.upload()
    assert (ready["status"], ready["type"]) == ("ready", "image")
    assert device.ask("", contents=[part(ready)])["code"] == 200
    assert stage.device.sessions.conversation.endpoint.uploads == {ready["contentRef"]: PNG}


def test_a_repeat_gives_the_same_upload_and_another_file_under_its_key_conflicts(uploader):
    first = uploader.prepare()["data"]
    assert first["status"] == "uploading"
    assert 0 < first["expiresAt"] - time.time() * 1000 <= 120_000
    ready = uploader.upload()
    assert ready["contentRef"] == first["contentRef"]
    finished = {"uploadUrl": "", "uploadReceipt": "", "expiresAt": 0}
    assert uploader.prepare()["data"] == ready | finished
    assert uploader.put(first) == 403
    assert uploader.prepare(b"other") == {"code": 100006, "msg": "contentConflict"}


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"sessionId": "another"}, 100012),
        ({"mimeType": "audio/wav", "name": "a.wav"}, 100013),
        ({"mimeType": "text/plain", "name": "a.txt"}, 100013),
        ({"name": "a.jpg"}, 100006),
        ({"size": (20 << 20) + 1}, 100006),
        ({"size": "5"}, 100006),
        ({"sha256": "A" * 64}, 100006),
        ({"requestId": "a b"}, 100006),
    ],
)
def test_prepare_checks_what_is_declared(uploader, changes, code):
    assert uploader.prepare(**changes)["code"] == code


def test_prepare_needs_the_devices_own_login(uploader):
    uploader.password = signed(SECOND, USER)
    assert uploader.prepare()["code"] == 100012


@pytest.mark.parametrize("headers", [{"Content-Type": "image/jpeg"}, {"Authorization": "Basic x"}])
def test_the_put_must_be_as_its_url_was_signed(uploader, headers):
    assert uploader.put(uploader.prepare()["data"], **headers) == 403


def test_the_url_expires(stage, uploader, monkeypatch):
    monkeypatch.setattr(stage.device.uploads, "url_seconds", 0)
    assert uploader.put(uploader.prepare()["data"], b"") == 403


@pytest.mark.parametrize(
    ("declared", "sent", "words"),
    [(PNG, PNG[:-1], "bytes have come"), (PNG, PNG[:-1] + b"!", "sha256"), (b"?", b"?", "are no")],
    ids=["short", "altered", "no image"],
)
def test_complete_checks_size_hash_and_format(device, uploader, declared, sent, words):
    ticket = uploader.prepare(declared)["data"]
    uploader.put(ticket, sent)
    assert words in uploader.complete(ticket)["msg"]
    assert device.ask("", contents=[part(ticket)])["code"] == 403


def test_an_upload_is_for_its_own_session(device, uploader):
    ready = uploader.upload()
    device.open_session()
    assert device.ask("", contents=[part(ready)])["code"] == 403
