"""sessionSync, where the config turns it on."""

import pytest
from firmware.protocol.peer import ABSENT, START_UNIX_MS

WINDOW_MS = 15_000


@pytest.fixture
def peer(boot):
    peer = boot(sync=True)
    report = peer.connect()
    assert report.params["features"] == ["sessionSync"]
    peer.open_session(report)
    return peer


def reconnect(peer, away_ms=0):
    peer.device.do("disconnect")
    peer.device.wait(away_ms)
    return peer.accept_report(peer.connect())


def test_a_session_resumes_within_15_s_from_its_marks_time_after_time(peer):
    for epoch in (1, 2):
        sync = reconnect(peer, WINDOW_MS).only("sessionSync")
        marks = {"lastEventSeq": 1, "lastMessageSeq": peer.message_sequence}
        assert sync.params == {"endpointEpoch": epoch, **marks, "mediaRevision": 0}
        assert sync.message["sessionId"] == peer.session_id
        peer.resume(sync)
        assert peer.completes_a_turn()


def test_after_15_s_a_new_session_is_created(peer):
    assert reconnect(peer, WINDOW_MS + 1).methods == ["sessionCreate"]


def test_a_session_that_was_given_no_epoch_is_not_resumed(boot):
    peer = boot(sync=True)
    peer.open_session(peer.connect(), endpointEpoch=ABSENT)
    assert reconnect(peer).methods == ["sessionCreate"]


def test_resuming_replays_nothing_and_revives_no_call(replying, device):
    spent = replying.call()
    replying.send(spent)
    sync = reconnect(replying).only("sessionSync")
    missed = replying.call()
    assert replying.send(missed).was_only_dropped("wrongSession")
    replying.resume(sync)
    assert replying.send(missed).was_only_dropped("replayed")
    assert replying.execute().was_only_dropped("replyNotOpen")
    assert not device.wait(60_000).events
    replying.open_reply()
    repeat = replying.renumbered(spent, respId=replying.reply_id)
    assert replying.send(repeat).was_only_dropped("duplicateCall")


@pytest.mark.parametrize(
    "changes",
    [
        {"state": "ended"},
        {"resumeAllowed": False},
        {"endpointEpoch": 1},
        {"endpointEpoch": 3},
        {"expiresAt": START_UNIX_MS},
        {"eventWatermark": 0},
        {"messageWatermark": 0},
        {"messageWatermark": ABSENT},
        {"controls": {"ai": None}},
        {"controls": {"ai": {"inputState": "active"}}},
    ],
)
def test_a_snapshot_that_is_not_safe_to_resume_leads_to_a_new_session(replying, changes):
    create = replying.resume(reconnect(replying).only("sessionSync"), **changes)
    assert "sessionId" not in create.only("sessionCreate").message


def test_a_refused_sync_leads_to_a_new_session(peer):
    sync = reconnect(peer).only("sessionSync")
    refusal = peer.answer(sync, "sessionSnapshot", {"reason": "sessionNotFound"}, code=404)
    assert refusal.methods == ["sessionCreate"]
