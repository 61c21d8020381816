"""One local platform for each test file, and plain devices to talk to it."""

import http.client
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from host.plain_device import FIRST, PATIENCE_SECONDS, SECOND, PlainDevice

from panelctl.testing.stage import Stage


@pytest.fixture(scope="module")
def stage():
    with Stage([SECOND, FIRST]) as stage:
        yield stage


@pytest.fixture
def connect(stage):
    with ExitStack() as stack:

        def connect(identity=FIRST, *login, **options):
            device = PlainDevice(stage.port, identity, *login, **options)
            stack.callback(device.close)
            return device

        yield connect
    stage.restore()


@pytest.fixture
def device(connect):
    """Logged in, with a session open."""
    device = connect()
    device.open_session()
    return device


@pytest.fixture
def fetch():
    """Makes an HTTP request, and returns the response with its body unread."""
    with ExitStack() as stack:

        def fetch(url, method="GET", body=None, headers=None, tls=None):
            kind = http.client.HTTPSConnection if tls else http.client.HTTPConnection
            options = {"timeout": PATIENCE_SECONDS, **({"context": tls} if tls else {})}
            connection = stack.enter_context(closing(kind(urlsplit(url).netloc, **options)))
            connection.request(method, urlsplit(url).path, body, headers or {})
            return stack.enter_context(connection.getresponse())

        yield fetch
