from contextlib import ExitStack

import pytest
from firmware.protocol.harness import Device
from firmware.protocol.peer import Peer


@pytest.fixture
def boot(tmp_path):
    """Starts a device that is still offline, and returns its peer."""
    with ExitStack() as stack:
        yield lambda **options: Peer(stack.enter_context(Device(tmp_path, **options)))


@pytest.fixture
def peer(boot):
    """Its device has a session and knows the time."""
    peer = boot()
    peer.open_session(peer.connect())
    return peer


@pytest.fixture
def replying(peer):
    """The same peer, with a reply open."""
    peer.open_reply()
    return peer


@pytest.fixture
def device(peer):
    return peer.device
