"""One local platform for each test file, and plain devices to talk to it."""

from contextlib import ExitStack

import pytest
from host.plain_device import FIRST, SECOND, PlainDevice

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
    stage.has_signalling = True


@pytest.fixture
def device(connect):
    """Logged in, with a session open."""
    device = connect()
    device.open_session()
    return device
